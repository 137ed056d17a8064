import os
import re
from types import SimpleNamespace

import numpy as np
import pytest
from goalsort.evals.loopback import Loopback
from goalsort.models import caller, roles
from goalsort.models.small_proposer import SmallProposer
from hypothesis import settings
from langchain_core.language_models import SimpleChatModel
from world import GOAL, THEMES, WordEmbeddings, oracle, themes_of

import goalsort

KNOWN_WORDS = re.compile("|".join([*THEMES, *(word for words in THEMES.values() for word in words), "garden", "sunny"]))

# Ray reads these as it is imported. They keep it on loopback, and silent.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_real_provider(request, monkeypatch):
    if not request.node.get_closest_marker("live"):
        for name in list(os.environ):
            if name.startswith(("OPENAI_", "ANTHROPIC_", "GOALSORT_LLM", "LANGSMITH_", "LANGCHAIN_")):
                monkeypatch.delenv(name)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(caller, "BACKOFF", 0.01)
    with Loopback(oracle()) as running:
        yield running


@pytest.fixture
def hosted(server):
    """Run with the real clients against the loopback server."""

    def run(texts, spec="openai:gpt-5.4-mini", call=None, **options):
        defaults = {"llm": spec, "assigner": spec, "base_url": server.url, "embedder": WordEmbeddings()}
        return (call or goalsort.discover)(texts, options.pop("goal", GOAL), **defaults | options)

    return run


@pytest.fixture
def local(monkeypatch):
    """The local path, with a fake small proposer and a fake judge that a test may replace."""

    def reply(question):
        if question == "Sort by:":
            return " complaint reason | Ignore: nothing"
        return " | ".join(themes_of(question))

    def verdict(text, predicate):
        return 5.0 if any(word in text for word in KNOWN_WORDS.findall(predicate)) else -8.0

    fake = SimpleNamespace(
        reply=reply, verdict=verdict, likelihood=lambda _, ending: 0.0 if themes_of(ending) else -30.0, pairs=[]
    )

    class Proposer(SimpleChatModel):
        _llm_type = property(lambda _: "fake")

        def _call(self, messages, stop=None, run_manager=None, **options):
            last = messages[-1].text
            return fake.reads(messages[-2].text) if last == "Format:" else fake.reply(last)

        def likelihoods(self, prompt, endings):
            return [fake.likelihood(f"{prompt[-2][1]} {prompt[-1][1]}", ending) for ending in endings]

    class Judge(roles.LocalJudge):
        def __call__(self, pairs, progress):
            fake.pairs += [(text, candidate.predicate) for text, candidate in pairs]
            return np.array([fake.verdict(text, candidate.predicate) for text, candidate in pairs])

    monkeypatch.setattr(roles, "LocalJudge", Judge)
    monkeypatch.setattr(roles.Roles, "check_judge", lambda _: None)
    monkeypatch.setattr(roles.Roles, "small", property(lambda r: SmallProposer(Proposer(), "fake", r._cache, r.usage)))
    fake.run = lambda texts, goal=GOAL, **options: goalsort.discover(texts, goal, embedder=WordEmbeddings(), **options)
    fake.load = lambda path: goalsort.load(path, embedder=WordEmbeddings())
    return fake
