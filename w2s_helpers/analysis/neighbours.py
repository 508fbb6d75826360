"""Nearest neighbours."""

import difflib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..errors import InputError, warn
from ..user_code import brief
from ..vectors.lookup import dense, embed, is_known, row_products, rows_of, unit
from ..vectors.sparse_kind import SparseVectors

Models = Mapping[str, KeyedVectors]

_CELLS_AT_ONCE = 20_000_000


def named_models(models: Models | KeyedVectors) -> Models:
    return {"vectors": models} if isinstance(models, KeyedVectors) else models


def neighbours(models: Models | KeyedVectors, words: Sequence[str], topn: int = 5) -> pd.DataFrame:
    """Rows of (word, model, rank, neighbour, cosine). A word with no vector gets a warning in place of rows."""
    models, words = named_models(models), [words] if isinstance(words, str) else list(words)
    warn(*unknown_words(models, words))
    return neighbour_rows(models, words, topn)


def neighbour_rows(models: Models, words: list[str], topn: int) -> pd.DataFrame:
    rows = [
        (at, words[at], name, rank, vectors.index_to_key[row], cosine)
        for name, vectors in models.items()
        for at, best, cosines in nearest(vectors, words, topn)
        for rank, (row, cosine) in enumerate(zip(best, cosines, strict=True), 1)
    ]
    table = pd.DataFrame(rows, columns=["order", "word", "model", "rank", "neighbour", "cosine"])
    return table.sort_values("order", kind="stable").drop(columns="order").reset_index(drop=True)


def nearest(vectors: KeyedVectors, words: list[str], topn: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each word that has a vector: its place in `words`, and the rows and cosines of its neighbours."""
    lengths = np.sqrt(row_products(vectors.vectors, vectors.vectors)).astype(np.float32)
    step = max(1, _CELLS_AT_ONCE // len(vectors))
    for start in range(0, len(words), step):
        queries, own = unit(embed(vectors, words[start : start + step])), rows_of(vectors, words[start : start + step])
        table = dense(queries @ vectors.vectors.T)
        for at in np.flatnonzero(is_known(queries)).tolist():
            cosines = np.divide(table[at], lengths, out=np.full(len(lengths), -np.inf, np.float32), where=lengths > 0)
            cosines[own[at : at + 1][own[at : at + 1] >= 0]] = -np.inf
            best = highest(cosines, topn)
            yield start + at, best, cosines[best]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, best first, less any that is minus infinity."""
    best = np.sort(np.argpartition(-scores, min(count, len(scores) - 1))[:count])
    best = best[np.argsort(-scores[best], kind="stable")]
    return best[scores[best] > -np.inf]


def side_by_side(models: Models | KeyedVectors, words: Sequence[str], topn: int = 5) -> pd.DataFrame:
    """Neighbours as the thesis prints them: a row for each word and a column for each model."""
    models, words = named_models(models), [words] if isinstance(words, str) else list(dict.fromkeys(words))
    lists = neighbour_rows(models, words, topn).groupby(["word", "model"])["neighbour"].agg(", ".join).unstack()
    return (
        lists.reindex(index=words, columns=list(models))
        .astype(object)
        .fillna("(unknown word)")
        .rename_axis(columns=None)
    )


def unknown_words(models: Models, words: list[str], spelled_will_do: bool = True) -> list[str]:
    """A sentence for each of the first few words that some model lacks."""
    known = {
        name: is_known(embed(vectors, words)) if spelled_will_do else rows_of(vectors, words) >= 0
        for name, vectors in models.items()
    }
    unknown, notes = [at for at in range(len(words)) if not all(found[at] for found in known.values())], []
    for at in unknown[:5]:
        lacking = {name: models[name] for name in models if not known[name][at]}
        near = ", ".join(_near_spellings(lacking, words[at]))
        notes.append(
            f"“{words[at]}” is not in the vocabulary of {', '.join(map(str, lacking))}."
            + f" Near spellings: {near}." * bool(near)
        )
    return notes + [f"Nor are {len(unknown) - 5:,} more: {brief([words[at] for at in unknown[5:]])}."] * (
        len(unknown) > 5
    )


def _near_spellings(models: Models, word: str) -> list[str]:
    known = dict.fromkeys(name for vectors in models.values() for name in vectors.index_to_key[:100_000])
    word = word.lower()[:100]
    swaps = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
    return list(dict.fromkeys([*filter(known.__contains__, swaps), *difflib.get_close_matches(word, known, 5, 0.75)]))[
        :5
    ]


def shared_contexts(counts: SparseVectors, first: str, second: str, topn: int = 4) -> list[str]:
    """The contexts that add most to the cosine of two words, from counts with no reduction."""
    if not isinstance(counts, SparseVectors):
        raise InputError("Shared contexts need vectors from method='count' with reduction=None.")
    products = dense(embed(counts, [first, second])).prod(axis=0)
    return [counts.contexts[column] for column in np.argsort(-products)[:topn] if products[column] > 0]
