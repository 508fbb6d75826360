"""A corpus: a list of shards, and one numbering of all their types."""

import copy
import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import cache
from ..display import facts_html
from ..errors import InputError, warn, whole_number
from .language import is_english
from .lemmas import lemmas_of
from .parsing import brings_parse, parse_shards
from .pipelines import language
from .shard import Shard
from .tokens import lower_for


@dataclass(frozen=True, repr=False)
class Corpus:
    """Tokenised text on disk, with case and punctuation kept. `load_corpus` makes one."""

    name: str
    words: int  # tokens that hold a letter or a digit
    _folder: Path
    _shards: tuple[Shard, ...]
    _origin: str  # the input's fingerprint, whichever revision of its reader made the shards
    _by_genre: bool

    def sample(self, words: int, seed: int = 0) -> "Corpus":
        """About `words` words, in whole sentences. With one `seed`, each sample contains every smaller one."""
        words, seed = sample_size_and_seed(words, seed)
        if words >= self.words:
            return self
        shuffled = sorted(self._shards, key=lambda shard: cache.digest(seed, shard.key))
        # Whole shards spare parsing the rest. Where they differ in genre, each gives the same share instead.
        shards, total = (_shares if self._by_genre else _whole_shards)(shuffled, words)
        return replace(self, words=total, _shards=tuple(shards))

    def sentences(self, lowercase: bool = False) -> Iterator[list[str]]:
        """The words of each sentence, without punctuation."""
        for shard in self._shards:
            yield from shard.sentences(shard.types(lowercase))

    def counts(self, lowercase: bool = False) -> pd.Series:
        """How often each word occurs, commonest first."""
        spellings = self._spellings(lowercase)
        counts = self._counts(spellings)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return pd.Series(counts[order], pd.Index(spellings.names[order], name="word"), name="count")

    def parse(self) -> "Corpus":
        """Parse what is not yet parsed, on all cores. Contexts that need a parse call this themselves."""
        if self._has_wrong_parser:
            warn(f"{self.name} does not seem to be English, but is parsed as English: set pipeline for its language.")
        parse_shards(self._shards)
        return self

    @property
    def _has_wrong_parser(self) -> bool:
        return language(self._pipeline) == "en" and not brings_parse(self._shards[0]) and not is_english(self._shards)

    @property
    def _pipeline(self) -> str:
        return self._shards[0].pipeline

    @property
    def _fingerprint(self) -> str:
        return cache.digest(self._origin, [(shard.key, shard.length) for shard in self._shards])

    def _spellings(self, lowercase: bool, lemmas: bool = False) -> "Spellings":
        lower = lower_for(self._pipeline)
        written = _spellings(self._folder, lower if lowercase else None)
        if not lemmas:
            return written
        bases = lemmas_of(self)

        def base_form(word: str) -> str:
            lemma = bases.get(lower(word), word)
            return lemma[0].upper() + lemma[1:] if word[0].isupper() else lemma

        return written.respelled(base_form)

    def _counts(self, spellings: "Spellings") -> np.ndarray:
        counts = np.zeros(len(spellings.names), np.int64)
        for shard in self._shards:
            numbers = spellings.of(shard)
            np.add.at(counts, numbers, np.bincount(shard.tokens()[shard.is_word()], minlength=len(numbers)))
        return counts

    def __repr__(self) -> str:
        return f"Corpus({self.name!r}, {self.words:,} words)"

    def _repr_html_(self) -> str:
        counts = self.counts()
        facts = {
            "words": f"{self.words:,}",
            "different words": f"{len(counts):,}",
            "sentences": f"{sum(len(shard.bounds()) - 1 for shard in self._shards):,}",
            "commonest": ", ".join(counts.index[:8]),
            "begins": " / ".join(" ".join(words) for words in islice(self.sentences(), 2))[:160],
        }
        return facts_html(pd.Series(facts, name=self.name))


def sample_size_and_seed(words: Any, seed: Any) -> tuple[int, int]:
    """Both as plain ints. A size may be written as 1e6."""
    if isinstance(words, float | np.floating) and np.isfinite(words):
        words = math.ceil(words)
    if not isinstance(seed, Integral):
        raise InputError(f"seed is a whole number, not {seed!r}.")
    return whole_number("words", words), int(seed)


def _words_so_far(shard: Shard) -> np.ndarray:
    """At the end of each sentence."""
    return np.cumsum(shard.is_word())[shard.bounds()[1:] - 1]


def _whole_shards(shards: list[Shard], words: int) -> tuple[list[Shard], int]:
    taken = []
    total = 0
    for shard in shards:
        so_far = total + _words_so_far(shard)
        last = min(int(np.searchsorted(so_far, words)), len(so_far) - 1)
        taken.append(replace(shard, length=int(shard.bounds()[last + 1])))
        total = int(so_far[last])
        if total >= words:
            break
    return taken, total


def _shares(shards: list[Shard], words: int) -> tuple[list[Shard], int]:
    """Sentences in the order of how far into its whole shard each one begins."""
    ends = list(map(_words_so_far, shards))
    owners = np.repeat(np.arange(len(shards)), list(map(len, ends)))
    depths = np.concatenate([shard.bounds()[:-1] / len(shard.array("tokens")) for shard in shards])
    order = np.argsort(depths, kind="stable")
    so_far = np.cumsum(np.concatenate([np.diff(each, prepend=0) for each in ends])[order])
    last = int(np.searchsorted(so_far, words))
    taken = zip(shards, np.bincount(owners[order[: last + 1]], minlength=len(shards)), strict=True)
    return [replace(shard, length=int(shard.bounds()[count])) for shard, count in taken if count], int(so_far[last])


class Spellings:
    """The types of all shards under one numbering, so that lower-casing is only a mapping of numbers."""

    merged: np.ndarray  # after `respelled`: the new number of each old name

    def __init__(self, folder: Path) -> None:
        self.names = np.array(cache.read_json(folder / "types.json"), object)
        self._numbers = cache.read_array(folder / "numbers.npy")
        self._spans = {row["key"]: row["types"] for row in cache.read_json(folder / "corpus.json")["shards"]}

    def respelled(self, respell: Callable[[str], str]) -> "Spellings":
        result = copy.copy(self)
        merged, result.names = pd.factorize(np.array(list(map(respell, self.names)), object))
        result.merged = merged.astype(np.int32)
        result._numbers = result.merged[self._numbers]
        return result

    def of(self, shard: Shard) -> np.ndarray:
        """The number of each of the shard's own types."""
        return self._numbers[slice(*self._spans[shard.key])]

    def types(self, shard: Shard) -> np.ndarray:
        """The shard's own types, in this spelling."""
        return self.names[self.of(shard)]


@functools.lru_cache(maxsize=2)
def _spellings(folder: Path, lower: Callable[[str], str] | None) -> Spellings:
    return Spellings(folder).respelled(lower) if lower else Spellings(folder)
