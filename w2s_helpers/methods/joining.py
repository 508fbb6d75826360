"""Put the vectors of several models side by side, after Melamud et al. (2016)."""

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..errors import InputError
from .lookup import embed, is_known, unit
from .vectors import about, keyed, word_counts


def join_vectors(first: KeyedVectors, *others: KeyedVectors) -> KeyedVectors:
    """For the words that all the models know. Each part has length 1, so a cosine is the mean of the models'."""
    models = first, *others
    if any(sparse.issparse(model.vectors) for model in models):
        raise InputError("Sparse counts are too wide to join: train with a reduction or with max_contexts.")
    parts = [unit(embed(model, first.index_to_key)) for model in models]
    rows = np.flatnonzero(np.all([is_known(part) for part in parts], axis=0))
    joined = keyed([first.index_to_key[row] for row in rows], np.hstack(parts)[rows], word_counts(first)[rows])
    for field in ("corpus", "words", "recipe", "counts"):
        if len({about(model).get(field) for model in models}) == 1 and field in about(first):
            joined.about[field] = about(first)[field]
    return joined
