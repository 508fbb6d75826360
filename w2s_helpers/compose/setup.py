"""What a composition has to work with."""

import json
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from .known_phrases import phrases_of
from .texts import Sentences, Texts
from .words import Words, look_up

Learned = dict[str, np.ndarray]  # only arrays, so that it can be saved without a pickle


class Setup(NamedTuple):
    """A Composer's parameters with their defaults filled in, and what it has learned."""

    vectors: KeyedVectors
    pipeline: str
    weight: float
    learned: Learned
    guess: bool = True

    def split(self, sentences: Sentences) -> Texts:
        """Into words, as the vectors' corpus was."""
        return Texts(sentences, self.pipeline, phrases_of(self.vectors))

    def look_up(self, texts: Texts) -> Words:
        """The vectors of the distinct words."""
        return look_up(self.vectors, texts.types, self.guess)


def packed(words: list[str]) -> np.ndarray:
    """NumPy's own arrays of text give every word the room of the longest."""
    return np.frombuffer(json.dumps(words).encode(), np.uint8)


def unpacked(words: np.ndarray) -> list[str]:
    """The reverse of `packed`."""
    return json.loads(words.tobytes())
