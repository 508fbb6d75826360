"""What a composition has to work with."""

import json
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

Learned = dict[str, np.ndarray]  # only arrays, so that it can be saved without a pickle


class Setup(NamedTuple):
    vectors: KeyedVectors
    pipeline: str
    weight: float
    learned: Learned


def packed(words: list[str]) -> np.ndarray:
    """NumPy's own arrays of text give every word the room of the longest."""
    return np.frombuffer(json.dumps(words).encode(), np.uint8)


def unpacked(words: np.ndarray) -> list[str]:
    return json.loads(words.tobytes())
