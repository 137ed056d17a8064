"""Putting what was decided at one level of the tree into a sorting."""

from collections import Counter
from collections.abc import Iterable, Sequence

from .sorting import Decision, Mark, Outcome, Sorting
from .taxonomy import Candidate, Category

FEWEST_ROWS_IN_A_CHILD = 3


def plant(sorting: Sorting, parent: str | None, candidates: Iterable[Candidate], known: dict[str, Category]) -> None:
    """Add categories under `parent`. A predicate in `known` keeps that category's id, and its name."""
    siblings = sorting.taxonomy.under(parent)
    for candidate in candidates:
        details = candidate.model_dump(include={"name", "predicate", "clarification", "example"})
        old = known.get(candidate.predicate)
        details |= {"name": old.name} if old and not old.any_of else {}
        siblings.append(Category(id=old.id if old else sorting.head.new_id(), **details))


def worth_keeping(
    candidates: list[Candidate], outcome: Outcome, weights: Sequence[int], *, root: bool
) -> list[Candidate]:
    """Largest first. A child needs a few rows and a sibling, unless the user named it."""
    sizes: Counter[str] = Counter()
    for decision, weight in zip(outcome.decisions, weights, strict=True):
        for mark in decision.marks:
            sizes[mark.category] += weight
    fewest = 1 if root else FEWEST_ROWS_IN_A_CHILD
    kept = [c for c in candidates if c.source == "user" or sizes[c.predicate] >= fewest]
    if not root and len(kept) == 1 and kept[0].source != "user":
        return []
    return sorted(kept, key=lambda candidate: (-sizes[candidate.predicate], candidate.name))


def graft(sorting: Sorting, parent: str | None, keys: Sequence[bytes], outcome: Outcome) -> None:
    """Give each text its marks among `parent`'s children, in place of any it had. The user's own word stands."""
    head, parents = sorting.head, sorting.taxonomy.parents()
    ids = {predicate: one.id for one in sorting.taxonomy.under(parent) for predicate in one.predicates}
    for key, found in zip(keys, outcome.decisions, strict=True):
        before = sorting.decisions.get(key) or Decision("pending")
        own = [mark for mark in before.marks if mark.decided_by == "user" and parents[mark.category] == parent]
        fresh = [] if own and not head.settings.multi_label else named(found.marks, ids)
        marks = distinct([*own, *(mark for mark in fresh if not before.refuses(mark.category))])
        rival = next(iter(named([found.rival] if found.rival else [], ids)), None)
        others = [mark for mark in before.marks if parents[mark.category] != parent]
        after = before._replace(rival=rival or before.rival).with_marks(rooted([*others, *marks], parents))
        if not after.marks and before.denied:
            after = after._replace(status="none", decided_by="user")
        elif not after.marks:
            after = after._replace(status="none" if found.marks else found.status, decided_by=found.decided_by)
        sorting.decisions[key] = after
    adopt(sorting, outcome)


def claim(sorting: Sorting, parent: str | None, keys: Sequence[bytes], outcome: Outcome) -> None:
    """Give texts to predicates that have just been added among `parent`'s children. Other texts stay as they are."""
    parents, several = sorting.taxonomy.parents(), sorting.head.settings.multi_label
    ids = {predicate: one.id for one in sorting.taxonomy.under(parent) for predicate in one.predicates}
    taken = set()
    for key, found in zip(keys, outcome.decisions, strict=True):
        before = sorting.decisions[key]
        fresh = [mark for mark in named(found.marks, ids) if not before.refuses(mark.category)]
        level = [mark for mark in before.marks if parents[mark.category] == parent]
        if found.status == "failed" and before.status == "none" and not before.corrected:
            sorting.decisions[key] = before._replace(status="failed", decided_by=None)
        if not fresh or (not several and any(mark.decided_by == "user" for mark in level)):
            continue
        level = distinct(sorted([*level, *fresh], key=lambda m: (m.decided_by != "user", -m.confidence)))
        others = [mark for mark in before.marks if parents[mark.category] != parent]
        marks = rooted([*others, *(level if several else fresh[:1])], parents)
        lost = next((mark for mark in level if mark.category not in {kept.category for kept in marks}), None)
        sorting.decisions[key] = before._replace(rival=lost or before.rival).with_marks(marks)
        taken.add(key.hex())
    for audit in () if several else sorting.head.audits:
        if ids.keys() & audit.predicates:
            audit.cede(taken)
    adopt(sorting, outcome)


def adopt(sorting: Sorting, outcome: Outcome) -> None:
    """A predicate that is judged afresh leaves its earlier audits behind."""
    head, fresh = sorting.head, {predicate for audit in outcome.audits for predicate in audit.predicates}
    for audit in head.audits:
        audit.predicates = ["" if predicate in fresh else predicate for predicate in audit.predicates]
    head.audits = [audit for audit in head.audits if any(audit.predicates)] + outcome.audits
    head.students += [outcome.student] if outcome.student else []
    head.verdicts += outcome.verdicts


def named(marks: Iterable[Mark], ids: dict[str, str]) -> list[Mark]:
    """The marks that `ids` has a new name for, under that name."""
    return [mark._replace(category=ids[mark.category]) for mark in marks if mark.category in ids]


def distinct(marks: Iterable[Mark]) -> list[Mark]:
    """One for each category: the user's if there is one, else the first."""
    kept: dict[str, Mark] = {}
    for mark in marks:
        if mark.category not in kept or mark.decided_by == "user":
            kept[mark.category] = mark
    return list(kept.values())


def rooted(marks: Sequence[Mark], parents: dict[str, str | None]) -> list[Mark]:
    """Those whose ancestors are all marked too, level by level."""
    kept: list[Mark] = []
    above: set[str | None] = {None}
    while level := [mark for mark in marks if parents[mark.category] in above]:
        kept += level
        above = {mark.category for mark in level}
    return kept
