"""A corpus: a list of shards on disk, and one numbering of all their types, which are the distinct tokens."""

import copy
import functools
import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..machine import cache, jobs
from ..machine.display import facts_html
from ..machine.errors import InputError, warn, whole_number
from . import pipelines
from .builtin import NAMED
from .language import foreign_rows
from .parsing import brings_parse, lemmas_of, parse_shards
from .sampling import Draw, all_batches, drawn_batches, equal_shares, few_files, shuffled, whole_shards
from .shard import Shard, Source, numbered, tokenise
from .tokens import lower_for, untokenised

MOST_TYPES = 50_000_000


@dataclass(frozen=True, repr=False)
class Corpus:
    """Tokenised text on disk, with case and punctuation kept. `load_corpus` makes one."""

    name: str
    words: int  # tokens that hold a letter or a digit
    shards: tuple[Shard, ...]
    folder: Path  # in the cache, with the numbering of the types
    by_genre: bool  # whether its shards differ in kind
    part_sizes: tuple[int, ...] = ()  # of its source, if that is in files

    def sample(self, words: int, seed: int = 0) -> "Corpus":
        """About `words` words, in whole sentences. With one `seed`, each sample contains every smaller one."""
        words, seed = sample_size_and_seed(words, seed)
        if words >= self.words:
            return self
        in_order = shuffled(self.shards, self.part_sizes, seed)
        # If whole shards are taken, fewer must be parsed. Where they differ in genre, each gives a share instead.
        shards, total = (equal_shares if self.by_genre else whole_shards)(in_order, words)
        sample = replace(self, words=total, shards=tuple(shards))
        if not self.part_sizes:
            return sample
        if self.name not in NAMED and (note := few_files(shards, self.part_sizes, seed)):
            warn(f"This sample of {self.name} {note}")
        # It numbers its own types, so that it gives the same vectors whether or not the rest has been tokenised.
        key = cache.key("sample", [shard.folder.name for shard in shards])
        whole = [shard.whole() for shard in shards]
        folder = cache.entry("corpora", key, self.name, lambda folder: _write(folder, self.name, whole, []))
        return replace(sample, folder=folder)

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
    def pipeline(self) -> str:
        """The spaCy pipeline that splits and parses it."""
        return self.shards[0].pipeline

    @functools.cached_property
    def is_english(self) -> bool:
        """Judged by stretches of forty tokens from all over the text, whatever its pipeline."""
        tokens = _some_tokens(self.shards)
        stretches = [tokens[start : start + 40] for start in range(0, len(tokens), 40 + len(tokens) // 100)]
        return 2 * len(foreign_rows(stretches)) <= len(stretches)

    @property
    def has_wrong_parser(self) -> bool:
        return pipelines.language(self.pipeline) == "en" and not brings_parse(self.shards[0]) and not self.is_english

    @property
    def fingerprint(self) -> str:
        """The same only for the same sample of the same text."""
        return cache.key(self.folder.name, [(shard.key, shard.length) for shard in self.shards])

    def spellings(self, lowercase: bool, lemmas: bool = False) -> "Spellings":
        """Its types as a model sees them: as written, in lower case, or as lemmas."""
        lower = lower_for(self.pipeline)
        written = _spellings(self.folder, lower if lowercase else None)
        if not lemmas:
            return written
        bases = lemmas_of(self)

        def base_form(word: str) -> str:
            lemma = bases.get(lower(word), word)
            return lemma[0].upper() + lemma[1:] if word[0].isupper() else lemma

        return written.respelled(base_form)

    def counts_under(self, spellings: "Spellings") -> np.ndarray:
        """How often each of `spellings.names` occurs. Punctuation counts 0."""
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
            "begins": textwrap.shorten(" / ".join(map(" ".join, islice(self.sentences(), 2))), 160, placeholder=" …"),
        }
        return facts_html(pd.Series(facts, name=self.name))


def _some_tokens(shards: Sequence[Shard]) -> list[str]:
    """Those of four shards."""
    return [token for shard in shards[:: math.ceil(len(shards) / 4)] for token in shard.written()]


def sample_size_and_seed(words: Any, seed: Any) -> tuple[int, int]:
    """Both as plain ints. A size may be written as 1e6."""
    if isinstance(words, float | np.floating) and np.isfinite(words):
        words = math.ceil(words)
    if not isinstance(seed, Integral):
        raise InputError(f"seed is a whole number, not {seed!r}.")
    return whole_number("words", words), int(seed)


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


def build(source: Source, pipeline: str, quietly: bool = False, draw: Draw | None = None) -> Corpus:
    """Tokenise a source, or only the shards that a `draw` takes, unless the cache has those or all of them."""
    key = cache.key("corpus", source.fingerprint, pipelines.rules(pipeline))
    if cache.find("corpora", key):
        draw = None

    def tokenised() -> list[Shard]:
        job = functools.partial(tokenise, pipeline=pipeline, label=source.name)
        return jobs.run(job, drawn_batches(source, pipeline, draw) if draw else all_batches(source), "Tokenising")

    def write(folder: Path) -> None:
        shards = tokenised()
        _write(folder, source.name, shards, [*source.notes])

    folder = cache.entry("corpora", cache.key(key, draw) if draw else key, source.name, write)
    about = cache.read_json(folder / "corpus.json")
    shards = [
        Shard(row["key"], found, pipeline, row["tokens"], row.get("part", 0))
        for row in about["shards"]
        if (found := cache.find("corpora", row["entry"]))
    ]
    if len(shards) < len(about["shards"]):  # some were deleted
        shards = tokenised()
        if [shard.key for shard in shards] != [row["key"] for row in about["shards"]]:
            raise InputError("Part of this corpus is gone from the cache: run `w2s cache clear corpora` to rebuild it.")
    if not quietly:
        warn(*about["notes"])
    sizes = tuple(part.size for part in source.parts)
    return Corpus(source.name, about["words"], tuple(shards), folder, source.by_genre, sizes)


def _write(folder: Path, name: str, shards: list[Shard], notes: list[str]) -> None:
    words = sum(shard.is_word().sum() for shard in shards)
    if not words:
        raise InputError(" ".join([f"The corpus {name} holds no words.", *notes]))
    types: dict[str, int] = {}
    numbers = []
    rows = []
    start = 0
    for shard in shards:
        numbers.append(numbered(shard.types(), types))
        if len(types) > MOST_TYPES:
            raise InputError(f"{name} has over {MOST_TYPES:,} different tokens, so it is hardly text.")
        span = start, start + len(numbers[-1])
        entry = cache.key_of(shard.folder)
        rows.append({"key": shard.key, "entry": entry, "tokens": shard.length, "types": span, "part": shard.part})
        start = span[1]
    notes = [*notes, *untokenised(name, _some_tokens(shards))]
    np.save(folder / "numbers.npy", np.concatenate(numbers))
    cache.write_json(folder / "types.json", list(types))
    cache.write_json(folder / "corpus.json", {"words": words, "shards": rows, "notes": notes})
