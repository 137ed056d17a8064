"""The user's word on single texts, which no model overrules."""

from .graft import distinct, rooted
from .sorting import EVERY_CATEGORY, Decision, Mark, Sorting


def affirm(sorting: Sorting, key: bytes, category: str, *, alone: bool) -> None:
    """Put a text in a category and its ancestors. `alone` takes it out of every other, but for that one's children."""
    before, parents = sorting.decisions.get(key) or Decision("pending"), sorting.taxonomy.parents()
    path = [one.id for one in sorting.taxonomy.path_to(category)]
    own = [(before.mark(one) or Mark(one, 1, "user"))._replace(confidence=1.0, decided_by="user") for one in path]
    below = sorting.taxonomy.below(category)
    others = [mark for mark in before.marks if mark.category not in path and (mark.category in below or not alone)]
    left = [mark.category for mark in before.marks if mark.category not in path and mark not in others]
    denied = tuple(one for one in dict.fromkeys([*before.denied, *left]) if one not in (*path, EVERY_CATEGORY))
    implied = tuple(one for one in denied if one in before.left or one not in before.denied)
    after = before._replace(denied=denied, left=implied)
    sorting.decisions[key] = after.with_marks(rooted(distinct([*own, *others]), parents))


def deny(sorting: Sorting, key: bytes, category: str) -> None:
    """Take a text out of a category and its children, or out of EVERY_CATEGORY."""
    before = sorting.decisions.get(key) or Decision("pending")
    kept = [mark for mark in before.marks if category not in (mark.category, EVERY_CATEGORY)]
    left = tuple(one for one in before.left if one != category)
    after = before._replace(denied=tuple(dict.fromkeys([*before.denied, category])), left=left)
    after = after.with_marks(rooted(kept, sorting.taxonomy.parents()))
    sorting.decisions[key] = after if after.marks else after._replace(status="none", decided_by="user")
