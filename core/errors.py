"""The failures a user can act on. Anything else is a bug and shows a traceback."""


class GoalsortError(Exception):
    """A run could not go on, for a reason outside its input: a provider is down, the disk is full."""

    exit_status = 1


class InputError(GoalsortError, ValueError):
    """The input or a setting is wrong. The message says what to change."""

    exit_status = 2


class BudgetReached(GoalsortError):
    """The next call could take the run past its cost cap."""

    exit_status = 3
