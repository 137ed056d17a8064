"""A toy world whose right answers are plain to see: a text belongs to each theme whose name it contains."""

import random
import re
import zlib

import numpy as np
from goalsort.evals.loopback import Oracle
from langchain_core.embeddings import Embeddings

THEMES = {
    "delay": ["late", "waiting", "hours", "slot"],
    "damage": ["broken", "crushed", "leaking", "box"],
    "billing": ["charged", "twice", "card", "fee"],
}
FILLER = ["today", "again", "really", "order", "please", "my", "the", "very", "so", "was", "this", "week"]
GOAL = "Why is the customer unhappy?"


def themes_of(text):
    return [theme for theme in THEMES if theme in text]


def messages(count, shares=(0.5, 0.3, 0.2), seed=0):
    """Distinct texts. What the shares leave over is about nothing."""
    rng = random.Random(seed)
    themes = [theme for theme, share in zip(THEMES, shares, strict=False) for _ in range(round(count * share))]
    texts = [" ".join([theme, *rng.sample(THEMES[theme], 2), *rng.sample(FILLER, 4)]) for theme in themes]
    texts += [" ".join(["hello", "sunny", "garden", *rng.sample(FILLER, 4)]) for _ in range(count - len(texts))]
    rng.shuffle(texts)
    return [f"{text} #{number}" for number, text in enumerate(texts)]


def right_answers(texts):
    return [next(iter(themes_of(text)), None) for text in texts]


def categories(result):
    return [row.category for row in result.labels]


def oracle():
    return Oracle(list(THEMES), themes_of)


class WordEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        words = re.findall(r"[^\W\d]+", text.lower()) or [text]
        return sum(np.random.default_rng(zlib.crc32(word.encode())).normal(size=48) for word in words).tolist()
