"""Tokenise a source into a corpus, once."""

import functools
from pathlib import Path

import numpy as np

from .. import cache, parallel
from ..errors import InputError, warn
from . import pipelines
from .corpus import Corpus
from .language import surprises
from .shard import Shard, batches, tokenise
from .source import Source
from .tokens import is_word, lower_for

MOST_TYPES = 50_000_000


def build(source: Source, pipeline: str, quietly: bool = False) -> Corpus:
    """A new revision of a reader reads again, but finds the shards, parses and vectors that it does not change."""
    origin = cache.digest("corpus", source.fingerprint, pipelines.rules(pipeline))
    key = cache.revised(origin, source.revision)
    folder = cache.entry("corpora", key, source.name, lambda folder: _write(folder, source, pipeline))
    about = cache.read_json(folder / "corpus.json")
    found = {row["key"]: cache.find("corpora", row["key"]) for row in about["shards"]}
    if not all(found.values()):
        _tokenised(source, pipeline)
    shards = tuple(
        Shard(row["key"], found[row["key"]] or _folder_of(row["key"]), pipeline, row["tokens"])
        for row in about["shards"]
    )
    origin = cache.revised(f"v1-{origin}", lower_for(pipeline) is not str.lower)
    corpus = Corpus(source.name, about["words"], folder, shards, origin, source.by_genre)
    if not quietly:
        warn(*about.get("notes", ()), *surprises(source.name, shards))
    return corpus


def _tokenised(source: Source, pipeline: str) -> list[str]:
    store = functools.partial(tokenise, pipeline=pipeline, label=source.name)
    return parallel.run(store, batches(source.read()), "Tokenising")


def _folder_of(shard_key: str) -> Path:
    if folder := cache.find("corpora", shard_key):
        return folder
    raise InputError("Part of this corpus was deleted from the cache: run `w2s cache clear corpora` to rebuild it.")


def _write(folder: Path, source: Source, pipeline: str) -> None:
    types: dict[str, int] = {}
    numbers, rows, words, start = [], [], 0, 0
    for key in _tokenised(source, pipeline):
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
    notes = list(dict.fromkeys(source.notes))
    cache.write_json(folder / "corpus.json", {"words": words, "shards": rows, "notes": notes})
