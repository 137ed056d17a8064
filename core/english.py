"""Which texts are in English, the one language that the default proposer and judge read well."""

import re

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from .corpus import Flags

# Common in English, and in none of its neighbours: "is", "in", "to" and "for" are Dutch, German, Polish or Danish too.
MARKS = re.compile(r"\b(the|and|you|your|what|how|this|that|with|it|from|they|would|please)\b", re.IGNORECASE)
FOREIGN_LETTERS = 0.05  # More than a "café" brings. Emoji and curly quotes are no letters.


def mostly_english(texts: list[str]) -> bool:
    """True when nearly all texts lean on English function words."""
    sentences = [text.lower().split() for text in texts[:2000] if _is_prose(text)]
    shares = [sum(word in ENGLISH_STOP_WORDS and word != "a" for word in words) / len(words) for words in sentences]
    return not shares or float(np.mean(np.array(shares) >= 0.1)) >= 0.85


def in_english(texts: list[str]) -> Flags:
    """Every text of an English corpus. In a mixed one, those that plainly are."""
    if mostly_english(texts):
        return np.ones(len(texts), dtype=bool)
    return np.array([len(MARKS.findall(text)) >= max(1, 0.05 * len(text.split())) for text in texts])


def _is_prose(text: str) -> bool:
    """A few words, a caption of names and hashtags, or a table of figures, has no function words in any language."""
    letters, words = [character for character in text if character.isalpha()], text.split()
    if sum(not letter.isascii() for letter in letters) > FOREIGN_LETTERS * len(letters):
        return True
    plain = sum(word[0].islower() for word in words)
    return plain >= max(3, len(words) / 3) and sum(word[0].isdigit() for word in words) < 0.1 * len(words)
