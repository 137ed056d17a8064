"""What a run would cost, worked out without calling a model or writing a file."""

import os
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any, Unpack

import numpy as np
from pydantic import BaseModel

from ..core.corpus import Corpus
from ..core.settings import AUTO_EMBEDDER
from ..core.taxonomy import Candidate, Plan
from ..models import embedder
from ..models.access import GIVEN_VECTORS, KEY_VARIABLES, host_of, provider
from ..models.judge import local_effort
from ..models.tasks import batches
from ..nodes import cascade, in_context, naming, recurse
from ..nodes.label_space import most_labels
from ..nodes.plan import sample_size
from ..nodes.propose import pool_size
from ..nodes.scope import BRANCH_EFFORT, expected_categories, judged_in_full
from ..nodes.tagging import SHORTLIST
from ..prompts import proposal, tagging, verdicts
from .job import Job, Options

# How far a run goes is not known beforehand. These lie between the least and the most it can do.
LATER_ROUNDS = 0.5
FOUND_SHARE = 0.6
NOVEL_SHARE = 0.17  # Of all proposals, those in one round that repeat no other.
UNSURE_SHARE = 0.5
TIED_SHARE = 0.05
PAIRS_A_CANDIDATE = 45
PAIRS_A_LABEL = 22
CHUNKS_A_LABEL = 1.0
FILLED_SHARE = 0.7  # Of the categories that a call may propose.
TOKENS_A_PROPOSAL = 45
TOKENS_A_VERDICT = 9
TOKENS_A_SMALL_PROMPT = 300
# A typical hosted model. One that reasons at length is slower and dearer.
SECONDS_A_CALL = 1.0
OUTPUT_TOKENS_A_SECOND = 80
# Local models on one CPU core without bfloat16.
JUDGE_TOKENS_A_SECOND = 600
SECONDS_A_SMALL_PROMPT = 2.8
EMBEDDED_TOKENS_A_SECOND = 2500
SECONDS_TO_LOAD = {"llm": 25, "assigner": 4, "embedder": 8}
TYPICAL = Candidate(name="x", predicate="x" * 50, clarification="x" * 70, example="x" * 40)


class Estimate(BaseModel):
    """For a fresh run. `usd` is None when a price is unknown; `destinations` is empty when no text leaves."""

    rows: int
    distinct_texts: int
    llm_calls: int
    input_tokens: int
    output_tokens: int
    judge_pairs: int
    usd: float | None
    seconds: float
    destinations: list[str]


@dataclass(frozen=True)
class Calls:
    """`count` calls to one model, with their tokens in all. They are made in `stages`, one after another."""

    spec: str
    count: float
    input_tokens: float
    output_tokens: float
    stages: float


