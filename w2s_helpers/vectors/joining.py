"""Put the vectors of several models side by side, after Melamud et al. (2016)."""

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..errors import InputError
from ..user_code import brief
from .deriving import derive
from .lookup import embed, is_known, row_products
from .provenance import provenance


def join_vectors(first: KeyedVectors, *others: KeyedVectors) -> KeyedVectors:
    """Several models as one, in which the cosine of two words is the mean of their cosines in the models.

    Args:
        first: Dense word vectors. The result has those of its words that all the others have or can spell.
        others: More dense word vectors, of any width.

    Example:
        >>> narrow, wide = w2s.load_vectors("wiki-deps"), w2s.load_vectors("wiki-bow5")
        >>> w2s.join_vectors(narrow, wide).vector_size
        600
    """
    models = first, *others
    if wrong := [model for model in models if not isinstance(model, KeyedVectors)]:
        raise InputError(f"join_vectors takes word vectors, each as an argument of its own, not {brief(wrong[0])}.")
    if any(sparse.issparse(model.vectors) for model in models):
        raise InputError("Sparse counts are too wide to join: train with a reduction or with max_contexts.")
    rows = np.flatnonzero(np.all([is_known(embed(model, first.index_to_key)) for model in models], axis=0))
    if not len(rows):
        raise InputError("These models have no word in common.")
    words = [first.index_to_key[row] for row in rows]
    widths = [model.vector_size for model in models]
    matrix = np.empty((len(words), sum(widths)), np.float32)
    lengths = []
    for model, part in zip(models, np.hsplit(matrix, np.cumsum(widths[:-1])), strict=True):
        part[:] = embed(model, words)
        lengths.append(np.sqrt(row_products(part, part)))
        part /= lengths[-1][:, None]
    # Length is a word's weight in a sum: skip-gram keeps "the" short. So each word keeps its usual length.
    # If some models are weighted already, their lengths alone are kept, and the result is weighted once.
    weighted = [each for each, model in zip(lengths, models, strict=True) if provenance(model).weighted]
    matrix *= np.mean([each / each.mean() for each in weighted or lengths], axis=0)[:, None]
    return derive(first, matrix, words, kind=KeyedVectors, others=others, weighted=bool(weighted))
