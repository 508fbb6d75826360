"""Put the vectors of several models side by side, after Melamud et al. (2016)."""

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..errors import InputError
from .frequency import word_counts
from .kinds import about, keyed
from .lookup import embed, is_known, row_products
from .tracks import lineage


def join_vectors(first: KeyedVectors, *others: KeyedVectors) -> KeyedVectors:
    """For the words that all the models know. A word's parts are equally long, so a cosine is the models' mean."""
    models = first, *others
    if any(sparse.issparse(model.vectors) for model in models):
        raise InputError("Sparse counts are too wide to join: train with a reduction or with max_contexts.")
    rows = np.flatnonzero(np.all([is_known(embed(model, first.index_to_key)) for model in models], axis=0))
    if not len(rows):
        raise InputError("These models have no word in common.")
    words, widths = [first.index_to_key[row] for row in rows], [model.vector_size for model in models]
    matrix, lengths = np.empty((len(words), sum(widths)), np.float32), []
    for model, part in zip(models, np.hsplit(matrix, np.cumsum(widths[:-1])), strict=True):
        part[:] = embed(model, words)
        lengths.append(np.sqrt(row_products(part, part)))
        part /= lengths[-1][:, None]
    # Length is a word's weight in a sum: skip-gram keeps "the" short. So each word keeps its usual length.
    matrix *= np.mean([each / each.mean() for each in lengths], axis=0)[:, None]
    joined = keyed(words, matrix, word_counts(first)[rows])
    for field in ("corpus", "words", "recipe", "counts"):
        if len({about(model).get(field) for model in models}) == 1 and field in about(first):
            joined.about[field] = about(first)[field]
    joined.about |= lineage(*models)
    return joined
