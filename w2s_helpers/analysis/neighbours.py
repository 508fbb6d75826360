"""Nearest neighbours."""

import difflib
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..corpora import pipelines
from ..machine.downloads import wordnet
from ..machine.errors import InputError, MissingDataError, brief, warn, whole_number
from ..vectors.kinds import SparseVectors
from ..vectors.lookup import NGRAMS, dense, embed, guesses, is_known, listed_words, row_products, rows_of, unit
from ..vectors.provenance import COUNTED, counts_and_source, provenance
from ..vectors.unseen_words import LookalikeVectors

Models = Mapping[str, KeyedVectors]

_CELLS_AT_ONCE = 20_000_000
_MOST_NOTES = 5
_REGULAR_ENDINGS = {r"s$": "", r"(es|ed|ing)$": "", r"ies$": "y", r"(ed|ing)$": "e", r"(.)\1(ed|ing)$": r"\1"}


def neighbours(
    models: Models | KeyedVectors,
    words: Iterable[str],
    topn: int = 5,
    *,
    counts: bool = False,
    reruns: Sequence[KeyedVectors] = (),
    forms: bool = True,
    guess: bool | None = None,
) -> pd.DataFrame:
    """Rows of (word, model, rank, neighbour, cosine). A word with no vector gets a warning in place of rows.

    Args:
        models: Word vectors, or a dict of them by name.
        counts: Add how often each word and each neighbour occurs, if the vectors know.
        reruns: Other runs of the model. They add `steadiness`: the share of them that also have the neighbour.
        forms: With False, the word's own forms are left out, such as "mice" for "mouse".
        guess: By default a model of n-grams spells an unseen word, and any other leaves it out. True also lets `wiki`
            read it as a word that looks alike, and False leaves it out of all. `guessed_from` marks a guess.
    """
    models, words, reruns = named_models(models), listed_words(words), list(reruns)
    if not all(isinstance(model, KeyedVectors) for model in reruns):
        raise InputError(f"reruns is a list of word vectors, as w2s.reruns gives, not {brief(reruns)}.")
    table = neighbour_rows(models, words, topn, forms=forms, guess=guess)
    warn(*unknown_words(models, words, spelled_will_do=guess))
    if guess is None and "guessed_from" in table:
        spelled = table.loc[table["guessed_from"] != "", "word"].unique().tolist()
        warn(
            f"Words that were never seen ({len(spelled):,}) are spelled from their n-grams: {brief(spelled)}."
            " guess=False leaves them out."
        )
    if counts:
        table["word count"] = _counts(models, table, "word")
        table["count"] = _counts(models, table, "neighbour")
    if reruns:
        runs = {str(number): model for number, model in enumerate(reruns)}
        again = neighbour_rows(runs, list(set(words)), topn, forms=forms, guess=guess)
        votes = Counter(zip(again["word"], again["neighbour"], strict=True))
        table["steadiness"] = [
            votes[pair] / len(reruns) for pair in zip(table["word"], table["neighbour"], strict=True)
        ]
    return table


def side_by_side(
    models: Models | KeyedVectors, words: Iterable[str], topn: int = 5, *, forms: bool = True, guess: bool | None = None
) -> pd.DataFrame:
    """`neighbours` as the thesis prints them: a row for each word and a column for each model."""
    models, words = named_models(models), list(dict.fromkeys(listed_words(words)))
    cells = {name: dict.fromkeys(words, "(unknown word)") for name in models}
    for (name, word), found in neighbour_rows(models, words, topn, forms=forms, guess=guess).groupby(["model", "word"]):
        source = found.iloc[0].get("guessed_from")
        mark = "(spelled) " if source == NGRAMS else f"(read as {source}) " if source else ""
        cells[name][word] = mark + ", ".join(found["neighbour"])
    return pd.DataFrame(cells, pd.Index(words, name="word"), dtype=object)


def shared_contexts(counts: SparseVectors, first: str, second: str, topn: int = 4) -> list[str]:
    """The contexts that add most to the cosine of two words, in vectors from `method="count", reduction=None`."""
    if not isinstance(counts, SparseVectors):
        raise InputError("Shared contexts need vectors from method='count' with reduction=None.")
    products = dense(embed(counts, listed_words([first, second]))).prod(axis=0)
    best = np.argsort(-products)[: whole_number("topn", topn)]
    return [counts.contexts[column] for column in best if products[column] > 0]


def named_models(models: Models | KeyedVectors) -> Models:
    """One model or several, as a dict by name."""
    named = models if isinstance(models, Mapping) else {"vectors": models}
    if wrong := [model for model in named.values() if not isinstance(model, KeyedVectors)]:
        raise InputError(f"Give word vectors, as load_vectors does, not {brief(wrong[0])}.")
    return named


def neighbour_rows(
    models: Models, words: list[str], topn: int, *, forms: bool = True, guess: bool | None = None
) -> pd.DataFrame:
    """The table of `neighbours`, with no warnings."""
    topn = whole_number("topn", topn)
    rows = []
    for name, vectors in models.items():
        guessed = guesses(vectors, words)
        keys, pipeline = vectors.index_to_key, provenance(vectors).pipeline
        for at, cosines in _cosines(vectors, words, _may_guess(vectors, guess)):
            word = words[at]
            candidates = highest(cosines, topn if forms else topn + 1000)
            best = (row for row in candidates if forms or not are_forms(word, str(keys[row]), pipeline))
            for rank, row in enumerate(islice(best, topn), 1):
                rows.append((at, word, name, rank, keys[row], cosines[row], guessed.get(word, "")))
    rows.sort(key=lambda row: row[0])
    table = pd.DataFrame(
        [row[1:] for row in rows], columns=["word", "model", "rank", "neighbour", "cosine", "guessed_from"]
    )
    return table if table["guessed_from"].any() else table.drop(columns="guessed_from")


