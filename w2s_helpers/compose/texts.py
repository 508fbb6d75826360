"""Many short texts as one array, which is what makes composition quick."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.tokens import is_word, tokens_of
from ..errors import InputError

Sentences = Corpus | Iterable[str] | Iterable[Sequence[str]]


def token_lists(texts: Sentences, pipeline: str) -> list[Sequence[str]]:
    if isinstance(texts, Corpus):
        return list(texts.sentences())
    if isinstance(texts, str | pd.DataFrame):
        raise InputError(f"Give a list of sentences, not one {type(texts).__name__}.")
    lists = [tokens_of(text, pipeline) if isinstance(text, str) else text for text in texts]
    for number, tokens in enumerate(lists, 1):
        if not isinstance(tokens, list | tuple | np.ndarray):
            raise InputError(f"Sentence {number} is {tokens!r}, which is neither text nor a list of words.")
    return lists


class Texts:
    """Text `i` is made of the words `types[ids[bounds[i] : bounds[i + 1]]]`. Punctuation is left out."""

    def __init__(self, texts: Sentences, pipeline: str) -> None:
        self.tokens = token_lists(texts, pipeline)
        lengths = np.fromiter(map(len, self.tokens), np.int64, len(self.tokens))
        ids, types = pd.factorize(np.fromiter(chain.from_iterable(self.tokens), object, lengths.sum()))
        self.types: list[str] = types.tolist()
        self.kept = np.array(list(map(is_word, self.types)), bool)[ids]  # for each token
        self.ids = ids[self.kept]
        self.bounds = np.concatenate([[0], np.cumsum(self.kept)])[np.concatenate([[0], np.cumsum(lengths)])]

    def __len__(self) -> int:
        return len(self.tokens)

    def owners(self) -> np.ndarray:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))
