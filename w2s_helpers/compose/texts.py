"""Many short texts as one array, which is what makes composition quick."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.splitting import split
from ..corpora.tokens import is_word, pieces, tokens_of
from ..errors import InputError
from ..user_code import brief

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
    """Text `i` is made of the words `types[ids[bounds[i] : bounds[i + 1]]]`. Punctuation is left out."""

    def __init__(self, texts: Sentences, pipeline: str) -> None:
        given = listed(texts)
        if all(isinstance(text, str) for text in given):
            cut = [list(pieces(str(text))) for text in given]
            self.types, self._ids, _, bounds = split(list(chain.from_iterable(cut)), pipeline)
            self._bounds = bounds[np.cumsum([0, *map(len, cut)])]
        else:
            lists = [tokens_of(text, pipeline) if isinstance(text, str) else text for text in given]
            self._bounds = np.cumsum([0, *map(len, lists)])
            self._ids, types = pd.factorize(np.fromiter(chain.from_iterable(lists), object, self._bounds[-1]))
            self.types = types.tolist()
            if (self._ids < 0).any() or not all(isinstance(name, str) for name in self.types):
                raise InputError("A list of words may hold only strings.")
        self.kept = np.array(list(map(is_word, self.types)), bool)[self._ids]  # for each token
        self.ids = self._ids[self.kept]
        self.bounds = np.concatenate([[0], np.cumsum(self.kept)])[self._bounds]

    @functools.cached_property
    def tokens(self) -> list[list[str]]:
        """With their punctuation."""
        spelled = np.array(self.types, object)[self._ids].tolist()
        return [spelled[start:end] for start, end in pairwise(self._bounds.tolist())]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def leave_out(self, unwanted: np.ndarray) -> None:
        """Drop the words at which `unwanted` is true."""
        self.kept[np.flatnonzero(self.kept)[unwanted]] = False
        self.ids, self.bounds = self.ids[~unwanted], np.append(0, np.cumsum(~unwanted))[self.bounds]

    def owners(self) -> np.ndarray:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))
