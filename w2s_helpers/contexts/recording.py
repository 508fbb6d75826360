"""Users' contexts, run once and written down.

Code in a notebook changes without notice, and reads globals. So it is known by the pairs that it gives, never by
its name or its source. Workers read those pairs from the cache, and need not run the code at all.
"""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .. import cache
from ..corpora.corpus import Corpus, Spellings
from ..corpora.shard import Shard
from ..errors import InputError
from ..progress import progress
from ..user_code import blaming, is_ours, name_of
from .context import Context, Links, SpelledLinks
from .functions import FunctionContext
from .window import Subword, Window


@dataclass(frozen=True, repr=False)
class Recording:
    """The pairs that a user's context gave, in the cache."""

    name: str
    foreign: bool
    folders: dict[tuple[str, int], Path]  # by each shard's key and length
    fingerprint: str
    words: Counter[str] = field(default_factory=Counter)  # that a function gave, with their numbers of pairs

    def links(self, shard: Shard) -> Links | SpelledLinks:
        folder = self.folders[shard.key, shard.length]
        rows = cache.read_array(folder / "rows.npy")
        names = cache.read_json(folder / "names.json")
        return SpelledLinks(*names, rows) if len(names) == 2 else Links(*rows.T, *names)  # type: ignore[call-arg]

    def __repr__(self) -> str:
        return self.name


Settled = Context | Recording  # what methods learn from: one of our contexts, or what a user's gave


def settled(context: Context | FunctionContext, corpus: Corpus, spellings: Spellings) -> tuple[Settled, list[str]]:
    """The context as methods take it, and all that a cache key needs to know of it."""
    with blaming("context", context, corpus):
        analysis = context.prepare(corpus)
    if isinstance(context, Window) and not is_ours(context):
        context = _as_ours(context)
    if isinstance(context, Context) and is_ours(context):
        revised = [f"revision {context._revision}"] if context._revision else []
        return context, [repr(context), analysis or "", *revised]
    recording = _record(context, corpus, spellings)
    return recording, ["recording", recording.fingerprint]


def _as_ours(window: Window) -> Context:
    """A subclass that changes nothing but defaults is one of our windows."""
    keeps_links = type(window).links is Window.links
    if not isinstance(window, Subword):
        return Window(window.window) if keeps_links else window
    if not keeps_links or type(window).ngrams is not Subword.ngrams:
        raise InputError(f"{name_of(window)} cannot change Subword's links or n-grams: subclass Window or Context.")
    return Subword(window.window, window.min_n, window.max_n)


def _record(context: Context | FunctionContext, corpus: Corpus, spellings: Spellings) -> Recording:
    """Run a user's context over the corpus, and store the pairs of each shard."""
    name = repr(context) if is_ours(context) else name_of(context)
    folders = {}
    words = Counter[str]()
    for shard in progress(f"Running {name}", corpus._shards):
        if isinstance(context, FunctionContext):
            *names, rows = context.spelled_links(shard, spellings.types(shard))
            words.update(dict(zip(names[0], np.bincount(rows[:, 0]).tolist(), strict=True)))
        else:
            rows, names = _checked_links(context, shard)
        folders[shard.key, shard.length] = _stored(rows, names, f"{corpus.name}: pairs of {name}")
    foreign = getattr(context, "foreign", False)
    return Recording(name, foreign, folders, cache.digest([path.name for path in folders.values()], foreign), words)


def _stored(rows: np.ndarray, names: list[list[str]], label: str) -> Path:
    def build(folder: Path) -> None:
        np.save(folder / "rows.npy", rows)
        cache.write_json(folder / "names.json", names)

    return cache.entry("recordings", cache.key(cache.array_digest(rows), names, revision=0), label, build)


def _checked_links(context: Context, shard: Shard) -> tuple[np.ndarray, list[list[str]]]:
    with blaming("context", context, "a shard"):
        *columns, suffixes = Links(*context.links(shard))
        rows = np.column_stack(columns)
    ends = shard.length, len(shard.array("is_word")), len(suffixes)
    if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or (rows >= ends).any()):
        raise InputError(
            f"The context {name_of(context)} must give whole numbers: positions in the shard's tokens, fillers in its"
            " types, and relations in the suffixes."
        )
    return rows.astype(np.int32), [list(map(str, suffixes))]
