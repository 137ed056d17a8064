"""Changing a finished run. Each edit makes a new sorting, which is shown and, unless it is a preview, stored."""

from collections.abc import Callable
from dataclasses import replace

from ..core import corrections
from ..core.change import NONE, Change, Edit, change
from ..core.errors import InputError
from ..core.record import Record
from ..core.settings import Settings
from ..core.sorting import DIVIDE, EVERY_CATEGORY, Sorting
from ..core.taxonomy import MAX_DEPTH, Category, Taxonomy
from ..stores.categories import read_categories
from .workspace import Workspace, require_complete

Edited = tuple[Sorting, str]
Previews = list[tuple[Edit, Sorting, Edited]]  # What was asked, of which sorting, and what came of it.


def edit(workspace: Workspace, asked: Edit, previews: Previews, *, preview: bool = False) -> tuple[Change, Record]:
    """What changes, and the run as it is afterwards. `previews` keeps the last, so that a yes repeats no work."""
    database = workspace.database
    require_complete(workspace.folder, database.head())
    workspace.take_in_hand_edits()
    record = database.record()
    standing = [entry for entry in database.history() if not entry.undone]
    if asked.action != "undo":
        known = next((edited for shown, of, edited in previews if (shown, of) == (asked, record.sorting)), None)
        after, said = known or EDITS[asked.action](workspace, record, asked)
        previews[:] = [(asked, record.sorting, (after, said))] if preview else []
    elif standing:
        after, said = database.before(standing[-1].number, record.sorting), f"undo: {standing[-1].edit}"
        after.head.complete = True
        if standing[-1].edit.startswith(DIVIDE):  # So that asking for the depth again brings it back.
            after.head.settings = after.head.settings.model_copy(update={"depth": 1})
    else:
        raise InputError("There is no edit to undo.")
    changed = change(record, after, said, applied=not preview)
    if preview:
        return changed, record
    if asked.action == "undo":
        database.undo(standing[-1].number, record.sorting, after)
    else:
        database.save(record.sorting, after, said)
    return changed, replace(record, sorting=after)


def _named(record: Record, asked: Edit, fewest: int, most: int | None) -> tuple[Taxonomy, list[Category]]:
    """A copy of the taxonomy to change, and the categories in it that the edit names."""
    taxonomy = record.sorting.taxonomy.model_copy(deep=True)
    found = list({one.id: one for one in map(taxonomy.find, asked.categories)}.values())
    if not fewest <= len(found) <= (len(found) if most is None else most):
        wanted = f"at least {fewest} different" if most is None else "one" if fewest else "at most one"
        raise InputError(f"`{asked.action}` takes {wanted} categor{'ies' if fewest > 1 else 'y'}, by id or by name.")
    return taxonomy, found


def _rename(workspace: Workspace, record: Record, asked: Edit) -> Edited:
    taxonomy, (category,) = _named(record, asked, 1, 1)
    if not (asked.name or asked.predicate):
        raise InputError("`rename` needs a new name, a new predicate, or both.")
    said = f"rename {category.name} to {asked.name}" if asked.name else f"reword {category.name}"
    category.name = asked.name or category.name
    if asked.predicate:
        category.predicate, category.any_of = asked.predicate, []
    return workspace.restructured(record.sorting, taxonomy), said


def _merge(workspace: Workspace, record: Record, asked: Edit) -> Edited:
    taxonomy, merged = _named(record, asked, 2, None)
    parents, (kept, *others) = taxonomy.parents(), merged
    if len({parents[one.id] for one in merged}) > 1:
        raise InputError("Only categories with the same parent can be merged.")
    said = f"merge {' and '.join(one.name for one in merged)}"
    kept.any_of = [predicate for one in merged for predicate in one.predicates]
    kept.children = [child for one in merged for child in one.children]
    kept.name = asked.name or " / ".join(one.name for one in merged)[:500]
    kept.clarification = kept.example = ""  # They were written for one of the predicates.
    for one in others:
        taxonomy.under(parents[one.id]).remove(one)
    return workspace.restructured(record.sorting, taxonomy), said


def _add(workspace: Workspace, record: Record, asked: Edit) -> Edited:
    taxonomy, parent = _named(record, asked, 0, 1)
    if not asked.name:
        raise InputError("`add` needs the new category's name.")
    siblings = parent[0].children if parent else taxonomy.categories
    siblings.append(Category(id="", name=asked.name, predicate=asked.predicate or ""))
    return workspace.restructured(record.sorting, taxonomy), f"add {asked.name}"


