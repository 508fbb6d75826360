"""What each word adds to the vector of a use that it stands near."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from .lookup import Matrix, embed, rarity, unit

WINDOW = 10  # words to either side


def nearness(window: int) -> np.ndarray:
    """The weights of the words to one side, from the nearest outwards. They fall evenly, as word2vec's do."""
    return np.arange(window, 0, -1, dtype=np.float32) / window


def contributions(vectors: KeyedVectors, words: Sequence[str]) -> Matrix:
    """Each word's unit vector times its SIF weight. An unknown word adds nothing: it is never guessed."""
    weights = sparse.diags_array(rarity(vectors, words).astype(np.float32))
    return weights @ unit(embed(vectors, words, guess=False))