def _cosines(vectors: KeyedVectors, words: list[str], guess: bool) -> Iterator[tuple[int, np.ndarray]]:
    """For each word that has a vector: its place in `words`, and its cosine with every other word."""
    lengths = np.sqrt(row_products(vectors.vectors, vectors.vectors)).astype(np.float32)
    own_rows = rows_of(vectors, words)
    step = max(1, _CELLS_AT_ONCE // len(vectors))
    for start in range(0, len(words), step):
        queries = unit(embed(vectors, words[start : start + step], guess=guess))
        products = dense(queries @ vectors.vectors.T)
        for at in np.flatnonzero(is_known(queries)).tolist():
            cosines = np.divide(products[at], lengths, out=np.full_like(lengths, -np.inf), where=lengths > 0)
            if own_rows[start + at] >= 0:
                cosines[own_rows[start + at]] = -np.inf
            yield start + at, cosines


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, best first, less any that is minus infinity."""
    best = np.sort(np.argpartition(-scores, min(count, len(scores) - 1))[:count])
    best = best[np.argsort(-scores[best], kind="stable")]
    return best[scores[best] > -np.inf]


def _may_guess(vectors: KeyedVectors, guess: bool | None) -> bool:
    """N-grams are a part of the model that was trained. A lookalike is another word, so it has to be asked for."""
    return not isinstance(vectors, LookalikeVectors) if guess is None else guess


def _counts(models: Models, table: pd.DataFrame, column: str) -> pd.Series:
    """How often each word of a column occurs in its row's model. An estimated count is left blank."""
    result = pd.Series(pd.NA, table.index, "Int64")
    for name, words in table.groupby("model")[column]:
        counts, source = counts_and_source(models[name])
        if source == COUNTED:
            rows = rows_of(models[name], words.tolist())
            result.loc[words.index] = np.where(rows >= 0, counts[rows], 0)
    return result


def unknown_words(models: Models, words: list[str], spelled_will_do: bool | None = True) -> list[str]:
    """A sentence for each of the first few words that some model lacks. `spelled_will_do` is `neighbours`' `guess`."""
    lacking: dict[str, list[str]] = {}
    for name, vectors in models.items():
        for at in np.flatnonzero(~is_known(embed(vectors, words, guess=_may_guess(vectors, spelled_will_do)))):
            lacking.setdefault(words[at], []).append(name)
    notes = [
        f"“{word}” is not in the vocabulary of {', '.join(map(str, names))}.{_advice(models[names[0]], word)}"
        for word, names in islice(lacking.items(), _MOST_NOTES)
    ]
    if rest := list(lacking)[_MOST_NOTES:]:
        notes.append(f"Nor are {len(rest):,} more: {brief(rest)}.")
    return notes


def _advice(vectors: KeyedVectors, word: str) -> str:
    if len(parts := word.split()) > 1:
        return f" It is {len(parts)} words: ask about one at a time, or load the corpus with phrases=True."
    if guessed := guesses(vectors, [word]):
        return f" Its vector would only be a guess from {guessed[word]}, so it is left out."
    word = word.lower()[:100]
    near = difflib.get_close_matches(word, vectors.index_to_key[:100_000], 20, 0.75)
    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    near.sort(key=lambda other: other not in swaps)  # two swapped letters are the likeliest typo
    return f" Near spellings: {', '.join(near[:5])}." if near else ""


def are_forms(first: str, second: str, pipeline: str) -> bool:
    """Whether they can have the same base form, as mouse and mice or better and best do. Case is ignored."""
    return not _base_forms(first.lower(), pipeline).isdisjoint(_base_forms(second.lower(), pipeline))


@functools.lru_cache(maxsize=100_000)
def _base_forms(word: str, pipeline: str) -> set[str]:
    """The word itself, and all that it may be an inflection of."""
    if pipelines.language(pipeline) == "en":
        word = re.sub("['’]s?$", "", word)
        # WordNet knows the irregular forms. A word that it lacks, such as "selfies", is taken to be regular.
        known = {base for part in "nva" for base in wordnet()._morphy(word, part)}
        regular = (re.sub(f"(?<=..){ending}", base, word) for ending, base in _REGULAR_ENDINGS.items())
        return {word, *(known or regular)}
    nlp = pipelines.annotator(pipeline)
    if not any("lemmatizer" in name for name in nlp.pipe_names):
        raise MissingDataError(
            f"forms=False needs a lemmatiser, and the spaCy pipeline {pipeline!r} of these vectors has none: name one"
            ' that has in vectors.about["pipeline"].'
        )
    docs = nlp.pipe([word, word.capitalize()])  # a capital is how it knows a German noun
    return {word, *(doc[0].lemma_.lower() for doc in docs if len(doc) == 1 and doc[0].lemma_)}
