"""goalsort edit DIR ACTION ..."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .options import MODELS, AsJson, Folder, argument, option, taking

NO_ACTION = "take-in"


class Actions(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A group takes no option after its argument, so `edit DIR` with no action is a hidden command."""
        no_action = len(args) == 1 or (len(args) > 1 and args[1].startswith("-") and args[1] != "--help")
        if no_action and not args[0].startswith("-"):
            args = [args[0], NO_ACTION, *args[1:]]
        return super().parse_args(ctx, args)


edits = typer.Typer(cls=Actions, no_args_is_help=True)

Preview = Annotated[bool, option("Show what would move, and change nothing.", "--preview")]
Category = Annotated[str, argument("An id or a name.")]
Categories = Annotated[list[str], argument("Ids or names.")]
Predicate = Annotated[str | None, option("A sentence that is true of the category's texts.", metavar="TEXT")]
Count = Annotated[int | None, option("How many categories. Found if left out.", "-k", metavar="N")]


@edits.callback()
def edit(context: typer.Context, folder: Folder) -> None:
    """Change a run's categories or labels. With no action, take in a taxonomy.yaml that was edited by hand."""
    context.obj = folder


@edits.command(NO_ACTION, hidden=True)
@taking(MODELS)
def take_in(context: typer.Context, **options: Any) -> None:
    """Take in a taxonomy.yaml that was edited by hand."""
    from . import terminal, views

    views.show_tree(terminal.loaded(context.obj, options).summary)


def _do(context: typer.Context, categories: list[str], options: dict[str, Any], **details: Any) -> None:
    from ..api.result import opened
    from . import terminal, views

    action: Any = context.info_name
    with terminal.live_progress() as progress:
        result = opened(context.obj, options | {"progress": progress})
        change = result.edit(action, *categories, preview=context.params["preview"], **details)
    terminal.show_json(change) if context.params["as_json"] else views.show_change(change)


@edits.command()
@taking(MODELS)
def rename(
    context: typer.Context,
    category: Category,
    name: Annotated[str | None, argument("The new name.")] = None,
    predicate: Predicate = None,
    preview: Preview = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Give a category a new name. With --predicate, its texts are judged again."""
    _do(context, [category], options, name=name, predicate=predicate)


@edits.command()
@taking(MODELS)
def merge(
    context: typer.Context,
    categories: Categories,
    name: Annotated[str | None, option("The merged category's name.")] = None,
    preview: Preview = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Make one category of several. It keeps the first one's id."""
    _do(context, categories, options, name=name)


@edits.command()
@taking(MODELS)
def split(
    context: typer.Context,
    category: Category,
    into: Annotated[list[str] | None, option("A part's name. Repeat for each.", metavar="NAME")] = None,
    k: Count = None,
    preview: Preview = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Divide a category into subcategories, discovered or named."""
    _do(context, [category], options, into=into or [], k=k)


@edits.command()
@taking(MODELS)
def add(
    context: typer.Context,
    name: Annotated[str, argument("The new category's name.")],
    predicate: Predicate = None,
    under: Annotated[str | None, option("Its parent.", metavar="CATEGORY")] = None,
    preview: Preview = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Add a category, which claims the texts it is true of."""
    _do(context, [under] if under else [], options, name=name, predicate=predicate)


@edits.command()
@taking(MODELS)
def drop(
    context: typer.Context, categories: Categories, preview: Preview = False, as_json: AsJson = False, **options: Any
) -> None:
    """Remove categories. Their texts go to the parent, or to none."""
    _do(context, categories, options)


@edits.command()
@taking(MODELS)
def move(
    context: typer.Context,
    row: Annotated[int, argument("The row's number, from 1.")],
    categories: Annotated[list[str], argument("An id, a name or 'none'. With several labels a text, all of them.")],
    preview: Preview = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Correct a row, and any row with the same text. No later edit overrules it."""
    _do(context, categories, options, row=row)


@edits.command()
@taking(MODELS)
def refine(
    context: typer.Context,
    goal: Annotated[str | None, option("The new goal.")] = None,
    k: Count = None,
    preview: Preview = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Sort afresh, by a new goal or into a new number of categories."""
    _do(context, [], options, goal=goal, k=k)


@edits.command()
@taking(MODELS)
def undo(context: typer.Context, preview: Preview = False, as_json: AsJson = False, **options: Any) -> None:
    """Take back the latest edit."""
    _do(context, [], options)


@edits.command()
@taking(MODELS)
def history(context: typer.Context, as_json: AsJson = False, **options: Any) -> None:
    """List the edits so far."""
    from pydantic import RootModel

    from . import terminal, views

    edits = terminal.loaded(context.obj, options).history
    terminal.show_json(RootModel(edits)) if as_json else views.show_history(edits)