def estimate(texts: Any, goal: str, **options: Unpack[Options]) -> Estimate:
    """Calls, tokens, price and time for `discover` with the same arguments, and where the texts would go."""
    job = Job.of(texts, goal, options)
    settings, corpus = job.settings, Corpus.of(job.table.texts(), job.settings.chunk_bytes)
    pairs, calls, branches = _one_scope(job, corpus, effort := _effort(job))
    below = replace(job, settings=settings.model_copy(update={"k": None, "categories": []}))
    for _ in range(1, settings.depth):
        branches = min(branches, len(corpus) // (2 * recurse.FEWEST_TEXTS), round(1 / recurse.SMALLEST_SHARE))
        if branches:
            more, each, children = _one_scope(
                below, corpus.within(np.arange(len(corpus) // branches)), BRANCH_EFFORT * effort
            )
            pairs, calls, branches = pairs + branches * more, calls + branches * each, branches * children
    hosted = [some for some in calls if provider(some.spec)]
    prices = [_price(job, some) for some in hosted]
    return Estimate(
        rows=len(job.table.rows),
        distinct_texts=len(corpus),
        llm_calls=ceil(sum(some.count for some in calls)),
        input_tokens=round(sum(some.input_tokens for some in calls)),
        output_tokens=round(sum(some.output_tokens for some in calls)),
        judge_pairs=round(pairs),
        usd=None if None in prices else sum(price or 0.0 for price in prices),
        seconds=round(_local_seconds(job, corpus, pairs, calls) + sum(_hosted_seconds(job, some) for some in hosted)),
        destinations=sorted(
            f"{spec} at {host_of(job.access.address(spec))}" if provider(spec) in KEY_VARIABLES else spec
            for spec in {settings.llm, settings.assigner, settings.embedder}
            if provider(spec) and spec != GIVEN_VECTORS
        ),
    )


def _effort(job: Job) -> float:
    return 1.0 if provider(job.settings.assigner) else local_effort()


def _one_scope(job: Job, corpus: Corpus, effort: float) -> tuple[float, list[Calls], int]:
    """Judge pairs, calls, and the categories that it will find."""
    settings = job.settings
    if settings.multi_label:
        return _tagging(job, corpus, effort)
    k = expected_categories(settings, len(corpus))
    found, given = k if settings.k else ceil(FOUND_SHARE * k), len(settings.categories)
    candidates = given + (0 if given == settings.k else round(pool_size(k) * effort**0.5 * (1 + LATER_ROUNDS / 2)))
    pairs, judging = _judging(job, corpus, sample_size(k, effort), found, candidates, effort)
    return pairs, judging + _proposing(job, corpus, k, candidates - given, effort), found


def _tagging(job: Job, corpus: Corpus, effort: float) -> tuple[float, list[Calls], int]:
    settings, texts = job.settings, len(corpus)
    labels = settings.k or most_labels(texts, effort / _effort(job))
    chunks = corpus.chunks()[: 0 if len(settings.categories) == labels else round(CHUNKS_A_LABEL * labels) + 24]
    calls = [Calls(settings.llm, len(chunks), len(chunks) * TOKENS_A_SMALL_PROMPT, len(chunks) * 12, len(chunks))]
    if provider(settings.llm):
        requests = [tagging.request(settings.goal, batch) for batch in batches(corpus.chunks()[: 3 * len(chunks)])]
        written = sum(request.max_tokens for request in requests) / 2
        calls = [Calls(settings.llm, 4 + len(requests), sum(one.tokens for one in requests) + 40 * labels, written, 6)]
    thorough = judged_in_full(settings, texts, effort)
    pairs = PAIRS_A_LABEL * labels + (
        texts * (labels if settings.exhaustive else SHORTLIST) if thorough else 250 * effort
    )
    if provider(settings.assigner):
        read = texts if thorough else min(texts, 0.6 * pairs)
        pairs, calls = read * labels, [*calls, _reading(corpus, settings.assigner, read, labels, 12)]
    return pairs, calls, labels


def _reading(corpus: Corpus, spec: str, count: float, predicates: int, stages: float) -> Calls:
    some = range(min(len(corpus), 400))
    pages = [corpus.texts[text][start:end] for text in some for start, end in corpus.pages(text)]
    requests = [verdicts.request(batch, [TYPICAL] * predicates) for batch in batches(pages)]
    scale = count / len(some)
    tokens = scale * sum(request.tokens for request in requests)
    return Calls(spec, scale * len(requests), tokens, scale * len(pages) * TOKENS_A_VERDICT, stages)


def _proposing(job: Job, corpus: Corpus, k: int, candidates: int, effort: float) -> list[Calls]:
    spec = job.settings.llm
    if not provider(spec):
        count = 2 + effort * (
            min(len(corpus), naming.KEYPHRASES + naming.LISTS) * (1 + LATER_ROUNDS / 2) + 2.5 * k if candidates else 0
        )
        return [Calls(spec, count, count * TOKENS_A_SMALL_PROMPT, count * 5, count)]
    wanted, rounds = in_context.wanted_a_call(k), 1 + LATER_ROUNDS if candidates else 0
    count = candidates / wanted if len(corpus) > in_context.TEXTS_A_CALL else rounds
    shown = in_context.prompt_texts(corpus.texts, None)
    tokens = proposal.request(
        job.settings.goal, Plan(aspect="", form=""), shown, wanted=wanted, final_count=k, earlier=[]
    ).tokens
    return [
        Calls(spec, 1 + rounds, 250 + rounds * (200 + 20 * k), 30 + rounds * 10 * k, 1 + rounds),
        Calls(spec, count, 0.85 * count * tokens, count * FILLED_SHARE * wanted * TOKENS_A_PROPOSAL, rounds),
    ]


def _judging(
    job: Job, corpus: Corpus, sample: int, k: int, candidates: int, effort: float
) -> tuple[float, list[Calls]]:
    settings, texts = job.settings, len(corpus)
    in_bulk, sample = bool(provider(settings.assigner)), min(texts, sample)
    if judged_in_full(settings, texts, effort):
        unsure, rest, stages = 0.0, texts - sample, 1.0
    else:
        unsure = min(texts - sample, UNSURE_SHARE * effort**1.5 * cascade.unsure_budget(texts, k, in_bulk))
        rest, stages = (
            min(texts - sample - unsure, effort**1.5 * cascade.audit_size(k, in_bulk)),
            1 + UNSURE_SHARE * cascade.unsure_rounds(in_bulk),
        )

    reading = partial(_reading, corpus)
    committer = settings.assigner if in_bulk else settings.llm
    calls = [reading(committer, TIED_SHARE * (sample + unsure + rest), k, stages)] if provider(committer) else []
    if in_bulk:
        calls += [
            reading(committer, sample * (1 + LATER_ROUNDS), max(k, round(NOVEL_SHARE * candidates)), 1 + LATER_ROUNDS)
        ]
        return sample * max(k, 2 * NOVEL_SHARE * candidates) + (unsure + rest) * k, [
            *calls,
            reading(committer, unsure + rest, k, stages),
        ]
    tried = sample if settings.exhaustive else min(sample, PAIRS_A_CANDIDATE)
    return tried * candidates + unsure * min(k, cascade.SHORTLIST + 1) + rest * k, calls


def _price(job: Job, calls: Calls) -> float | None:
    """Priced a call at a time, because some models charge more for a very long request."""
    count = max(calls.count, 1)
    each = job.access.price_of(calls.spec).of(round(calls.input_tokens / count), round(calls.output_tokens / count))
    return None if each is None else each * count


def _hosted_seconds(job: Job, calls: Calls) -> float:
    each = SECONDS_A_CALL + calls.output_tokens / max(calls.count, 1) / OUTPUT_TOKENS_A_SECOND
    return each * max(min(calls.stages, calls.count), calls.count / job.access.concurrency)


def _local_seconds(job: Job, corpus: Corpus, pairs: float, calls: list[Calls]) -> float:
    local = [role for role in SECONDS_TO_LOAD if not provider(getattr(job.settings, role))]
    tokens = [len(chunk.encode()) / 4 for chunk in corpus.chunks()]
    larger = job.settings.embedder == AUTO_EMBEDDER and embedder.choose(corpus, job.settings) == embedder.LARGER_ENGLISH
    work = {
        "llm": SECONDS_A_SMALL_PROMPT * sum(some.count for some in calls if not provider(some.spec)),
        "assigner": pairs * (float(np.mean(tokens)) + 12) / JUDGE_TOKENS_A_SECOND,
        "embedder": sum(tokens) / (JUDGE_TOKENS_A_SECOND if larger else EMBEDDED_TOKENS_A_SECOND),
    }
    speed = min(os.cpu_count() or 1, 8)
    if "llm" in local or "assigner" in local:
        from ..models.hardware import cpu_has, detect

        speed = {"cpu": speed * (2.5 if cpu_has("avx512_bf16") else 1), "mps": 15}.get(detect().device, 60)
    return sum(SECONDS_TO_LOAD[role] + work[role] / speed for role in local)
