"""Tokenise a source into a corpus, once."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import cache, parallel
from ..errors import InputError, warn
from . import pipelines
from .corpus import Corpus
from .language import surprises
from .shard import Shard, batches, tokenise
from .source import Passage, Sentence, Source
from .tokens import is_word, lower_for, normalise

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
        warn(*about.get("notes", ()), *surprises(source.name, corpus._shards))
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
