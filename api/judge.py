"""The local judge on its own: texts and predicates in, probabilities out."""

from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
from scipy.special import expit

from ..core.corpus import split
from ..core.errors import InputError
from ..core.settings import DEFAULT_ASSIGNER
from ..core.table import as_text
from ..core.taxonomy import Candidate
from ..core.usage import Usage
from ..models import roles
from ..models.access import provider
from ..stores.cache import Cache
from ..stores.readers import plain

PASSAGE_BYTES = 1200  # With a predicate, this is under any judge's limit of 512 tokens in most scripts.


def judge(
    texts: Sequence[str],
    predicates: Sequence[str],
    *,
    assigner: str | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> list[list[float]]:
    """For each text, the probability that each predicate is true of it. A long text counts by its best passage.

    A missing cell is read as an empty text, and a number as its digits.
    """
    if isinstance(texts, str) or isinstance(predicates, str) or not (len(texts) and len(predicates)):
        raise InputError("Give a list of texts and a list of predicates, with at least one in each.")
    if not all(isinstance(one, str) and 0 < len(one.strip()) <= 1000 for one in predicates):
        raise InputError("A predicate is one sentence about a text, such as 'This text is about a refund.'")
    if assigner and provider(assigner):
        raise InputError("`judge` runs on this machine. Give `assigner` an NLI model's id or folder.")
    claims = [Candidate(name="predicate", predicate=predicate) for predicate in predicates]
    cells = (as_text(plain(text)) for text in texts)
    passages = [[text[a:b] for a, b in split(text, PASSAGE_BYTES)] or [""] for text in cells]
    with closing(Cache(":memory:")) as cache:
        pairs = [(passage, claim) for of_text in passages for passage in of_text for claim in claims]
        scores = roles.LocalJudge(assigner or DEFAULT_ASSIGNER, cache, Usage())(pairs, progress).reshape(
            -1, len(claims)
        )
    return expit(np.maximum.reduceat(scores, np.cumsum([0, *map(len, passages[:-1])]))).round(4).tolist()
