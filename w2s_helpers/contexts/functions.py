"""Users' contexts, run once and written down.

Code in a notebook changes without notice, and reads globals. So it is known by the pairs that it gives, never by
its name or its source. Workers read those pairs from the cache, and need not run the code at all.

Contexts that are plain functions of one sentence.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..corpora.corpus import Corpus, Spellings
from ..corpora.parsing import docs_of
from ..corpora.shard import Shard
from ..machine import cache
from ..machine.errors import InputError, blaming, brief, is_ours, name_of
from ..machine.progress import progress
from .context import Context, Links, SpelledLinks
from .window import Subword, Window

PairMaker: TypeAlias = Callable[[Any], Iterable[tuple[str, str]]]


@dataclass(frozen=True, repr=False)
class FunctionContext:
    """A function of a sentence's words, or of its spaCy Doc."""

    function: PairMaker
    wants_docs: bool = False

    def prepare(self, corpus: Corpus) -> None:
        if self.wants_docs:
            corpus.parse()

    def spelled_links(self, shard: Shard, types: np.ndarray) -> SpelledLinks:
        """`types` are the shard's, spelled as the model sees them."""
        words: dict[str, int] = {}
        contexts: dict[str, int] = {}
        rows = array("i")
        for sentence in docs_of(shard, types) if self.wants_docs else shard.sentences(types):
            for word, context in self._pairs(sentence):
                rows.append(words.setdefault(word, len(words)))
                rows.append(contexts.setdefault(context, len(contexts)))
        return SpelledLinks(list(words), list(contexts), np.array(rows, np.int32).reshape(-1, 2))

    def _pairs(self, sentence: Any) -> Iterator[tuple[str, str]]:
        with blaming("context", self.function, sentence):
            result = self.function(sentence)
            found = list(result) if isinstance(result, Iterable) else [result]
        for pair in found:
            if type(pair) is tuple and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str:
                yield pair
                continue
            # spaCy's tokens stand for their text.
            texts = [getattr(part, "text", part) for part in pair] if isinstance(pair, tuple | list) else []
            if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
                raise InputError(
                    f"The context {self} must yield pairs of strings, (word, context), but on {brief(sentence)} it"
                    f" gave {brief(pair)}."
                )
            yield str(texts[0]), str(texts[1])

    def __repr__(self) -> str:
        return name_of(self.function)


ContextLike: TypeAlias = Context | FunctionContext | PairMaker


def parsed(function: PairMaker) -> FunctionContext:
    """A context whose function gets each sentence as a spaCy Doc, with heads, relations, tags and lemmas.

    Args:
        function: From a Doc to (word, context) pairs, of strings or of tokens.

    Example:
        >>> heads = w2s.parsed(lambda doc: [(token, token.head) for token in doc if token.dep_ == "nsubj"])
        >>> w2s.pairs("The cat sleeps.", heads).to_numpy().tolist()
        [['cat', 'sleeps']]
    """
    if not callable(function):
        raise InputError(f"parsed takes a function of a spaCy Doc, not {brief(function)}.")
    return FunctionContext(function, wants_docs=True)


def as_context(context: ContextLike) -> Context | FunctionContext:
    """A plain function is wrapped, and anything else that is no context is refused."""
    if isinstance(context, Context | FunctionContext):
        return context
    if isinstance(context, type) or not callable(context):
        raise InputError(f"{brief(context)} is not a context such as Window(2), Dependency() or a function of words.")
    return FunctionContext(context)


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
    for shard in progress(f"Running {name}", corpus.shards):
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

    return cache.entry("recordings", cache.key(cache.array_digest(rows), names), label, build)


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
