"""Giving a scope's categories their public ids, and its texts their labels."""

from ..core.graft import graft, plant, worth_keeping
from ..core.search import Search
from ..core.sorting import Sorting
from ..core.taxonomy import Candidate, Category
from ..nodes.commit import commit
from ..nodes.recurse import divides
from .context import Run
from .state import Branch

ROOT = ""  # Stands for the top level among the explored categories.


def committed(run: Run, branch: Branch | None, search: Search, *, stopped: bool = False) -> Sorting:
    """The run's sorting, with the scope's texts labelled by what its search selected."""
    scope, after, parent = run.scope(branch).sized_for(search), run.sorting.copy(), branch.parent if branch else None
    head = after.head
    head.explored += [] if stopped else [parent or ROOT]
    if branch and not divides(search):
        return after
    outcome = commit(scope, search, stopped=stopped)
    selected = [search.pool[j] for j in search.selected]
    kept = worth_keeping(selected, outcome, scope.corpus.weights.tolist(), root=not branch)
    known = {} if branch else _survivors(after, kept)
    if not branch:
        _clear(after, {one.id for one in known.values()})
        head.plan, head.rounds, head.embedder = search.plan, search.rounds, run.roles.embedder.name
        head.outsiders = int(scope.corpus.weights[search.outsiders].sum())
    if kept and not head.settings.multi_label:
        head.basis = head.basis or run.database.put_arrays(run.space.basis.arrays())
    if kept or not branch:
        plant(after, parent, kept, known)
        graft(after, parent, scope.corpus.keys, outcome)
    if kept and parent and head.settings.assign_all:
        head.shared_out.append(parent)
    return after


def _survivors(sorting: Sorting, kept: list[Candidate]) -> dict[str, Category]:
    """The categories that are found again, by predicate. A merged one lives on in the first of its parts."""
    found = {}
    for category in sorting.taxonomy.categories:
        again = [one.predicate for one in kept if one.predicate in category.predicates]
        found |= dict.fromkeys(again[:1], category)
    return found


def _clear(sorting: Sorting, surviving: set[str]) -> None:
    """Make way for a new top level. Corrections stay wherever their category does."""
    head = sorting.head
    unchanged = surviving - {one.id for one in head.taxonomy.categories if one.any_of}
    head.taxonomy.categories, head.students, head.audits, head.shared_out, head.verdicts = [], [], [], [], 0
    head.checks = [check for check in head.checks if check.category in unchanged]
    heirs = {one: one for one in surviving}
    for key, decision in list(sorting.decisions.items()):
        own = [mark for mark in decision.marks if mark.decided_by == "user" and mark.category in surviving]
        sorting.decisions[key] = decision._replace(rival=None).with_marks(own).with_denials_passed_to(heirs)
