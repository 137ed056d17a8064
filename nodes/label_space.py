"""From keyphrases to candidate labels (X-MLClass 5.1 and 5.3): cluster, name, and leave out what repeats."""

import re
from math import ceil

import numpy as np

from ..core import names
from ..core.corpus import Floats, unit
from ..core.search import Keyphrase, Search
from ..core.settings import MAX_CATEGORIES
from ..core.tagger import UNLIKE
from ..core.taxonomy import Candidate
from ..models.tasks import Whole
from ..prompts import compound, label_pairs, tidying
from . import keyphrases
from .goal_check import fit_for_tags
from .mining import mined
from .recurse import new_to_the_tree
from .scope import Scope
from .siblings import add_siblings

SAME = 0.86  # The cosine at which two phrases are one label.
BORDERLINE = 0.76  # From here up to that, the proposer is asked.
NEIGHBOURS = 8
CENTRAL_CHUNKS = 3
TEXTS_A_LABEL = 25
FEWEST_LABELS = 12
FIRST_ROUND_SHARE = 0.6  # Of the room for labels. The rest is kept for the tail.
SPARE = 1.15  # Candidates for each place, since the judge turns some down.
SAME_LOG_ODDS = 0.0
MOST_MENTIONS = 10  # That a word is used this often shows it recurs; more often may only mean it is common.
MINED_EVERY = 3  # In the tail, one place in this many goes to a word of the corpus.
RULINGS_A_CALL = 60
JOINED = re.compile(r" (and|&|or) |/")


def most_labels(texts: int, effort: float) -> int:
    """The label space grows with the corpus."""
    return min(MAX_CATEGORIES, ceil(effort * (FEWEST_LABELS + texts / TEXTS_A_LABEL)))


def room(scope: Scope, search: Search) -> int:
    """How many labels this round may add."""
    left = (scope.settings.k or most_labels(len(scope.corpus), scope.effort / scope.roles.judge.effort)) - len(
        search.selected
    )
    rounds_left = scope.settings.max_rounds - len(search.rounds)
    return ceil(left * (1 / rounds_left if search.rounds or rounds_left == 1 else FIRST_ROUND_SHARE))


