"""A corpus: a list of shards, and one numbering of all their types."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from .. import cache, parallel
from ..display import facts_html
from ..errors import InputError
from .parsing import parse_shards
from .shard import Shard, batches, tokenise
from .source import Source
from .tokens import is_word

MOST_TYPES = 50_000_000


@dataclass(frozen=True, repr=False)
class Corpus:
    """Tokenised text on disk, with case and punctuation kept. `load_corpus` makes one."""

    name: str
    words: int  # tokens that hold a letter or a digit
    _folder: Path
    _shards: tuple[Shard, ...]

    def sample(self, words: int, seed: int = 0) -> "Corpus":
        """About `words` words, in whole sentences. With one seed, each sample contains every smaller one."""
        if words < 1:
            raise InputError(f"A sample needs at least one word, not {words}.")
        if words >= self.words:
            return self
        shards, total = [], 0
        for shard in sorted(self._shards, key=lambda shard: cache.digest(seed, shard.key)):
            so_far = total + np.cumsum(shard.is_word())[shard.bounds()[1:] - 1]
            last = min(int(np.searchsorted(so_far, words)), len(so_far) - 1)
            shards.append(replace(shard, length=int(shard.bounds()[last + 1])))
            total = int(so_far[last])
            if total >= words:
                break
        return replace(self, words=total, _shards=tuple(shards))

    def sentences(self, lowercase: bool = False) -> Iterator[list[str]]:
        """The words of each sentence, without punctuation."""
        for shard in self._shards:
            yield from shard.sentences(lowercase)

    def counts(self, lowercase: bool = False) -> pd.Series:
        """How often each word occurs, commonest first."""
        spellings, counts = self._spellings(lowercase), self._counts(lowercase)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return pd.Series(counts[order], pd.Index(spellings.names[order], name="word"), name="count")

    def parse(self) -> "Corpus":
        """Parse what is not yet parsed, on all cores. Contexts that need a parse call this themselves."""
        parse_shards(self._shards)
        return self

    @property
    def _fingerprint(self) -> str:
        return cache.digest(self._folder.name, [(shard.key, shard.length) for shard in self._shards])

    def _spellings(self, lowercase: bool) -> "Spellings":
        return _spellings(self._folder, lowercase)

    def _counts(self, lowercase: bool) -> np.ndarray:
        spellings = self._spellings(lowercase)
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


class Spellings:
    """The types of all shards under one numbering, so that lower-casing is only a mapping of numbers."""

    def __init__(self, folder: Path, lowercase: bool) -> None:
        self.names = np.array(cache.read_json(folder / "types.json"), object)
        self._numbers = np.load(folder / "numbers.npy")
        if lowercase:
            folded, self.names = pd.factorize(np.array([name.lower() for name in self.names], object))
            self._numbers = folded.astype(np.int32)[self._numbers]
        self._spans = {row["key"]: row["types"] for row in cache.read_json(folder / "corpus.json")["shards"]}

    def of(self, shard: Shard) -> np.ndarray:
        """The number of each of the shard's own types."""
        return self._numbers[slice(*self._spans[shard.key])]


_spellings = functools.lru_cache(maxsize=2)(Spellings)


def build(source: Source, pipeline: str) -> Corpus:
    key = cache.digest("corpus", source.fingerprint, pipeline)
    folder = cache.entry("corpora", key, source.name, lambda folder: _write(folder, source, pipeline))
    about = cache.read_json(folder / "corpus.json")
    shards = tuple(Shard(row["key"], _folder_of(row["key"]), pipeline, row["tokens"]) for row in about["shards"])
    return Corpus(source.name, about["words"], folder, shards)


def _folder_of(shard_key: str) -> Path:
    if folder := cache.find("corpora", shard_key):
        return folder
    raise InputError("Part of this corpus was deleted from the cache: run `w2s cache clear corpora` to rebuild it.")


def _write(folder: Path, source: Source, pipeline: str) -> None:
    store = functools.partial(tokenise, pipeline=pipeline, label=source.name)
    types: dict[str, int] = {}
    numbers, rows, words, start = [], [], 0, 0
    for key in parallel.run(store, batches(source.read()), "Tokenising"):
        shard = Shard(key, _folder_of(key), pipeline, 0)
        names, tokens = shard.types(), shard.array("tokens")
        numbers.append(np.array([types.setdefault(name, len(types)) for name in names], np.int32))
        if len(types) > MOST_TYPES:
            raise InputError(f"{source.name} has over {MOST_TYPES:,} different tokens, so it is hardly text.")
        rows.append({"key": key, "tokens": len(tokens), "types": [start, start + len(names)]})
        words += int(shard.array("is_word")[tokens].sum())
        start += len(names)
    if not any(map(is_word, types)):
        raise InputError(f"The corpus {source.name} holds no words.")
    np.save(folder / "numbers.npy", np.concatenate(numbers))
    cache.write_json(folder / "types.json", list(types))
    cache.write_json(folder / "corpus.json", {"words": words, "shards": rows})
