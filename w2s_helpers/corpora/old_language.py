"""Notice text that the tokeniser, the parser or the benchmarks were not made for."""

import functools
import re
from collections import Counter

import numpy as np
import pandas as pd

from ..machine.downloads import nltk_corpus
from .shard import Shard

_SHARDS_TO_READ = 4
_ENGLISH_GRAMMAR = "the of and that it with you he she they this are not be have from by at his which were".split()
# Scripts that are written without spaces, each with a mean length that its words do not reach.
_UNSPACED = {"[\u3040-\u30ff\u3400-\u9fff]": 2.8, "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]": 8}
_EMOJI = "[\u2600-\u27bf\U0001f000-\U0001faff]"


def _some_counts(shards: tuple[Shard, ...]) -> pd.Series:
    return _counts(shards[:: -(-len(shards) // _SHARDS_TO_READ)])


@functools.lru_cache(maxsize=4)
def _counts(shards: tuple[Shard, ...]) -> pd.Series:
    counts = Counter[str]()
    for shard in shards:
        counts.update(dict(zip(shard.types(), np.bincount(shard.tokens()).tolist(), strict=False)))
    return pd.Series(counts)


def surprises(name: str, shards: tuple[Shard, ...]) -> list[str]:
    counts, notes = _some_counts(shards), []
    unusual = counts[[not token.isascii() for token in counts.index]]
    characters = counts @ [len(token) for token in counts.index]
    for script, longest in _UNSPACED.items():
        letters = np.array([len(re.findall(script, token)) for token in unusual.index], int)
        if unusual @ letters > max(0.05 * characters, longest * unusual[letters > 0].sum()):
            notes.append(
                f"{name} is in a script without spaces, so whole phrases were taken for words: set pipeline to"
                " one for its language, such as zh_core_web_sm or blank:th, or give lists of words."
            )
    emoji = unusual[[bool(re.match(_EMOJI, token)) for token in unusual.index]]
    if emoji.sum() > counts.sum() / 2000:
        notes.append(
            f"Emoji such as {emoji.idxmax()} count as punctuation, and get no vectors: to keep them, replace each"
            " with a word."
        )
    return notes


@functools.lru_cache(maxsize=8)
def is_english(shards: tuple[Shard, ...]) -> bool:
    """Too few words to tell count as English."""
    counts = _some_counts(shards)
    words = counts[[bool(re.match(r"[a-zA-Z]{2,}$|\w*[^\W -~]", token)) for token in counts.index]]
    lower = words.index.str.lower()
    if words.sum() < 20 or words[lower.isin(_ENGLISH_GRAMMAR)].sum() > 0.12 * words.sum():
        return True
    # Headlines, and text that has lost its stop words, have little grammar.
    return words[lower.isin(_common_english())].sum() > 0.6 * words.sum()


@functools.cache
def _common_english() -> list[str]:
    brown = Counter(token.rpartition("/")[0] for token in nltk_corpus("brown").raw().lower().split())
    return [word for word, count in brown.items() if count > 2]
