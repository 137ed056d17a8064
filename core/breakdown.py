"""Counts by the values of another column."""

from .listing import Census, Listing
from .summary import Breakdown, Group

MOST_GROUPS = 30  # Beyond these, the smallest are counted together.


def shown_as(census: Census) -> dict[str, str]:
    """The group that each value is counted in."""
    sizes = census.groups
    kept = set(sorted(sizes, key=lambda value: (-sizes[value], value))[: MOST_GROUPS - (len(sizes) > MOST_GROUPS)])
    others = f"({len(sizes) - len(kept):,} others)"
    return {value: value if value in kept else others for value in sizes}


def breakdown(listing: Listing) -> Breakdown | None:
    if listing.by is None:
        return None
    census, names = listing.census, shown_as(listing.census)
    groups = {name: Group(value=name, rows=0, counts={}, uncovered=0) for name in set(names.values())}
    for value, rows in census.groups.items():
        groups[names[value]].rows += rows
    for (value, category), rows in census.places.items():
        group = groups[names[value]]
        if category is None:
            group.uncovered += rows
        else:
            group.counts[category] = group.counts.get(category, 0) + rows
    return Breakdown(column=listing.by, groups=sorted(groups.values(), key=lambda group: (-group.rows, group.value)))
