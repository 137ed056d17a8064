"""Numbers as people read them, the same in the terminal and in the report."""


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    shown = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(shown, shown) if 0 < share < 1 else shown