def fewest_texts(scope: Scope) -> int:
    """What makes a phrase recurring, and a label worth keeping."""
    return 1 if len(scope.corpus) < 30 else 2 if len(scope.corpus) < 300 else max(3, len(scope.corpus) // 2000)


def propose_labels(scope: Scope, search: Search) -> None:
    keyphrases.gather(scope, search, wanted := room(scope, search))
    short_of_time = bool(search.rounds) and not scope.roles.strong  # A strong model reads enough of the tail itself.
    if short_of_time:
        add_siblings(scope, search, wanted)
    _split_compounds(scope, search)
    seen = {*search.refused, *(names.key(candidate.name) for candidate in search.pool)}
    fresh = [
        candidate
        for candidate in _by_promise(scope, search, _clusters(scope, search))
        if names.key(candidate.name) not in seen
        and not names.says_nothing(candidate.name, search.plan.aspect, scope.goal)
    ]
    fresh = _unlike_the_labels(scope, search, fresh)
    for place, word in enumerate(mined(scope, search, wanted // 2, fewest_texts(scope)) if short_of_time else ()):
        fresh.insert(MINED_EVERY * place + 1, word)
    fresh = new_to_the_tree(scope, search.plan, fresh)[: ceil(1.3 * SPARE * wanted) + 4]
    passed = _without_repeats(scope, search, fit_for_tags(scope, search.plan, fresh))
    search.refused += [names.key(candidate.name) for candidate in fresh if candidate not in passed]
    for candidate in passed[: ceil(SPARE * wanted) + 2]:
        candidate.predicate = search.plan.predicate(candidate.name)
        if all(candidate.predicate != other.predicate for other in search.pool):
            search.pool.append(candidate)


def _split_compounds(scope: Scope, search: Search) -> None:
    joined = [
        one for one in search.keyphrases if JOINED.search(one.phrase) and names.key(one.phrase) not in search.whole
    ]
    for keyphrase, parts in zip(joined, _parts(scope, [one.phrase for one in joined]), strict=True):
        words = set(names.key(keyphrase.phrase).split())
        if len(parts) < 2 or not all(set(names.key(part).split()) < words for part in parts):
            search.whole.append(names.key(keyphrase.phrase))
            continue
        search.keyphrases.remove(keyphrase)
        for part in parts:
            keyphrases.note(search, keyphrase.chunks, [[part]] * len(keyphrase.chunks))
    search.read = list(dict.fromkeys(search.read))
    keyphrases.index(scope, search)


def synonyms(scope: Scope, phrases: list[Keyphrase]) -> list[list[Keyphrase]]:
    """Each phrase joins the commonest one near enough to it, so the number of clusters is found."""
    neighbours = scope.keyphrases.nearest(scope.name_vectors([one.phrase for one in phrases]), NEIGHBOURS)
    clusters: dict[str, list[Keyphrase]] = {}
    for keyphrase, near in sorted(zip(phrases, neighbours, strict=True), key=lambda pair: -len(pair[0].chunks)):
        leaders = [(cosine, phrase) for phrase, cosine in near.items() if phrase in clusters and cosine >= SAME]
        clusters.setdefault(max(leaders)[1] if leaders else keyphrase.phrase, []).append(keyphrase)
    return list(clusters.values())


def _clusters(scope: Scope, search: Search) -> list[tuple[Candidate, float]]:
    """A candidate for each cluster, with how fine it is. Its name is the phrase that best fits its central chunks."""
    found = []
    for cluster in synonyms(scope, search.keyphrases) if search.keyphrases else ():
        chunks = np.array(scope.keyphrases.chunks_of([one.phrase for one in cluster]))
        vectors = scope.space.passages[chunks]
        order = np.argsort(-vectors @ vectors.sum(0), kind="stable")
        fit = scope.name_vectors([one.phrase for one in cluster]) @ unit(vectors[order[:CENTRAL_CHUNKS]].sum(0))
        name = cluster[int(np.argmax(fit + 0.1 * np.log([len(one.chunks) for one in cluster])))].phrase
        origins = list(dict.fromkeys(scope.corpus.text_of_chunk[chunks[order]].tolist()))
        candidate = Candidate(name=name, source="keyphrase", origins=origins[:12], votes=len(origins))
        found.append((candidate, sum(one.fineness for one in cluster) / len(chunks)))
    return found


def _by_promise(scope: Scope, search: Search, clusters: list[tuple[Candidate, float]]) -> list[Candidate]:
    """The recurring candidates, best first: often proposed, coarse, plain, and the nearest name to many texts."""
    if not clusters:
        return []
    candidates, fineness = [candidate for candidate, _ in clusters], np.array([fine for _, fine in clusters])
    closeness = _closeness(scope, search, [candidate.name for candidate in candidates])
    if search.rounds:  # In the tail, a text counts for a phrase that suits it better than any label does.
        labels = [search.pool[j].name for j in search.selected if j not in search.set_aside]
        wins = closeness > np.maximum(_closeness(scope, search, labels).max(1, keepdims=True, initial=0), 0.25)
        wins &= closeness >= np.sort(closeness, axis=1)[:, -min(6, len(candidates)), None]
    else:
        wins = closeness >= np.sort(closeness, axis=1)[:, -min(4, len(candidates)), None]
    votes, support = np.array([candidate.votes for candidate in candidates]), wins.sum(0)
    named = [len(set(scope.corpus.text_of_chunk[scope.space.mentions(c.name)].tolist())) for c in candidates]
    recurs = np.maximum(np.maximum(votes, support), named) >= fewest_texts(scope)
    if search.rounds:  # A tail label is a small one, so winning very many texts is no further merit.
        support = np.minimum(support, MOST_MENTIONS) + np.minimum(named, MOST_MENTIONS)
    else:
        support = np.maximum(support, np.minimum(named, MOST_MENTIONS))
    # A long or capitalised name is usually one text's own: a model of product, or a firm.
    oddness = np.array([0.5 * max(0, c.name.count(" ") - 0.5) + (not c.name.islower()) for c in candidates])
    promise = np.log(votes) + 0.5 * np.log1p(support) - 0.3 * fineness - oddness
    return [candidates[i] for i in np.argsort(-promise, kind="stable") if recurs[i]]


def _closeness(scope: Scope, search: Search, phrases: list[str]) -> Floats:
    texts = np.union1d(search.sample, scope.corpus.text_of_chunk[search.focus])
    return scope.space.embeddings[texts] @ scope.name_vectors(phrases).T


def _unlike_the_labels(scope: Scope, search: Search, fresh: list[Candidate]) -> list[Candidate]:
    labels = [search.pool[j].name for j in search.active if j not in search.set_aside]
    if not (labels and fresh):
        return fresh
    neighbours = scope.keyphrases.nearest(scope.name_vectors(labels), 4 * NEIGHBOURS)
    near = {phrase for found in neighbours for phrase, cosine in found.items() if cosine >= UNLIKE}
    return [candidate for candidate in fresh if candidate.name not in near]


def _without_repeats(scope: Scope, search: Search, fresh: list[Candidate]) -> list[Candidate]:
    """Of two names for one label, the earlier stays."""
    everyone = [*(search.pool[j].name for j in search.active), *(candidate.name for candidate in fresh)]
    first_fresh, vectors = len(everyone) - len(fresh), scope.name_vectors(everyone)
    alike = np.tril(vectors @ vectors.T, -1)
    close = [(later, int(alike[later].argmax())) for later in range(first_fresh, len(everyone))]
    doubtful = [pair for pair in close if BORDERLINE <= alike[pair] < SAME]
    rulings = _same(scope, [(everyone[earlier], everyone[later]) for later, earlier in doubtful])
    repeats = {pair[0] for pair, same in zip(doubtful, rulings, strict=True) if same}
    repeats |= {pair[0] for pair in close if alike[pair] >= SAME}
    return [candidate for place, candidate in enumerate(fresh, first_fresh) if place not in repeats]


def _same(scope: Scope, pairs: list[tuple[str, str]]) -> list[bool]:
    if not pairs:
        return []
    progress = scope.step("propose", f"settling {len(pairs)} pairs of similar labels")
    if strong := scope.roles.strong:
        parts = [pairs[start : start + RULINGS_A_CALL] for start in range(0, len(pairs), RULINGS_A_CALL)]
        replies = strong.run([Whole(tidying.request(scope.settings.goal, part, [])) for part in parts], progress)
        return [
            s
            for part, (_, reply) in zip(parts, replies, strict=True)
            for s in (reply[0] if reply else [False] * len(part))
        ]
    same, different = (
        scope.roles.small.likelihoods(label_pairs.prompt(), [label_pairs.ending(*pair, answer) for pair in pairs])
        for answer in (label_pairs.SAME, label_pairs.DIFFERENT)
    )
    return (same - different > SAME_LOG_ODDS).tolist()


def _parts(scope: Scope, phrases: list[str]) -> list[list[str]]:
    if not phrases:
        return []
    progress = scope.step("propose", f"checking {len(phrases)} labels that may be two")
    if strong := scope.roles.strong:
        parts = [phrases[start : start + RULINGS_A_CALL] for start in range(0, len(phrases), RULINGS_A_CALL)]
        replies = strong.run([Whole(tidying.request(scope.settings.goal, [], part)) for part in parts], progress)
        said = [
            p
            for part, (_, reply) in zip(parts, replies, strict=True)
            for p in (reply[1] if reply else [[]] * len(part))
        ]
        return [names.parse(" | ".join(pieces), cut_off=False, limit=3) for pieces in said]
    lines = scope.roles.small.lines([compound.prompt(phrase) for phrase in phrases], compound.MAX_TOKENS, progress)
    return [names.parse(line.text, cut_off=line.cut_off, limit=3) for line in lines]
