"""Goals that ask for the reasons behind opinions.

Such texts all answer one question, so groups of them get that question as their name. And asked for a text's argument,
a small model says "persuasive". It does say why the writer thinks so, in other words each time.
"""

import re

import numpy as np

from ..core import names
from ..core.taxonomy import Candidate
from ..prompts import grounds
from .scope import Scope

REASONS = re.compile(r"(?i)((type|kind) of |main )?(argument|reason|justification|objection)s?( (for|against) .*)?$")
SURE_LOG_ODDS = 1.5
ONE_REASON = 0.7  # The cosine from which two answers give the same reason.
RELATED = 0.5  # And that from which one bears the other out.


def asks_for_reasons(scope: Scope, aspect: str) -> bool:
    """Not by "Why are they unhappy?", where the reason is what happened."""
    if scope.settings.multi_label or not REASONS.match(aspect):
        return False
    return bool(scope.is_true("This text is about reasons or arguments.", [scope.goal])[0] > SURE_LOG_ODDS)


def reasons(scope: Scope, texts: list[int]) -> list[Candidate]:
    """Each reason that these texts give, in the wording that the others come nearest."""
    prompts = [grounds.prompt(scope.corpus.texts[text]) for text in texts]
    lines = scope.roles.small.lines(prompts, grounds.MAX_TOKENS, scope.step("propose", "naming the reasons given"))
    given = [
        (text, name)
        for text, line in zip(texts, lines, strict=True)
        for name in grounds.parse(line.text, cut_off=line.cut_off)
    ]
    vectors = scope.name_vectors([name for _, name in given])
    keys = np.array([names.key(name) for _, name in given], dtype=str)
    alike = np.maximum(vectors @ vectors.T, keys[:, None] == keys)  # Beside a caller's own vectors, names have none.
    related = alike >= RELATED
    alike[alike < ONE_REASON] = 0
    proposed = []
    while alike.any():
        central = int(alike.sum(1).argmax())
        members = np.flatnonzero(alike[central])
        origins = [given[member][0] for member in np.flatnonzero(related[central])]
        proposed.append(Candidate(name=given[central][1], source="keyphrase", origins=origins, votes=2 * len(origins)))
        alike[members], alike[:, members] = 0, 0
    return proposed
