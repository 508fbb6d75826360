"""Nearest neighbours.

Tell whether two words are forms of one word, with no sentence to go by and no stored lemmas.
"""

import difflib
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..corpora import pipelines
from ..machine.downloads import wordnet
from ..machine.errors import InputError, MissingDataError, brief, warn, whole_number
from ..vectors.frequency import counts_and_source
from ..vectors.kinds import SparseVectors
from ..vectors.lookup import NGRAMS, dense, embed, guesses, is_known, listed_words, row_products, rows_of, unit
from ..vectors.provenance import COUNTED, provenance
from ..vectors.unseen_words import LookalikeVectors

_REGULAR_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")]
_SHORTEST_STEM = 3


def are_forms(first: str, second: str, pipeline: str) -> bool:
    """Whether they can have the same base form, as mouse and mice or better and best do. Case is ignored."""
    return not _base_forms(first, pipeline).isdisjoint(_base_forms(second, pipeline))


@functools.lru_cache(maxsize=100_000)
def _base_forms(word: str, pipeline: str) -> frozenset[str]:
    """The word itself, and all that it may be an inflection of."""
    word = word.lower()
    bases = _english_bases(word) if pipelines.language(pipeline) == "en" else _lemmas(word, pipeline)
    return frozenset({word, *bases})


def _english_bases(word: str) -> set[str]:
    """By WordNet, which knows the irregular forms. A word that it lacks, such as "selfies", is taken to be regular."""
    word = re.sub("['’]s?$", "", word)
    if bases := {base for part in "nva" for base in wordnet()._morphy(word, part)}:
        return {word, *bases}
    for ending, replacement in _REGULAR_ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem) >= _SHORTEST_STEM:
            bases.add(stem + replacement)
            if stem[-1] == stem[-2] and ending in ("ed", "ing"):  # as in "vlogging"
                bases.add(stem[:-1])
    return {word, *bases}


def _lemmas(word: str, pipeline: str) -> set[str]:
    """By spaCy. It also sees the word with a capital, which is how it knows a German noun."""
    nlp = pipelines.annotator(pipeline)
    if not any("lemmatizer" in name for name in nlp.pipe_names):
        raise MissingDataError(
            f"forms=False needs a lemmatiser, and the spaCy pipeline {pipeline!r} of these vectors has none: name one"
            ' that has in vectors.about["pipeline"].'
        )
    return {doc[0].lemma_.lower() for doc in nlp.pipe([word, word.capitalize()]) if len(doc) == 1 and doc[0].lemma_}


Models = Mapping[str, KeyedVectors]

_CELLS_AT_ONCE = 20_000_000
_MOST_FORMS = 1000  # of one word
_MOST_NOTES = 5


def named_models(models: Models | KeyedVectors) -> Models:
    """One model or several, as a dict by name."""
    named = {"vectors": models} if isinstance(models, KeyedVectors) else models
    if not isinstance(named, Mapping) or not all(isinstance(model, KeyedVectors) for model in named.values()):
        raise InputError(f"Give word vectors, or a dict of them by name, not {brief(models)}.")
    return named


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
        words: One word or several.
        topn: How many neighbours each word gets.
        counts: Add how often each word and each neighbour occurs, if the vectors know.
        reruns: Other runs of the model, from `reruns`. They add `steadiness`: the share of them that also have the
            neighbour among the word's `topn`.
        forms: With False, the word's own forms are left out, such as "mice" for "mouse". They are English forms,
            unless the vectors record another pipeline.
        guess: What to do with a word that the model has not seen. By default a model of n-grams spells it, with a
            warning, and any other leaves it out. True also lets `wiki` read it as a word that looks alike, and False
            leaves it out of all. If any word is guessed, the column `guessed_from` says from what.

    Example:
        >>> table = w2s.neighbours(w2s.load_vectors("wiki"), ["doctor", "mouse"], topn=3, forms=False)
        >>> len(table), "mice" in set(table["neighbour"])
        (6, False)
    """
    models = named_models(models)
    words = listed_words(words)
    reruns = list(reruns)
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
        again = neighbour_rows(runs, list(dict.fromkeys(words)), topn, forms=forms, guess=guess)
        votes = Counter(zip(again["word"], again["neighbour"], strict=True))
        pairs = zip(table["word"], table["neighbour"], strict=True)
        table["steadiness"] = [votes[pair] / len(reruns) for pair in pairs]
    return table


def _counts(models: Models, table: pd.DataFrame, column: str) -> pd.Series:
    """How often each word of a column occurs in its row's model. An estimated count is left blank."""
    result = pd.Series(pd.NA, table.index, "Int64")
    for name, words in table.groupby("model")[column]:
        counts, source = counts_and_source(models[name])
        if source == COUNTED:
            rows = rows_of(models[name], words.tolist())
            result.loc[words.index] = np.where(rows >= 0, counts[rows], 0)
    return result


