"""What a teacher is asked about a corpus, and its answers. Asking is the slow part, so the answers are kept."""

import functools
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from .. import cache
from ..corpora.corpus import Corpus
from ..corpora.tokens import lower_for
from ..encoders.model_files import digests
from ..encoders.runtimes import Advance
from ..encoders.transformer import Transformer
from ..progress import progress
from ..vectors.lookup import unit

_TEXTS_AT_ONCE = 4096  # an interrupted run loses no more
# In tokens. Short sentences tell most about each word for the teacher's time.
SHORT_LENGTHS = range(4, 21)
USABLE_LENGTHS, _BEST_LENGTH = range(3, 61), 9
_CANDIDATES_EACH = 8  # sentences that are looked at for each that is chosen


def sentences_of(corpus: Corpus, lengths: range) -> Iterator[tuple[str, int]]:
    """Each distinct sentence as it was written, with its number of tokens. They come from all over the corpus."""
    seen = set()
    for shard in sorted(corpus._shards, key=lambda shard: shard.key):
        spaces = np.where(shard.array("spaces")[: shard.length], " ", "").astype(object)
        tokens = shard.types()[shard.tokens()] + spaces
        for start, end in pairwise(shard.bounds().tolist()):
            if end - start in lengths and (text := "".join(tokens[start:end]).strip()) not in seen:
                seen.add(text)
                yield text, end - start


def telling_sentences(corpus: Corpus, most: int) -> list[str]:
    """Short ones first, and last those with many digits or marks, which are often headings and references."""
    candidates = list(islice(sentences_of(corpus, USABLE_LENGTHS), _CANDIDATES_EACH * most))

    def cost(number: int) -> int:
        text, length = candidates[number]
        marks = sum(character.isdigit() or character in "=()[]:|/*" for character in text)
        return abs(length - _BEST_LENGTH) + 2 * marks

    chosen = sorted(range(len(candidates)), key=cost)[:most]
    return [candidates[number][0] for number in sorted(chosen)]


def common_words(corpus: Corpus, most: int) -> pd.DataFrame:
    """The commonest words in lower case, each with its `count` and the way in which it is usually `written`."""
    counts = corpus.counts()
    table = pd.DataFrame({"written": counts.index, "count": counts.to_numpy()})
    by_word = table.groupby(list(map(lower_for(corpus._pipeline), counts.index)), sort=False)
    words = by_word.agg({"written": "first", "count": "sum"})
    return words.sort_values("count", ascending=False, kind="stable").head(most)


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
    np.save(folder / "rows.npy", unit(teacher._run(texts, advance)).astype(np.float16))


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
