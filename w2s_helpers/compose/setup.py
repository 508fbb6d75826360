"""What a composition has to work with."""

from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

Learned = dict[str, np.ndarray]  # only arrays, so that it can be saved without a pickle


class Setup(NamedTuple):
    vectors: KeyedVectors
    pipeline: str
    weight: float
    learned: Learned
