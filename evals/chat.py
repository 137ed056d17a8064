"""How often the chat picks the right action and categories for a request."""

import json
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from ..api import commands
from ..core.settings import Settings
from ..core.taxonomy import Category, Taxonomy
from ..core.usage import Usage
from ..models.access import Access
from ..models.embedder import ENGLISH
from ..models.roles import Roles
from ..nodes.listener import understand
from ..stores.cache import Cache

TAXONOMIES = {
    "airline": "customer service, flight delays, lost baggage, cancellations, tarmac delays, website issue, hold time",
    "shop": "damaged goods, late delivery, billing, wrong product, app crashes, rude driver, refund problems",
    "helpdesk": "password reset, VPN access, printer trouble, laptop hardware, email, software licences, "
    "account lockout",
}


def accuracy(half: str, cache: Path | None) -> dict[str, object]:
    """Right means the action, the categories and the row. The requests were written by a model."""
    lines = (Path(__file__).parent / "requests" / f"{half}.jsonl").read_text(encoding="utf-8").splitlines()
    right, asked, seconds = 0, 0, []
    with closing(Cache(cache or ":memory:")) as store:
        no_ledger: Any = None
        roles = Roles(Settings(goal="any"), Access(), ENGLISH, store, no_ledger, Usage(), proposing=True)
        for case in map(json.loads, lines):
            listed = enumerate(TAXONOMIES[case["taxonomy"]].split(", "), 1)
            categories = [Category(id=f"c{number}", name=name, predicate=name) for number, name in listed]
            started, command = time.perf_counter(), commands.as_command(case["request"])
            taxonomy = Taxonomy(goal="", categories=categories)
            intent = (
                commands.parse(command, taxonomy) if command else understand(roles, case["request"], "", categories)
            )
            seconds.append(time.perf_counter() - started)
            wanted = (case["action"], sorted(case["categories"]), case["row"])
            asked += bool(intent.question)
            right += (intent.action, sorted(intent.categories), intent.row) == wanted
    return {
        "requests": half,
        "count": len(lines),
        "right": right,
        "asked back": asked,
        "median seconds": sorted(seconds)[len(seconds) // 2],
    }
