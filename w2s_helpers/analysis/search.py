"""Find texts that are alike, exactly, in memory that does not grow with the number of pairs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from sklearn.base import clone

from ..compose.composer import Composer
from ..detectors.encoders import encoded, is_fitted
from ..errors import InputError, warn
from ..jit import compiled
from ..progress import progress
from ..user_code import brief
from ..vectors.kinds import Matrix
from ..vectors.lookup import is_known, unit

MOST_PAIRS = 5_000_000
_CELLS_AT_ONCE, _TEXTS_AT_ONCE, _MOST_DENSE = 30_000_000, 10_000, 1024


def search(encoder: Any, queries: str | Sequence[str], texts: Sequence[str], topn: int = 5) -> pd.DataFrame:
    """The `topn` texts nearest to each query: rows of (query, rank, text, cosine, query_row, text_row).

    `encoder` is a Composer or any text transformer. If it is not yet fitted, a copy is fitted on the texts. Rows
    count from 0, in the order given.
    """
    if topn < 1:
        raise InputError(f"topn is a number of texts, at least 1, not {topn}.")
    return _nearest(encoder, _as_texts([queries] if isinstance(queries, str) else queries), _as_texts(texts), topn)


def _nearest(encoder: Any, queries: np.ndarray, texts: np.ndarray, topn: int) -> pd.DataFrame:
    encoder = _ready(encoder, texts)
    index = _Rows(encoder, texts, "texts")
    asked, topn = _Rows(encoder, queries, "queries", like=index), min(topn, len(index.rows))
    if len(asked.rows) * topn > MOST_PAIRS:
        raise InputError(f"That would give over {MOST_PAIRS:,} rows: lower topn, or ask fewer queries at a time.")
    best, cosines = np.zeros((len(asked.rows), topn), np.int64), np.full((len(asked.rows), topn), -np.inf, np.float32)
    for start, block in asked.against(index, "Searching"):
        _keep_best(block, best[start:], cosines[start:])
    query_rows, text_rows = asked.rows.repeat(topn), index.rows[best.ravel()]
    ranks = np.tile(np.arange(1, topn + 1), len(asked.rows))
    found = {
        "query": queries[query_rows],
        "rank": ranks,
        "text": texts[text_rows],
        "cosine": cosines.ravel().clip(-1, 1),
    }
    return pd.DataFrame(found | {"query_row": query_rows, "text_row": text_rows})


def duplicates(encoder: Any, texts: Sequence[str], threshold: float = 0.9) -> pd.DataFrame:
    """Every pair with at least this cosine, nearest first: rows of (first, second, cosine, first_row, second_row)."""
    if not 0 < threshold <= 1:
        raise InputError(f"threshold is a cosine above 0 and up to 1, not {threshold}.")
    return _pairs_above(encoder, _as_texts(texts), threshold)


def _pairs_above(encoder: Any, texts: np.ndarray, threshold: float) -> pd.DataFrame:
    index, found = _Rows(_ready(encoder, texts), texts, "texts"), [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    for start, block in index.against(index, "Comparing", only_later=True):
        is_near = block >= threshold - 1e-6  # or rounding would hide identical texts at 1
        if np.count_nonzero(is_near) + sum(len(cosines) for *_, cosines in found) > MOST_PAIRS:
            raise InputError(f"Over {MOST_PAIRS:,} pairs are that alike: drop exact repeats first, or raise threshold.")
        left, right = np.divmod(np.flatnonzero(is_near), block.shape[1])
        left, right = left[left < right], right[left < right]
        found.append((index.rows[start + left], index.rows[start + right], block[left, right].clip(max=1)))
    first, second, cosines = map(np.concatenate, zip(*found, strict=True))
    pairs = pd.DataFrame(
        {"first": texts[first], "second": texts[second], "cosine": cosines, "first_row": first, "second_row": second}
    )
    return pairs.sort_values("cosine", ascending=False, kind="stable", ignore_index=True)


def _as_texts(texts: Sequence[str]) -> np.ndarray:
    """A missing cell keeps its place, as an empty text."""
    if isinstance(texts, str | pd.DataFrame):
        raise InputError(f"Give a list or a column of texts, not one {type(texts).__name__}.")
    found = pd.Series(list(texts), dtype=object).fillna("")
    for text in found[[not isinstance(text, str) for text in found]]:
        raise InputError(f"{brief(text)} is not a text.")
    if found.empty:
        raise InputError("The list of texts is empty.")
    return found.to_numpy()


def _ready(encoder: Any, texts: np.ndarray) -> Any:
    encoder = Composer(encoder, "hybrid") if isinstance(encoder, KeyedVectors) else encoder
    if not hasattr(encoder, "transform"):
        raise InputError(f"An encoder is a Composer or a text transformer, not {brief(encoder)}.")
    return encoder if is_fitted(encoder) else clone(encoder).fit(texts.tolist())


class _Rows:
    """Unit vectors of the texts that have any. A sparse table's fullest columns are dense, where BLAS is quicker."""

    def __init__(self, encoder: Any, texts: np.ndarray, what: str, like: "_Rows | None" = None) -> None:
        self.full: np.ndarray | None = like and like.full  # type: ignore[assignment]
        rows, rest = list[int](), []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            block = unit(encoded(encoder, texts[start : start + _TEXTS_AT_ONCE].tolist()).astype(np.float32))
            known = np.flatnonzero(is_known(block))
            full, others = self._parted(block[known])
            if not start:
                self.dense = np.empty((len(texts), full.shape[1]), np.float32)
            self.dense[len(rows) : len(rows) + len(known)] = full
            rows += (start + known).tolist()
            rest.append(others)
        self.rows, self.dense, self.rest = np.array(rows, int), self.dense[: len(rows)], sparse.vstack(rest, "csr")
        if len(rows) < len(texts):
            lost = np.delete(texts, self.rows)
            warn(f"Left out {len(lost):,} of the {what}, in which the encoder knows no word: {brief(lost.tolist())}.")

    def _parted(self, block: Matrix) -> tuple[np.ndarray, sparse.csr_array]:
        if not sparse.issparse(block):
            return block, sparse.csr_array((len(block), 1), dtype=np.float32)
        if self.full is None:
            filled = np.bincount(block.indices, minlength=block.shape[1])
            self.full = np.argsort(-filled, kind="stable")[: min(_MOST_DENSE, (filled > block.shape[0] / 50).sum())]
        others = block.copy()
        others.data[np.isin(others.indices, self.full)] = 0
        others.eliminate_zeros()
        return block[:, self.full].toarray(), others.copy()  # the copy lets go of the room that the zeros took

    def against(self, other: "_Rows", description: str, only_later: bool = False) -> Iterator[tuple[int, np.ndarray]]:
        """The cosines of a block of these rows with the other's: all of them, or those from the block's start on."""
        step, columns = _CELLS_AT_ONCE // max(1, len(other.rows)) + 1, other.rest.T.tocsr()
        for start in progress(description, range(0, len(self.rows) if len(other.rows) else 0, step)):
            first = start * only_later
            block = self.dense[start : start + step] @ other.dense[first:].T
            shared = (self.rest[start : start + step] @ columns).tocoo()
            later = shared.col >= first
            block[shared.row[later], shared.col[later] - first] += shared.data[later]
            yield start, block


@compiled
def _keep_best(block: np.ndarray, best: np.ndarray, cosines: np.ndarray) -> None:
    """Of equals, the earlier text comes first."""
    for row in range(len(block)):
        worst = np.float32(-2)
        cosines[row] = worst
        for column in range(block.shape[1]):
            if block[row, column] > worst:
                at = best.shape[1] - 1
                while at and cosines[row, at - 1] < block[row, column]:
                    best[row, at], cosines[row, at] = best[row, at - 1], cosines[row, at - 1]
                    at -= 1
                best[row, at], cosines[row, at] = column, block[row, column]
                worst = cosines[row, -1]