def _may_guess(vectors: KeyedVectors, guess: bool | None) -> bool:
    """N-grams are a part of the model that was trained. A lookalike is another word, so it has to be asked for."""
    return not isinstance(vectors, LookalikeVectors) if guess is None else guess


def neighbour_rows(
    models: Models, words: list[str], topn: int, *, forms: bool = True, guess: bool | None = None
) -> pd.DataFrame:
    """The table of `neighbours`, with no warnings."""
    topn = whole_number("topn", topn)
    rows = []
    for name, vectors in models.items():
        guessed = guesses(vectors, words) if _may_guess(vectors, guess) else {}
        for at, best, cosines in nearest(vectors, words, topn, forms=forms, guess=guess):
            for rank, (row, cosine) in enumerate(zip(best, cosines, strict=True), 1):
                rows.append((at, words[at], name, rank, vectors.index_to_key[row], cosine, guessed.get(words[at], "")))
    table = pd.DataFrame(rows, columns=["order", "word", "model", "rank", "neighbour", "cosine", "guessed_from"])
    if (table["guessed_from"] == "").all():
        del table["guessed_from"]
    return table.sort_values("order", kind="stable").drop(columns="order").reset_index(drop=True)


def nearest(
    vectors: KeyedVectors, words: list[str], topn: int, *, forms: bool = True, guess: bool | None = None
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each word that has a vector: its place in `words`, and the rows and cosines of its neighbours."""
    lengths = np.sqrt(row_products(vectors.vectors, vectors.vectors)).astype(np.float32)
    step = max(1, _CELLS_AT_ONCE // len(vectors))
    for start in range(0, len(words), step):
        batch = words[start : start + step]
        queries = unit(embed(vectors, batch, guess=_may_guess(vectors, guess)))
        own_rows = rows_of(vectors, batch)
        table = dense(queries @ vectors.vectors.T)
        for at in np.flatnonzero(is_known(queries)).tolist():
            cosines = np.divide(table[at], lengths, out=np.full(len(lengths), -np.inf, np.float32), where=lengths > 0)
            if own_rows[at] >= 0:
                cosines[own_rows[at]] = -np.inf
            best = highest(cosines, topn) if forms else _highest_other_words(vectors, batch[at], cosines, topn)
            yield start + at, best, cosines[best]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, best first, less any that is minus infinity."""
    best = np.sort(np.argpartition(-scores, min(count, len(scores) - 1))[:count])
    best = best[np.argsort(-scores[best], kind="stable")]
    return best[scores[best] > -np.inf]


def _highest_other_words(vectors: KeyedVectors, word: str, cosines: np.ndarray, count: int) -> np.ndarray:
    """As `highest`, less the forms of `word`."""
    pipeline = provenance(vectors).pipeline
    candidates = highest(cosines, count + _MOST_FORMS)
    others = (row for row in candidates if not are_forms(word, str(vectors.index_to_key[row]), pipeline))
    return np.fromiter(islice(others, count), np.int64)


def side_by_side(
    models: Models | KeyedVectors,
    words: Iterable[str],
    topn: int = 5,
    *,
    forms: bool = True,
    guess: bool | None = None,
) -> pd.DataFrame:
    """Neighbours as the thesis prints them: a row for each word and a column for each model.

    Args:
        models: Word vectors, or a dict of them by name.
        words: One word or several.
        topn: How many neighbours each cell lists.
        forms: With False, the word's own forms are left out.
        guess: As in `neighbours`. The cell of a guessed word says so.

    Example:
        >>> w2s.tables.side_by_side({"wiki": w2s.load_vectors("wiki")}, ["river", "covid"]).loc["covid", "wiki"]
        '(unknown word)'
    """
    models = named_models(models)
    words = list(dict.fromkeys(listed_words(words)))
    rows = neighbour_rows(models, words, topn, forms=forms, guess=guess)
    cells: dict[Any, dict[Any, str]] = {name: dict.fromkeys(words, "(unknown word)") for name in models}
    for (name, word), found in rows.groupby(["model", "word"], sort=False):
        cells[name][word] = ", ".join(found["neighbour"])
        if source := found.iloc[0].get("guessed_from"):
            mark = "spelled" if source == NGRAMS else f"read as {source}"
            cells[name][word] = f"({mark}) {cells[name][word]}"
    return pd.DataFrame(cells, pd.Index(words, name="word"), dtype=object)


def unknown_words(models: Models, words: list[str], spelled_will_do: bool | None = True) -> list[str]:
    """A sentence for each of the first few words that some model lacks. `spelled_will_do` is `neighbours`' `guess`."""
    known = {
        name: is_known(embed(vectors, words, guess=_may_guess(vectors, spelled_will_do)))
        for name, vectors in models.items()
    }
    unknown = [at for at in range(len(words)) if not all(found[at] for found in known.values())]
    notes = []
    for at in unknown[:_MOST_NOTES]:
        lacking = {name: models[name] for name in models if not known[name][at]}
        advice = _advice(lacking, words[at], all_lack_it=len(lacking) == len(models))
        notes.append(f"“{words[at]}” is not in the vocabulary of {', '.join(map(str, lacking))}.{advice}")
    if rest := [words[at] for at in unknown[_MOST_NOTES:]]:
        notes.append(f"Nor are {len(rest):,} more: {brief(rest)}.")
    return notes


def _advice(lacking: Models, word: str, all_lack_it: bool) -> str:
    if len(parts := word.split()) > 1:
        return f" It is {len(parts)} words: ask about one at a time, or load the corpus with phrases=True."
    for vectors in lacking.values():
        if guessed := guesses(vectors, [word]):
            return f" Its vector would only be a guess from {guessed[word]}, so it is left out."
    if all_lack_it and (near := _near_spellings(lacking, word)):
        return f" Near spellings: {', '.join(near)}."
    return ""


def _near_spellings(models: Models, word: str) -> list[str]:
    known = dict.fromkeys(name for vectors in models.values() for name in vectors.index_to_key[:100_000])
    word = word.lower()[:100]
    swaps = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
    near = [swap for swap in swaps if swap in known] + difflib.get_close_matches(word, known, 5, 0.75)
    return list(dict.fromkeys(near))[:5]


def shared_contexts(counts: SparseVectors, first: str, second: str, topn: int = 4) -> list[str]:
    """The contexts that add most to the cosine of two words.

    Args:
        counts: Vectors from `method="count"` with `reduction=None`.
        first: A word.
        second: Another word.
        topn: The most contexts to list.

    Example:
        >>> counts = w2s.train(["cats purr", "lions purr"], w2s.Window(1), "count", reduction=None, min_count=1)
        >>> w2s.tables.shared_contexts(counts, "cats", "lions")
        ['purr']
    """
    if not isinstance(counts, SparseVectors):
        raise InputError("Shared contexts need vectors from method='count' with reduction=None.")
    products = dense(embed(counts, listed_words([first, second]))).prod(axis=0)
    best = np.argsort(-products)[: whole_number("topn", topn)]
    return [counts.contexts[column] for column in best if products[column] > 0]
