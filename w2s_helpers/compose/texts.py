"""Many short texts as one array, which is what makes composition quick."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.splitting import split
from ..corpora.tokens import LONGEST_TOKEN, is_word, pieces, tokens_of
from ..errors import InputError
from ..user_code import brief
from .known_phrases import Phrases

Sentences = Corpus | Iterable[str] | Iterable[Sequence[str]]


def as_list(texts: Any) -> list[Any]:
    """The items of anything that holds texts, or a message where Python would give keys, headings or letters."""
    if isinstance(texts, pd.DataFrame | np.ndarray) and texts.ndim == 2 and texts.shape[1] == 1:
        return np.asarray(texts, object)[:, 0].tolist()
    if isinstance(texts, pd.DataFrame):
        raise InputError(f"Give one column of texts, not a DataFrame with the columns {brief(texts.columns.tolist())}.")
    if isinstance(texts, Mapping):
        raise InputError(f"Give a list of texts, not a {type(texts).__name__}: choose its .values() or its .keys().")
    if isinstance(texts, str | bytes) or not np.iterable(texts):
        raise InputError(f"Give a list of texts, not one {type(texts).__name__}.")
    return list(texts)


def listed(texts: Sentences) -> list[str | Sequence[str]]:
    """Each item is a text, or a list of words."""
    if isinstance(texts, Corpus):
        return list(texts.sentences())
    found = as_list(texts)
    for number, text in enumerate(found, 1):
        if not isinstance(text, str | list | tuple | np.ndarray):
            message = f"Sentence {number} is {brief(text)}, which is neither text nor a list of words"
            if pd.isna(text) is True:
                message += ": drop the missing ones, or fill them with ''"
            raise InputError(f"{message}.")
    return found


class Texts:
    """Text `i` is made of the words `types[ids[bounds[i] : bounds[i + 1]]]`. Punctuation is left out.

    Any of the `phrases` becomes one word.
    """

    def __init__(self, texts: Sentences, pipeline: str, phrases: Phrases | None = None) -> None:
        given = listed(texts)
        if all(isinstance(text, str) for text in given):
            self.types, self._token_ids, self._token_bounds = _split_texts(given, pipeline)
        else:
            lists = [tokens_of(text, pipeline) if isinstance(text, str) else text for text in given]
            self.types, self._token_ids, self._token_bounds = _numbered(lists)
        self.is_word = np.fromiter(map(is_word, self.types), bool, len(self.types))[self._token_ids]  # for each token
        self.kept = self.is_word.copy()  # whether it has a place in `ids`
        self.ids = self._token_ids[self.kept]
        self.bounds = np.searchsorted(np.flatnonzero(self.kept), self._token_bounds)
        if phrases:
            self._join(phrases)

    def _join(self, phrases: Phrases) -> None:
        """A phrase takes the place of its first word. It may span a hyphen, but no other mark."""
        is_hyphen = np.array([token == "-" for token in self.types], bool)[self._token_ids]
        breaks = np.cumsum(~self.is_word & ~is_hyphen)[self.kept] + self.owners()
        found = list(phrases.found_in(self.types, self.ids, breaks))
        if not found:
            return
        numbers = {word: number for number, word in enumerate(self.types)}
        is_absorbed = np.zeros(len(self.ids), bool)
        for start, end, phrase in found:
            self.ids[start] = numbers.setdefault(phrase, len(numbers))
            is_absorbed[start + 1 : end] = True
        self.types = list(numbers)
        self.leave_out(is_absorbed)

    @functools.cached_property
    def tokens(self) -> list[list[str]]:
        """With their punctuation, and with phrases still in their parts."""
        spelled = np.array(self.types, object)[self._token_ids].tolist()
        return [spelled[start:end] for start, end in pairwise(self._token_bounds.tolist())]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def leave_out(self, unwanted: np.ndarray) -> None:
        """Drop the words at which `unwanted` is true."""
        self.kept[np.flatnonzero(self.kept)[unwanted]] = False
        self.ids = self.ids[~unwanted]
        self.bounds = np.append(0, np.cumsum(~unwanted))[self.bounds]

    def owners(self) -> np.ndarray:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))


def _split_texts(texts: list[Any], pipeline: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct tokens, the number of each token among those, and where each text begins."""
    cut: list[str] = []
    ends = [0]
    for text in texts:
        needs_nothing = text.isascii() and text.isprintable() and "  " not in f" {text} "
        if needs_nothing and len(text) <= LONGEST_TOKEN:  # which is most texts, and much quicker to tell
            cut.append(text)
        else:
            cut.extend(pieces(text))
        ends.append(len(cut))
    found = split(cut, pipeline)
    return found.types, found.ids, found.bounds[ends]


def _numbered(lists: list[Sequence[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The same for texts that come as lists of tokens."""
    numbers: dict[str, int] = {}
    ids = []
    for place, tokens in enumerate(lists, 1):
        for token in tokens:
            if not isinstance(token, str):
                raise InputError(f"A list of words may hold only strings, and sentence {place} has {brief(token)}.")
            if not token.isascii():
                token = token.encode(errors="replace").decode()  # half an emoji becomes a question mark
            ids.append(numbers.setdefault(token, len(numbers)))
    return list(map(str, numbers)), np.array(ids, np.int64), np.cumsum([0, *map(len, lists)])
