"""Goals that ask for the reasons behind opinions.

Such texts all answer one question, so groups of them get that question as their name. And asked for a text's argument,
a small model says "persuasive". It does say why the writer thinks so, in other words each time.
"""

import re

import numpy as np

from ..core import names
from ..core.corpus import Flags, Floats
from ..core.search import Search
from ..core.taxonomy import Candidate
from ..prompts import reason
from . import keyphrases
from .scope import Scope

A_REASON = re.compile(
    r"((types?|kinds?|of|main|key) )*(argument|justification|objection|reason(?!s? (for|behind)))s?"
    r"( (made|given|used|type|(for|against|to|behind) .*))?",
    re.IGNORECASE,
)
SURE_LOG_ODDS = 1.5
ONE_REASON = 0.7  # The cosine from which two answers give the same reason.
RELATED = 0.5  # And that from which one bears the other out.
BORNE_OUT = 0.2  # Of the texts in a reason's core that the proposer read.


def asks_for_reasons(scope: Scope, aspect: str) -> bool:
    """Not a reason for something, such as for being unhappy: that is what happened, and no argument."""
    if scope.settings.multi_label or not A_REASON.fullmatch(aspect):
        return False
    return bool(scope.is_true("This text is about reasons or arguments.", [scope.goal])[0] > SURE_LOG_ODDS)


def reasons_given(scope: Scope, search: Search, texts: list[int]) -> list[Candidate]:
    """Each reason that these texts give, in the wording that the others come nearest."""
    prompts = [reason.prompt(scope.corpus.texts[text]) for text in texts]
    lines = scope.roles.small.lines(prompts, reason.MAX_TOKENS, scope.step("propose", "naming the reasons given"))
    replies = [reason.parse(line.text, cut_off=line.cut_off) for line in lines]
    keyphrases.note(search, scope.corpus.first_chunk[texts].tolist(), replies)
    keyphrases.index(scope, search)
    given = [(text, name) for text, reply in zip(texts, replies, strict=True) for name in reply]
    phrases = [name for _, name in given]
    alike = _likeness(scope, phrases, phrases)
    related, proposed = alike >= RELATED, []
    alike[alike < ONE_REASON] = 0
    while alike.any():
        central = int(alike.sum(1).argmax())
        origins = [given[other][0] for other in np.flatnonzero(related[central])]
        proposed.append(Candidate(name=phrases[central], source="keyphrase", origins=origins, votes=2 * len(origins)))
        members = np.flatnonzero(alike[central])
        alike[members], alike[:, members] = 0, 0
    return proposed


def given_by_few(scope: Scope, search: Search, candidates: list[Candidate], cores: Flags) -> Flags:
    """Reasons that the judge finds mostly in texts for which the proposer gave another."""
    openings = scope.corpus.first_chunk[search.sample]
    answers = np.array([np.isin(openings, one.chunks) for one in search.keyphrases], dtype=bool)
    alike = _likeness(scope, [one.phrase for one in search.keyphrases], [one.name for one in candidates])
    given = answers.reshape(-1, len(openings)).T @ (alike >= RELATED)
    return (cores & given).sum(0) < BORNE_OUT * cores[np.isin(openings, search.read)].sum(0)


def _likeness(scope: Scope, some: list[str], others: list[str]) -> Floats:
    """Beside a caller's own vectors names have none, and only the same words are alike."""
    keys, other_keys = (np.array(list(map(names.key, phrases)), dtype=str) for phrases in (some, others))
    return np.maximum(scope.name_vectors(some) @ scope.name_vectors(others).T, keys[:, None] == other_keys)