def _drop(workspace: Workspace, record: Record, asked: Edit) -> Edited:
    taxonomy, dropped = _named(record, asked, 1, None)
    parents = taxonomy.parents()
    for siblings, one in [(taxonomy.under(parents[one.id]), one) for one in dropped]:
        siblings.remove(one)
    return workspace.restructured(record.sorting, taxonomy), f"drop {' and '.join(one.name for one in dropped)}"


def _move(_: Workspace, record: Record, asked: Edit) -> Edited:
    if asked.row is None or not asked.categories:
        raise InputError(f"`move` needs a row's number, and a category or '{NONE}'.")
    if not (key := record.row(asked.row).key):
        raise InputError(f"Row {asked.row} has no text.")
    after = record.sorting.copy()
    names = {one.name.casefold() for one in after.taxonomy.by_id().values()}
    if [one.casefold() for one in asked.categories] == [NONE] and NONE not in names:
        corrections.deny(after, key, EVERY_CATEGORY)
        return after, f"move row {asked.row} to {NONE}"
    targets = _named(record, asked, 1, None if after.head.settings.multi_label else 1)[1]
    for target in targets:
        for child in target.children:
            if after.decisions[key].mark(child.id) and child not in targets:
                corrections.deny(after, key, child.id)
        corrections.affirm(after, key, target.id, alone=target is targets[0])
    return after, f"move row {asked.row} to {' and '.join(one.name for one in targets)}"


def _split(workspace: Workspace, record: Record, asked: Edit) -> Edited:
    taxonomy, (category,) = _named(record, asked, 1, 1)
    if category.children:
        raise InputError(f"{category.name!r} is already split. Split one of its parts, or drop them first.")
    if len(taxonomy.path_to(category.id)) == MAX_DEPTH:
        raise InputError(f"{category.name!r} is at the limit of {MAX_DEPTH} levels.")
    parts = read_categories(asked.into) if asked.into else []
    k = Settings.checked(goal=taxonomy.goal, k=asked.k or len(parts) or None, categories=parts).k
    if k == 1 or not record.members.get(category.id):
        raise InputError("A split needs a category that has rows, and at least two parts.")
    taken = {predicate: one.name for one in taxonomy.by_id().values() for predicate in one.predicates}
    for part in parts:
        if twin := taken.get(part.predicate or record.sorting.head.plan.predicate(part.name)):
            raise InputError(f"The part {part.name!r} would repeat the category {twin!r}. Name it differently.")
    from ..graph.drafts import searched
    from ..graph.state import Branch

    proposing = k != len(parts)
    with workspace.running(record.sorting, proposing=proposing) as run:
        after = searched(run, Branch(parent=category.id, k=k, categories=parts))
    if not after.taxonomy.under(category.id):
        raise InputError(f"No clear parts were found in {category.name!r}. You can name them yourself, with --into.")
    after.head.credit(workspace.models.specs, "assigner", *["llm"] * proposing)
    return after, f"split {category.name}"


def _refine(workspace: Workspace, record: Record, asked: Edit) -> Edited:
    if not (asked.goal or asked.k):
        raise InputError("`refine` needs a new goal, a number of categories, or both.")
    from ..graph.drafts import searched

    fresh = record.sorting.copy()
    head = fresh.head
    changes = {"goal": asked.goal or head.settings.goal, "k": asked.k, "depth": 1}
    settings = workspace.models.over(head.settings, head.embedder).model_dump()
    head.settings = Settings.checked(**settings | changes | ({"categories": []} if asked.goal else {}))
    if head.settings.goal != head.taxonomy.goal:  # "None of these" was said of another question.
        for key, decision in fresh.decisions.items():
            fresh.decisions[key] = decision._replace(denied=tuple(c for c in decision.denied if c != EVERY_CATEGORY))
    head.taxonomy.goal, head.explored, head.other_models = head.settings.goal, [], {}
    with workspace.running(fresh, proposing=True) as run:
        return searched(run, None), f"sort by “{head.settings.goal}”" + (f" into {asked.k}" if asked.k else "")


EDITS: dict[str, Callable[[Workspace, Record, Edit], Edited]] = {
    "rename": _rename,
    "merge": _merge,
    "add": _add,
    "drop": _drop,
    "move": _move,
    "split": _split,
    "refine": _refine,
}
