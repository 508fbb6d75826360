"""Nearest neighbours."""

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..errors import InputError, warn
from ..user_code import brief
from ..vectors.frequency import counts_and_source
from ..vectors.lookup import dense, embed, guesses, is_known, row_products, rows_of, unit
from ..vectors.sparse_kind import SparseVectors

Models = Mapping[str, KeyedVectors]

_CELLS_AT_ONCE = 20_000_000


def named_models(models: Models | KeyedVectors) -> Models:
    return {"vectors": models} if isinstance(models, KeyedVectors) else models


def neighbours(
    models: Models | KeyedVectors,
    words: Sequence[str],
    topn: int = 5,
    *,
    counts: bool = False,
    reruns: Sequence[KeyedVectors] = (),
) -> pd.DataFrame:
    """Rows of (word, model, rank, neighbour, cosine). A word with no vector gets a warning in place of rows.

    `counts` adds how often each word and neighbour occurs. `reruns` of the model add `steadiness`: the share of
    them that also have the neighbour among the word's `topn`.
    """
    models, words = named_models(models), [words] if isinstance(words, str) else list(words)
    warn(*unknown_words(models, words))
    table = neighbour_rows(models, words, topn)
    for column, heading in (("word", "word count"), ("neighbour", "count")) if counts else ():
        table[heading] = pd.Series(0, table.index, "Int64")
        for name, found in table.groupby("model")[column]:
            (known, source), rows = counts_and_source(models[name]), rows_of(models[name], found.tolist())
            table.loc[found.index, heading] = np.where(rows >= 0, known[rows], 0) if source == "counted" else pd.NA
    if len(reruns):
        again = neighbour_rows(dict(enumerate(reruns)), list(dict.fromkeys(words)), topn)  # type: ignore[arg-type]
        votes = Counter(zip(again["word"], again["neighbour"], strict=True))
        table["steadiness"] = [
            votes[pair] / len(reruns) for pair in zip(table["word"], table["neighbour"], strict=True)
        ]
    return table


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
        made_from = [source for vectors in lacking.values() for source in guesses(vectors, [words[at]]).values()]
        if made_from:
            advice = f" Its vector would only be a guess from {made_from[0]}, so it is left out."
        elif len(parts := words[at].split()) > 1:
            advice = f" It is {len(parts)} words: ask about one at a time, or load the corpus with phrases=True."
        elif len(lacking) == len(models) and (near := _near_spellings(lacking, words[at])):
            advice = f" Near spellings: {', '.join(near)}."
        else:
            advice = ""
        notes.append(f"“{words[at]}” is not in the vocabulary of {', '.join(map(str, lacking))}.{advice}")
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
