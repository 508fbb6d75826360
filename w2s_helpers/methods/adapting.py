"""Where training starts when it adapts pretrained vectors to a corpus."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..contexts.stream import Pairs, Vocabulary
from ..contexts.window import Window
from ..errors import InputError
from ..user_code import brief
from ..vectors.kinds import about
from ..vectors.lookup import rarity, rows_of, unit
from ..vectors.tracks import lineage
from .counting import count_pairs

LENGTH = 3  # the longer a vector is, the more evidence it takes to turn it


@dataclass(frozen=True)
class Start:
    rows: np.ndarray  # one for each word of the vocabulary
    name: str
    lineage: dict[str, Any]

    def __str__(self) -> str:
        return self.name


def checked_start(vectors: Any) -> KeyedVectors:
    if not isinstance(vectors, KeyedVectors) or sparse.issparse(vectors.vectors):
        raise InputError(f'start takes dense word vectors, such as load_vectors("wiki"), not {brief(vectors)}.')
    return vectors


def starting_point(vectors: KeyedVectors, vocabulary: Vocabulary) -> Start:
    """A new word starts among its company and not at random, so that all seeds agree on it."""
    found = rows_of(vectors, vocabulary.words)
    if (found >= 0).sum() < 0.05 * len(found):
        raise InputError(f"The vectors in start know only {(found >= 0).sum():,} of the corpus's {len(found):,} words.")
    rows = unit(np.asarray(vectors.vectors[found], np.float32)) * (found >= 0)[:, None]
    if len(new := np.flatnonzero(found < 0)):
        pairs = Pairs(vocabulary, Window(5))
        near = [vocabulary.row_of[name] for name in pairs.context_names()]
        telling = rows[near] * rarity(vectors, vocabulary.words)[near, None]
        counts = count_pairs(pairs)
        usual = counts.sum(axis=0) @ telling / counts.sum()
        rows[new] = unit(counts[new] @ telling - counts[new].sum(axis=1)[:, None] * usual)
        for row in new:  # a phrase such as national_security also starts near its words
            parts = rows_of(vectors, vocabulary.words[row].split("_"))
            rows[row] += unit(vectors.vectors[parts[parts >= 0]]).sum(axis=0)
    return Start(LENGTH * unit(rows), about(vectors).get("corpus", "given vectors"), lineage(vectors))
