"""Tokenise a source into a corpus, once.

A corpus: a list of shards, and one numbering of all their types.
"""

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

from ..machine import cache
from ..machine import jobs as parallel
from ..machine.display import facts_html
from ..machine.errors import InputError, warn, whole_number
from . import pipelines
from .lemmas import lemmas_of
from .old_language import is_english, surprises
from .parsing import brings_parse, parse_shards
from .pipelines import language
from .shard import Passage, Sentence, Shard, Source, batches, tokenise
from .tokens import is_word, lower_for, normalise


@dataclass(frozen=True, repr=False)
class Corpus:
    """Tokenised text on disk, with case and punctuation kept. `load_corpus` makes one."""

    name: str
    words: int  # tokens that hold a letter or a digit
    _folder: Path
    shards: tuple[Shard, ...]
    _origin: str  # the input's fingerprint, whichever revision of its reader made the shards
    _by_genre: bool

    def sample(self, words: int, seed: int = 0) -> "Corpus":
        """About `words` words, in whole sentences. With one `seed`, each sample contains every smaller one."""
        words, seed = sample_size_and_seed(words, seed)
        if words >= self.words:
            return self
        shuffled = sorted(self.shards, key=lambda shard: cache.digest(seed, shard.key))
        # Whole shards spare parsing the rest. Where they differ in genre, each gives the same share instead.
        shards, total = (_shares if self._by_genre else _whole_shards)(shuffled, words)
        return replace(self, words=total, shards=tuple(shards))

    def sentences(self, lowercase: bool = False) -> Iterator[list[str]]:
        """The words of each sentence, without punctuation."""
        for shard in self.shards:
            yield from shard.sentences(shard.types(lowercase))

    def counts(self, lowercase: bool = False) -> pd.Series:
        """How often each word occurs, commonest first."""
        spellings = self.spellings(lowercase)
        counts = self.counts_under(spellings)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return pd.Series(counts[order], pd.Index(spellings.names[order], name="word"), name="count")

    def parse(self) -> "Corpus":
        """Parse what is not yet parsed, on all cores. Contexts that need a parse call this themselves."""
        if self.has_wrong_parser:
            warn(f"{self.name} does not seem to be English, but is parsed as English: set pipeline for its language.")
        parse_shards(self.shards)
        return self

    @property
    def has_wrong_parser(self) -> bool:
        return language(self.pipeline) == "en" and not brings_parse(self.shards[0]) and not is_english(self.shards)

    @property
    def pipeline(self) -> str:
        return self.shards[0].pipeline

    @property
    def fingerprint(self) -> str:
        return cache.digest(self._origin, [(shard.key, shard.length) for shard in self.shards])

    def spellings(self, lowercase: bool, lemmas: bool = False) -> "Spellings":
        lower = lower_for(self.pipeline)
        written = _spellings(self._folder, lower if lowercase else None)
        if not lemmas:
            return written
        bases = lemmas_of(self)

        def base_form(word: str) -> str:
            lemma = bases.get(lower(word), word)
            return lemma[0].upper() + lemma[1:] if word[0].isupper() else lemma

        return written.respelled(base_form)

    def counts_under(self, spellings: "Spellings") -> np.ndarray:
        counts = np.zeros(len(spellings.names), np.int64)
        for shard in self.shards:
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
            "sentences": f"{sum(len(shard.bounds()) - 1 for shard in self.shards):,}",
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


MOST_TYPES = 50_000_000


def build(source: Source, pipeline: str, quietly: bool = False) -> Corpus:
    """A new revision of a reader reads again, but finds the shards, parses and vectors that it does not change."""
    parts = "corpus", source.fingerprint, pipelines.rules(pipeline)
    key = cache.key(*parts, revision=source.revision)
    folder = cache.entry("corpora", key, source.name, lambda folder: _write(folder, source, pipeline))
    about = cache.read_json(folder / "corpus.json")
    found = {row["key"]: cache.find("corpora", row["key"]) for row in about["shards"]}
    if not all(found.values()):
        _tokenised(batches(source.read()), source.name, pipeline)
    shards = []
    for row in about["shards"]:
        lemma_file = folder / row["lemmas"] if "lemmas" in row else None
        shards.append(
            Shard(row["key"], found[row["key"]] or _folder_of(row["key"]), pipeline, row["tokens"], lemma_file)
        )
    origin = f"v1-{cache.digest(*parts)}"
    if lower_for(pipeline) is not str.lower:  # its words in lower case are other words
        origin = cache.digest(origin, 1)
    corpus = Corpus(source.name, about["words"], folder, tuple(shards), origin, source.by_genre)
    if not quietly:
        warn(*about.get("notes", ()), *surprises(source.name, corpus.shards))
    return corpus


def _tokenised(passages: Iterator[list[Passage]], label: str, pipeline: str) -> list[str]:
    return parallel.run(functools.partial(tokenise, pipeline=pipeline, label=label), passages, "Tokenising")


def _saving_lemmas(passages: Iterator[list[Passage]], folder: Path) -> Iterator[list[Passage]]:
    """Pass each shard's passages on, and write down any lemmas that they bring."""
    for number, batch in enumerate(passages):
        sentences = [passage for passage in batch if isinstance(passage, Sentence) and passage.lemmas]
        pairs = [pair for sentence in sentences for pair in zip(sentence.tokens, sentence.lemmas, strict=True)]
        if any(lemma != "_" for _, lemma in pairs):
            lemmas = [token if lemma == "_" else normalise(lemma) or token for token, lemma in pairs]
            cache.write_json(folder / f"lemmas-{number}.json", lemmas)
        yield batch


def _folder_of(shard_key: str) -> Path:
    if folder := cache.find("corpora", shard_key):
        return folder
    raise InputError("Part of this corpus was deleted from the cache: run `w2s cache clear corpora` to rebuild it.")


def _write(folder: Path, source: Source, pipeline: str) -> None:
    types: dict[str, int] = {}
    numbers = []
    rows: list[dict[str, object]] = []
    words = 0
    start = 0
    for number, key in enumerate(_tokenised(_saving_lemmas(batches(source.read()), folder), source.name, pipeline)):
        shard = Shard(key, _folder_of(key), pipeline, 0)
        names = shard.types()
        tokens = shard.array("tokens")
        numbers.append(np.array([types.setdefault(name, len(types)) for name in names], np.int32))
        if len(types) > MOST_TYPES:
            raise InputError(f"{source.name} has over {MOST_TYPES:,} different tokens, so it is hardly text.")
        rows.append({"key": key, "tokens": len(tokens), "types": [start, start + len(names)]})
        if (folder / f"lemmas-{number}.json").exists():
            rows[-1]["lemmas"] = f"lemmas-{number}.json"
        words += int(shard.array("is_word")[tokens].sum())
        start += len(names)
    if not any(map(is_word, types)):
        raise InputError(f"The corpus {source.name} holds no words.")
    np.save(folder / "numbers.npy", np.concatenate(numbers))
    cache.write_json(folder / "types.json", list(types))
    cache.write_json(folder / "corpus.json", {"words": words, "shards": rows, "notes": list(source.notes)})
