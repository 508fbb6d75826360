"""A word in no pair, as a stop word is with roles, still has its random start. That is no vector."""

from itertools import compress
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..contexts.stream import Vocabulary
from ..vectors.kinds import Matrix, keyed


def of_paired_words(vocabulary: Vocabulary, matrix: Matrix, is_paired: np.ndarray, kind: type = KeyedVectors) -> Any:
    """Vectors for the words that had a context. The others' rows were never trained."""
    rows = np.flatnonzero(is_paired)
    return keyed(list(compress(vocabulary.words, is_paired)), matrix[rows], vocabulary.counts[rows], kind)
