"""Vectors by counting: a sparse table of pairs, a weighting, and perhaps a reduction.

A word in no pair, as a stop word is with roles, still has its random start. That is no vector.
"""

import warnings
from itertools import compress
from typing import Annotated, Any, Literal

import numpy as np
from gensim.models import KeyedVectors
from pydantic import AfterValidator, Field, PositiveInt
from scipy import sparse
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from ..contexts.functions import Settled
from ..contexts.pairs import Pairs, Vocabulary, keep_rates
from ..machine.errors import InputError, name_of
from ..machine.jobs import require_memory
from ..machine.progress import progress
from ..vectors.kinds import Matrix, SparseVectors, keyed
from .settings import Settings, Share
from .weighting import RecordedWeights, Table, checked_weighting, weigh


def of_paired_words(vocabulary: Vocabulary, matrix: Matrix, is_paired: np.ndarray, kind: type = KeyedVectors) -> Any:
    """Vectors for the words that had a context. The others' rows were never trained."""
    rows = np.flatnonzero(is_paired)
    return keyed(list(compress(vocabulary.words, is_paired)), matrix[rows], vocabulary.counts[rows], kind)


_PAIRS_PER_BATCH = 20_000_000
_WIDEST_DENSE = 5000


class CountSettings(Settings):
    """Those of the method "count"."""

    weighting: Annotated[Any, AfterValidator(checked_weighting)] = "ppmi"
    smoothing: Annotated[float, Field(gt=0, le=1)] = 1.0  # the power to which context counts are raised
    shift: Annotated[float, Field(ge=1)] = 1.0  # PMI is lowered by log(shift)
    sample: Share = 0.0
    max_contexts: PositiveInt | None = None  # keep only the commonest contexts
    reduction: Literal["svd", "nmf", "lda"] | None = "svd"
    singular_exponent: Annotated[float, Field(ge=0, le=2)] = 1.0


def count_pairs(pairs: Pairs) -> sparse.csr_array:
    """The table of words by contexts."""
    shape = len(pairs.vocabulary), len(pairs.context_counts)
    counts = sparse.csr_array(shape, dtype=np.int32)
    shards = pairs.vocabulary.corpus.shards
    batch = []
    for number, shard in enumerate(progress("Counting pairs", shards), 1):
        batch.append(pairs.of(shard))
        if number == len(shards) or sum(len(words) for words, _ in batch) > _PAIRS_PER_BATCH:
            words, contexts = (np.concatenate(column) for column in zip(*batch, strict=True))
            counts += sparse.csr_array((np.ones(len(words), np.int32), (words, contexts)), shape)
            batch = []
    return counts.astype(np.float32)


def weighted_table(vocabulary: Vocabulary, context: Settled, settings: CountSettings) -> Table:
    """Count the pairs, and weigh them as the settings say."""
    pairs = Pairs(vocabulary, context)
    table = count_pairs(pairs)
    if settings.sample:  # the counts that subsampling would leave, on average
        table.data *= np.repeat(keep_rates(pairs.word_counts, settings.sample), np.diff(table.indptr))
        table.data *= keep_rates(pairs.context_counts, settings.sample)[table.indices]
    if settings.max_contexts:
        table = table[:, : settings.max_contexts]
    weights = weigh(table, settings.weighting, settings.smoothing, settings.shift)
    if not weights.nnz:
        raise InputError(
            f"The weighting {name_of(settings.weighting)} gives every pair a weight of 0, so the table is all zeros."
        )
    return Table(weights, pairs.context_names()[: table.shape[1]], pairs.is_paired)


def train_counts(vocabulary: Vocabulary, context: Settled, settings: CountSettings) -> KeyedVectors:
    """The rows of the weighted table, reduced or as they are."""
    if settings.center and not settings.reduction:
        raise InputError("center needs a reduction: subtracting the mean would fill every zero.")
    if isinstance(settings.weighting, RecordedWeights):
        table, contexts, is_paired = settings.weighting.table()
    else:
        table, contexts, is_paired = weighted_table(vocabulary, context, settings)
    if settings.reduction in ("nmf", "lda") and table.min() < 0:
        raise InputError(
            f"{settings.reduction.upper()} cannot take the negative values of {settings.weighting}: use a"
            " weighting such as 'ppmi'."
        )
    if settings.reduction:
        return of_paired_words(vocabulary, _reduce(table, settings), is_paired)
    if settings.max_contexts and settings.max_contexts <= _WIDEST_DENSE:
        require_memory(table.shape[0] * table.shape[1], "These counts", "raise min_count or lower max_contexts")
        return of_paired_words(vocabulary, table.toarray(), is_paired)
    vectors = of_paired_words(vocabulary, table, is_paired, SparseVectors)
    vectors.contexts = contexts
    return vectors


def _reduce(table: sparse.csr_array, settings: CountSettings) -> np.ndarray:
    size = min(settings.vector_size, *table.shape)  # a small table has no more dimensions to give
    require_memory(4 * sum(table.shape) * size, settings.reduction or "")
    if settings.reduction == "svd":
        left, values, _ = randomized_svd(table, size, n_oversamples=30, n_iter=4, random_state=settings.seed)
        # A word with no weight at all would otherwise get rounding errors as its vector.
        return left * values**settings.singular_exponent * (np.diff(table.indptr) > 0)[:, None]
    if settings.reduction == "lda":
        return LatentDirichletAllocation(size, random_state=settings.seed).fit_transform(table)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # neighbours settle long before
        return NMF(size, init="nndsvda", max_iter=30, random_state=settings.seed).fit_transform(table)
