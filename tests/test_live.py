"""Real providers and servers. Opt in with `pytest -m live`; each test skips unless its variables are set."""

import csv
import os
from pathlib import Path

import pytest

import goalsort

pytestmark = pytest.mark.live

with (Path(__file__).parent.parent / "examples" / "synthetic_messages.csv").open(encoding="utf-8") as file:
    MESSAGES = [row["message"] for row in csv.DictReader(file)]
GOAL = "Why is the customer unhappy?"


def setting(name):
    return os.environ.get(name) or pytest.skip(f"{name} is not set")


@pytest.mark.parametrize(
    ("key", "spec"), [("OPENAI_API_KEY", "openai:gpt-5.4-mini"), ("ANTHROPIC_API_KEY", "anthropic:claude-haiku-4-5")]
)
def test_a_provider_proposes_and_judges(key, spec):
    setting(key)
    summary = goalsort.discover(MESSAGES[:80], GOAL, llm=spec, assigner=spec, k=7, max_cost=0.5).summary
    assert summary.complete
    assert len(summary.categories) >= 5
    assert summary.coverage >= 0.7
    assert 0 < summary.usage.usd <= 0.5


def test_a_compatible_server_proposes_and_judges():
    """The server may hold a very small model, so this checks the exchange and not the quality."""
    url, spec = setting("GOALSORT_TEST_URL"), f"openai:{setting('GOALSORT_TEST_MODEL')}"
    given = ["late delivery", "billing"]
    options = {"categories": given, "k": 3, "max_rounds": 1, "concurrency": 1, "timeout": 600}
    result = goalsort.discover(MESSAGES[:8], GOAL, llm=spec, assigner=spec, base_url=url, **options)
    print([(row.status, row.category) for row in result.labels], result.summary.usage)
    assert result.summary.complete
    assert {category.name for category in result.taxonomy.categories} >= set(given)
    assert result.summary.statuses["failed"] < 4
    assert result.summary.usage.judge_pairs >= 16
    assert result.summary.usage.usd is None
