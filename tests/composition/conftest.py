"""Teachers that are a table of words. A German word means what its English twin does."""

import numpy as np
import pytest

from w2s_helpers.composition.transformer import Transformer

ENGLISH = "the dog cat man woman sees eats loves bread water house red big small sleeps".split()
GERMAN = "der hund katze mann frau sieht isst liebt brot wasser haus rot groß klein schläft".split()


class Table(Transformer):
    """The mean of a text's words, in which a later word weighs more if `slope` is above 0."""

    language = None
    in_eight_bits = property(lambda self: self)
    origin = property(lambda self: {"source": "tiny", "file": "table", "revision": f"slope {self.slope}"})

    def __init__(self, name="tiny", slope=0):
        self.name, self.slope = name, slope
        self.languages = {"en": ENGLISH, "de": GERMAN}
        meanings = np.random.default_rng(0).normal(size=(len(ENGLISH), 16)).astype(np.float32)
        self.table = dict(zip(ENGLISH + GERMAN, [*meanings, *meanings], strict=True))

    def rows(self, text):
        return np.array([self.table.get(word, np.zeros(16, np.float32)) for word in text.lower().split()])

    def _encode(self, texts):
        means = [np.average(rows, 0, 1 + self.slope * np.arange(len(rows))) for rows in map(self.rows, texts)]
        return np.array(means, np.float32)


@pytest.fixture
def tiny():
    return Table
