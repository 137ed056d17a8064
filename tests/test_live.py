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


def test_a_compatible_server_proposes(tmp_path):
    """The server may hold a very small model, so little is asked of the result."""
    url, model = setting("GOALSORT_TEST_URL"), setting("GOALSORT_TEST_MODEL")
    options = {"k": 4, "max_rounds": 1, "concurrency": 1, "timeout": 600, "out": tmp_path}
    summary = goalsort.discover(MESSAGES[:30], GOAL, llm=f"openai:{model}", base_url=url, **options).summary
    print(summary.model_dump_json(indent=2, include={"plan", "categories", "usage"}))
    assert summary.complete
    assert summary.categories
    assert summary.statuses["failed"] == 0
    assert summary.usage.output_tokens > 0
