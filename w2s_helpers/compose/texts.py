"""Many short texts as one array, which is what makes composition quick."""

import functools
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.splitting import split
from ..corpora.tokens import is_word, pieces, tokens_of
from ..errors import InputError
from ..user_code import brief

Sentences = Corpus | Iterable[str] | Iterable[Sequence[str]]


def listed(texts: Sentences) -> list[str | Sequence[str]]:
    if isinstance(texts, Corpus):
        return list(texts.sentences())
    if isinstance(texts, str | pd.DataFrame) or not isinstance(texts, Iterable):
        raise InputError(f"Give a list of sentences, not one {type(texts).__name__}.")
    found = list(texts)
    for number, text in enumerate(found, 1):
        if not isinstance(text, str | list | tuple | np.ndarray):
            advice = ": drop the missing ones, or fill them with ''" * (text is None or pd.isna(text) is True)
            raise InputError(f"Sentence {number} is {brief(text)}, which is neither text nor a list of words{advice}.")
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
