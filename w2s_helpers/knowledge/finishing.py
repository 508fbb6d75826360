"""What a corpus adds to the rows that a teacher taught: the company that its words keep."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..compose.words import own_directions
from ..corpora.corpus import Corpus
from ..progress import progress
from ..vectors.lookup import unit
from .student import breadth

# Chosen on development data in German and English: see docs/methods.md.
COMPANY_SHARE = 0.35  # more is better for words, and worse for sentences
_FEW_USES, _EVERYDAY = 3, 1e-4  # a word that is rarer, or a larger share of the text, has no telling company
FLATTENING, COMPANY_FLATTENING = 0.12, 0.3  # 0.5 would whiten
EVENING, NUMBER_WEIGHT = 0.2, 1.7  # a teacher listens too much to a text's main word, and too little to a number
# The teacher reads a very rare word as the common one that it looks like, and such words would crowd its neighbours.
BLUR, _VERY_RARE = 1.0, 5e-7
_WELL_SEEN = slice(20_000)
_LEAST_VARIANCE = 0.05  # of the mean, so that no direction grows much for being unused


def finished(rows: np.ndarray, counts: pd.Series, targets: np.ndarray, corpus: Corpus) -> np.ndarray:
    """`counts` has the word of each row, commonest first, and `targets` are the teacher's vectors of texts."""
    strength = breadth(len(rows))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True) ** (1 - strength * EVENING)
    lengths[counts.index.str.contains(r"\d")] *= NUMBER_WEIGHT
    rows = unit(rows)
    around = company(lengths * rows, counts.index, corpus)
    around = unit(around - around[_WELL_SEEN].mean(axis=0))
    around = unit(around @ flattening(around[_WELL_SEEN], COMPANY_FLATTENING))
    uses = counts.to_numpy(np.float32)
    frequencies = uses / uses.sum()
    rows += (COMPANY_SHARE * uses / (uses + _FEW_USES) * _EVERYDAY / (_EVERYDAY + frequencies))[:, None] * around
    rows = unit(rows @ flattening(targets, strength * FLATTENING))
    blurs = BLUR * _VERY_RARE / (_VERY_RARE + frequencies)
    return lengths * unit(rows + blurs[:, None] * unit(own_directions(counts.index.tolist(), rows.shape[1])))


def company(rows: np.ndarray, words: pd.Index, corpus: Corpus) -> np.ndarray:
    """For each word, the mean of the sentences that have it, each as a sum of length 1, less the word's own part."""
    totals = np.zeros_like(rows)
    sentences = np.zeros(len(rows), np.float32)
    for shard in progress("Reading each word's company", corpus._shards):
        text = words.get_indexer(shard.types(lowercase=True))[shard.tokens()]
        present, columns = np.unique(text[text >= 0], return_inverse=True)
        places = shard.sentence_numbers()[text >= 0], columns
        has = sparse.csr_array((np.ones(len(columns), bool), places), (len(shard.bounds()) - 1, len(present)))
        sums = has @ rows[present]
        scales = 1 / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-3)
        occurs_in = has.T.tocsr()
        totals[present] += occurs_in @ (scales * sums) - (occurs_in @ scales) * rows[present]
        sentences[present] += occurs_in.sum(axis=1)
    return totals / sentences.clip(1)[:, None]


def flattening(rows: np.ndarray, power: float) -> np.ndarray:
    """A map that shrinks the directions in which `rows` vary most. It is symmetric, so it turns nothing."""
    variances, axes = np.linalg.eigh(rows.T @ rows)
    scales = (variances / max(variances.mean(), 1e-12)).clip(_LEAST_VARIANCE) ** -power
    return (axes * scales) @ axes.T
