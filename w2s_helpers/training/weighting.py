"""Weigh a table of counts, words by contexts, by one of our formulas or by a user's function."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from ..machine import cache
from ..machine.errors import InputError, blaming, choose, name_of, returned
from ..vectors.kinds import Matrix

Weighting: TypeAlias = str | Callable[[sparse.csr_array], Matrix]


def _tfidf(table: sparse.csr_array, *_: float) -> np.ndarray:
    return table.data * np.log(table.shape[0] / np.bincount(table.indices).clip(1)).astype(np.float32)[table.indices]


def _pmi(table: sparse.csr_array, smoothing: float, shift: float) -> np.ndarray:
    of_word = table.sum(axis=1, dtype=float)
    of_context = table.sum(axis=0, dtype=float) ** smoothing
    expected = np.repeat(of_word.astype(np.float32), np.diff(table.indptr))
    expected *= (shift * of_context / of_context.sum()).astype(np.float32)[table.indices]
    return np.log(np.divide(table.data, expected, out=expected), out=expected)


# Each gives the new values of the table's stored cells.
WEIGHTINGS: dict[str, Callable[..., np.ndarray]] = {
    "raw": lambda table, *_: table.data,
    "tfidf": _tfidf,
    "pmi": _pmi,
    "ppmi": lambda *given: _pmi(*given).clip(0),
    "lmi": lambda table, *options: table.data * _pmi(table, *options).clip(0),
}


def checked_weighting(weighting: Any) -> Weighting:
    """A function, or one of our names."""
    if not callable(weighting):
        choose("weighting", str(weighting), WEIGHTINGS)
    return weighting


def weigh(counts: Matrix, weighting: Weighting, smoothing: float = 1, shift: float = 1) -> sparse.csr_array:
    """A sparse table of weights. By our formulas, a pair that never occurs stays at zero.

    Args:
        counts: A table of words by contexts, dense or sparse.
        weighting: "raw", "tfidf", "pmi", "ppmi" or "lmi". Or a function that gets the counts as a SciPy `csr_array`,
            may change it, and returns a table of the same shape.
        smoothing: The power to which PMI raises the counts of contexts.
        shift: PMI is lowered by the logarithm of this.

    Example:
        >>> w2s.weigh([[2, 0], [1, 1]], "ppmi").toarray().astype(float).round(2).tolist()
        [[0.29, 0.0], [0.0, 0.69]]
    """
    table = sparse.csr_array(counts, dtype=np.float32, copy=True)
    if not np.isfinite(table.data).all():
        raise InputError("The counts hold NaN or infinity: fill the empty cells with 0.")
    table.eliminate_zeros()
    if callable(weighting):
        table = _by_function(table, weighting)
    else:
        with np.errstate(invalid="ignore"):  # a table of zeros has no shares
            table.data = choose("weighting", weighting, WEIGHTINGS)(table, smoothing, shift)
    table.eliminate_zeros()
    return table


def _by_function(counts: sparse.csr_array, function: Callable[[sparse.csr_array], Matrix]) -> sparse.csr_array:
    shape = counts.shape
    with blaming("weighting", function, f"{shape[0]:,} words by {shape[1]:,} contexts"):
        result = function(counts)
    if getattr(result, "shape", None) != shape:
        raise InputError(
            f"The weighting {name_of(function)} must return a table of shape {shape}, but it gave {returned(result)}"
        )
    table = sparse.csr_array(result, dtype=np.float32)
    if not np.isfinite(table.data).all():
        raise InputError(
            f"The weighting {name_of(function)} gave NaN or infinity: does it divide by 0, or take its log?"
        )
    return table


class Table(NamedTuple):
    """Weighted counts, with a row for each word and a column for each context."""

    weights: sparse.csr_array
    contexts: list[str]
    is_paired: np.ndarray  # for each word


@dataclass(frozen=True)
class RecordedWeights:
    """What a user's weighting gave. Like a user's context, it is known by its result alone."""

    name: str
    folder: Path

    @classmethod
    def of(cls, name: str, table: Table) -> "RecordedWeights":
        def build(folder: Path) -> None:
            sparse.save_npz(folder / "weights.npz", weights, compressed=False)
            cache.write_json(folder / "names.json", [table.contexts, table.is_paired.tolist()])

        weights = table.weights
        contents = cache.array_digest(weights.data, weights.indices, weights.indptr, table.is_paired)
        key = cache.key(contents, table.contexts)
        return cls(name, cache.entry("recordings", key, f"weights by {name}", build))

    def __str__(self) -> str:
        return self.name

    def table(self) -> Table:
        contexts, is_paired = cache.read_json(self.folder / "names.json")
        return Table(sparse.load_npz(self.folder / "weights.npz"), contexts, np.array(is_paired))
