"""What a teacher is asked about a corpus, and its answers. Asking is the slow part, so the answers are kept."""

import functools
import heapq
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from .. import cache
from ..corpora.corpus import Corpus
from ..corpora.shard import Shard
from ..corpora.tokens import is_lettered, lower_for
from ..encoders.model_files import digests
from ..encoders.runtimes import Advance
from ..encoders.transformer import Transformer
from ..progress import progress
from ..vectors.lookup import unit

_TEXTS_AT_ONCE = 4096  # an interrupted run loses no more
# In tokens. Short sentences tell most about each word for the teacher's time.
SHORT_LENGTHS = range(4, 21)
_BEST_LENGTH = 9
_EXCERPT_LENGTH = 5
_FLATTENING = 0.75  # a word 10,000 times as common as another is the middle of only ten times as many excerpts


def _written(shard: Shard) -> np.ndarray:
    """Each token with the space after it, if it had one."""
    spaces = np.where(shard.array("spaces")[: shard.length], " ", "").astype(object)
    return shard.types()[shard.tokens()] + spaces


def sentences_of(corpus: Corpus, lengths: range) -> Iterator[tuple[str, int]]:
    """Each distinct sentence as it was written, with its number of tokens. They come from all over the corpus."""
    seen = set()
    for shard in sorted(corpus._shards, key=lambda shard: shard.key):
        tokens = _written(shard)
        for start, end in pairwise(shard.bounds().tolist()):
            if end - start in lengths and (text := "".join(tokens[start:end]).strip()) not in seen:
                seen.add(text)
                yield text, end - start


def telling_sentences(corpus: Corpus, most: int) -> list[str]:
    """Short ones first, and last those with many digits or marks, which are often headings and references."""

    def cost(sentence: tuple[str, int]) -> int:
        text, length = sentence
        marks = sum(character.isdigit() or character in "=()[]:|/*" for character in text)
        return abs(length - _BEST_LENGTH) + 2 * marks

    return [text for text, _ in heapq.nsmallest(most, sentences_of(corpus, SHORT_LENGTHS), cost)]


def excerpts(corpus: Corpus, counts: pd.Series, most: int) -> list[str]:
    """A few tokens around some uses of the words in `counts`. Whole sentences alone would miss most rare words."""
    random = np.random.default_rng(0)
    odds = counts.astype(float) ** -_FLATTENING
    waits = []  # each use waits for a random time, which is short for a rare word, and the first to come are taken
    for shard in corpus._shards:
        rates = odds.reindex(shard.types(lowercase=True), fill_value=1e-20).to_numpy()[shard.tokens()]
        waits.append((random.exponential(size=len(rates)) / rates).astype(np.float32))
    every_wait = np.concatenate(waits)
    last = min(most, len(every_wait)) - 1
    longest_wait = np.partition(every_wait, last)[last]

    found = []
    for shard, wait in zip(corpus._shards, waits, strict=True):
        tokens, bounds = _written(shard), shard.bounds()
        places = np.flatnonzero(wait <= longest_wait)
        for place, sentence in zip(places, shard.sentence_numbers()[places], strict=True):
            first, end = bounds[sentence : sentence + 2]
            start = max(first, min(place - _EXCERPT_LENGTH // 2, end - _EXCERPT_LENGTH))
            found.append((wait[place], "".join(tokens[start : min(start + _EXCERPT_LENGTH, end)]).strip()))
    return list(dict.fromkeys(text for _, text in sorted(found)))[:most]


def words_to_teach(corpus: Corpus, common: int, rare: int) -> pd.DataFrame:
    """Words in lower case, commonest first, each with its `count` and the way in which it is usually `written`.

    After the `common` ones come `rare` ones that are short, since a long word can be read from its parts.
    """
    counts = corpus.counts()
    table = pd.DataFrame({"written": counts.index, "count": counts.to_numpy()})
    by_word = table.groupby(list(map(lower_for(corpus._pipeline), counts.index)), sort=False)
    words = by_word.agg({"written": "first", "count": "sum"}).sort_values("count", ascending=False, kind="stable")
    others = words.iloc[common:]
    others = others.loc[list(map(is_lettered, others.index))]
    merits = others["count"] / others.index.str.len() ** 2
    return pd.concat([words.head(common), others[others.index.isin(merits.nlargest(rare).index)]])


def answers(teacher: Transformer, texts: list[str], what: str) -> np.ndarray:
    """A unit vector for each text. They are kept in parts, so an interrupted run goes on where it stopped."""
    if whole := _kept_whole(teacher, texts):
        return cache.read_array(whole / "rows.npy").astype(np.float32)
    parts = []
    with progress(f"The teacher reads {what}", total=len(texts)) as bar:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            asked = texts[start : start + _TEXTS_AT_ONCE]
            key = cache.key("teacher", teacher._fingerprint(), asked, revision=0)
            build = functools.partial(_ask, teacher, asked, bar.update)
            parts.append(cache.read_array(cache.entry("recordings", key, "a teacher's answers", build) / "rows.npy"))
            bar.update(start + len(asked) - bar.n)
    return np.concatenate(parts, dtype=np.float32)


def _ask(teacher: Transformer, texts: list[str], advance: Advance, folder: Path) -> None:
    np.save(folder / "rows.npy", unit(teacher._run(texts, advance, roughly=True)).astype(np.float16))


def _kept_whole(teacher: Transformer, texts: list[str]) -> Path | None:
    """The second release's entry, for the teachers that it ran rightly: one ONNX file, and a plain mean."""
    files = teacher._files()
    settings = files.settings
    weights = [name for name, _ in files.paths if not name.endswith((".json", ".txt", ".model"))]
    is_plain = not (settings.prompt or settings.lower_case or settings.other_steps or settings.dimensions)
    if not (files.is_onnx and len(weights) == 1 and settings.pooling == ("mean",) and is_plain):
        return None
    names = {"network": files.network, "tokenizer": "tokenizer.json", "pooling": "1_Pooling/config.json"}
    contents = {role: digests(files)[name] for role, name in names.items() if name in digests(files)}
    return cache.find("recordings", cache.key("teacher", contents, texts, revision=0))
