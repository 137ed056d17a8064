"""Carrying labels over to an edited taxonomy. A predicate that is still there keeps its texts."""

from collections import defaultdict

from .errors import InputError
from .graft import distinct, rooted
from .settings import MAX_CATEGORIES
from .sorting import Decision, Sorting
from .taxonomy import MAX_DEPTH, Candidate, Category, Taxonomy, either, folded

Unjudged = dict[str | None, list[Candidate]]


class Misfit(InputError):
    """An edit that cannot stand, and the category at fault."""

    def __init__(self, category: Category, problem: str) -> None:
        super().__init__(f"{category.name!r} {problem}")
        self.category = category


def restructure(before: Sorting, taxonomy: Taxonomy) -> tuple[Sorting, Unjudged]:
    """The sorting under `taxonomy`, and by parent, from the top down, the predicates that no text has been judged on.

    A new category comes with an empty id, and perhaps an empty predicate.
    """
    after, old = before.copy(), before.taxonomy.by_id()
    after.head.taxonomy = taxonomy
    _complete(after, old)
    new, parents, old_parents = taxonomy.by_id(), taxonomy.parents(), before.taxonomy.parents()
    holders = {predicate: category.id for category in new.values() for predicate in category.predicates}
    heirs: dict[str, str] = {}  # Which category each earlier one has become.
    carried: set[str] = set()  # Those whose predicates all went with them.
    for category in old.values():
        homes = {holders.get(predicate) for predicate in category.predicates}
        home = next(iter(homes)) if len(homes) == 1 else None
        if heir := home or (category.id if category.id in new else None):
            heirs[category.id] = heir
            carried |= {category.id} if home else set()
            parent = old_parents[category.id]
            if parents[heir] != (parent and heirs.get(parent, "gone")):
                raise Misfit(new[heir], "cannot move to another parent. Drop it, then add it there.")
    partly = {heir for one, heir in heirs.items() if one not in before.head.shared_out}
    after.head.shared_out = sorted({heir for heir in heirs.values() if new[heir].children} - partly)
    if any(heirs.get(one) != one or one not in carried for one in old):
        _carry(after, heirs, carried, old_parents)
    after.head.checks = [check for check in after.head.checks if check.category in carried]
    for check in after.head.checks:
        check.category = heirs[check.category]
    judged = {predicate for one in carried for predicate in old[one].predicates}
    unjudged: Unjudged = defaultdict(list)
    for category in new.values():
        for candidate in category.candidates():
            if candidate.predicate not in judged:
                unjudged[parents[category.id]].append(candidate)
    return after, unjudged


def _complete(sorting: Sorting, old: dict[str, Category]) -> None:
    """Give new categories their ids and predicates, and refuse what is ambiguous."""
    ids: set[str] = set()
    predicates: dict[str, str] = {}
    siblings: set[tuple[str, str]] = set()
    for path in sorting.taxonomy.paths():
        category = path[-1]
        if category.id and (category.id not in old or category.id in ids):
            raise Misfit(category, f"has the id {category.id}, which is not free. A new category needs no id.")
        category.id, category.name = category.id or sorting.head.new_id(), category.name.strip()
        category.any_of = list(dict.fromkeys(category.any_of))
        category.predicate = either(category.any_of) or category.predicate or sorting.head.plan.predicate(category.name)
        category.any_of = category.any_of if len(category.any_of) > 1 else []
        place = (path[-2].id if path[1:] else "", folded(category.name))
        renamed = category.id not in old or old[category.id].name != category.name
        if not 0 < len(category.name) <= 500 or any(not 0 < len(one) <= 1000 for one in category.predicates):
            raise Misfit(category, "needs a name of up to 500 characters, and a predicate of up to 1,000.")
        if max(len(category.clarification), len(category.example)) > 2000:
            raise Misfit(category, "has a clarification or an example of over 2,000 characters.")
        if twin := next((predicates[one] for one in category.predicates if one in predicates), None):
            raise Misfit(category, f"has the same predicate as {twin!r}. Reword one, or merge the two.")
        if (
            len(path) > MAX_DEPTH
            or len(path[-2].children if path[1:] else sorting.taxonomy.categories) > MAX_CATEGORIES
        ):
            raise Misfit(category, f"is past the limit of {MAX_DEPTH} levels, or of {MAX_CATEGORIES} in one level.")
        if renamed and (place in siblings or _has_namesake(sorting.taxonomy, path)):
            raise Misfit(category, "is already a category's name. Choose another, or merge the two.")
        ids.add(category.id)
        siblings.add(place)
        predicates |= dict.fromkeys(category.predicates, category.name)


def _has_namesake(taxonomy: Taxonomy, path: tuple[Category, ...]) -> bool:
    level = path[-2].children if path[1:] else taxonomy.categories
    return any(one is not path[-1] and folded(one.name) == folded(path[-1].name) and one.id for one in level)


def _carry(sorting: Sorting, heirs: dict[str, str], carried: set[str], old_parents: dict[str, str | None]) -> None:
    untouched, parents = {one for one in carried if heirs[one] == one}, sorting.taxonomy.parents()
    for key, decision in sorting.decisions.items():
        mentioned = (*decision.marks, *([decision.rival] if decision.rival else ()))
        if not decision.denied and all(mark.category in untouched for mark in mentioned):
            continue
        kept = [m for m in decision.marks if m.category in (heirs if m.decided_by == "user" else carried)]
        marks = [mark._replace(category=heirs[mark.category]) for mark in kept]
        rival = None
        if decision.rival and decision.rival.category in carried:
            rival = decision.rival._replace(category=heirs[decision.rival.category])
            level = [m for m in decision.marks if old_parents[m.category] == old_parents[decision.rival.category]]
            dropped = bool(level) and all(mark.category not in heirs for mark in level)
            if dropped and sorting.head.assigns_all(parents[rival.category]) and not decision.corrected:
                marks.append(rival._replace(decided_by="student"))
        after = decision._replace(rival=rival).with_marks(rooted(distinct(marks), parents))
        sorting.decisions[key] = after.with_denials_passed_to(heirs)


def unassigned(before: Sorting, after: Sorting) -> dict[str | None, set[bytes]]:
    """By parent, the texts that an edit left with no label on a level where each is to have one."""
    found: dict[str | None, set[bytes]] = defaultdict(set)
    if not (after.head.settings.assign_all and after.taxonomy.categories):
        return found
    categories = after.taxonomy.by_id()
    standing = {predicate for one in categories.values() for predicate in one.predicates}
    lost = {one.id for one in before.taxonomy.by_id().values() if not standing.issuperset(one.predicates)}
    children = {parent: {one.id for one in categories[parent].children} for parent in after.head.shared_out}
    for key, decision in after.decisions.items():
        if decision.status == "none" and not decision.denied:
            found[None].add(key)
        if not children or lost.isdisjoint(_settled(before.decisions[key])):
            continue
        for parent in (mark.category for mark in decision.marks if mark.decided_by != "user"):
            if parent in children and children[parent].isdisjoint(_settled(decision)):
                found[parent].add(key)
    return found


def _settled(decision: Decision) -> list[str]:
    """The categories that a text is in, or that the user took it out of."""
    return [*(mark.category for mark in decision.marks), *decision.denied]
