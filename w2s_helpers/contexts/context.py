"""What a context is, and how a user's own function or class becomes one.

Code in a notebook changes without notice, and reads globals. So a user's context is run once and recorded, and is known
by the pairs that it gave, never by its name or its source. Workers read those pairs from the cache.
"""

from abc import ABC, abstractmethod
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from ..corpora.corpus import Corpus, Spellings
from ..corpora.parsing import docs_of
from ..corpora.shard import Shard
from ..machine import cache
from ..machine.errors import InputError, brief, is_ours, name_of, user_code
from ..machine.jobs import progress

PairMaker: TypeAlias = Callable[[Any], Iterable[tuple[str, str]]]


class Links(NamedTuple):
    """One (word, context) pair in each row. A context is a filler and a relation, as in `star` + `/dobj`.

    `positions` are the words' places in the shard's tokens, `fillers` are indices into its types, and `relations` are
    indices into `suffixes`.
    """

    positions: np.ndarray
    fillers: np.ndarray
    relations: np.ndarray
    suffixes: list[str]


class SpelledLinks(NamedTuple):
    """Pairs whose words and contexts are any strings."""

    words: list[str]
    contexts: list[str]
    rows: np.ndarray  # for each pair, an index into `words` and one into `contexts`


class Context(ABC):
    """The fast way to write a context: `links` gives all the pairs of a shard at once, as arrays.

    A shard has `tokens()`, which are indices into `types()`, and for each token `is_word()` and `sentence_numbers()`.
    """

    foreign: ClassVar[bool] = False  # whether fillers come from outside the corpus's own vocabulary

    def prepare(self, corpus: Corpus) -> str:
        """Do any slow analysis that `links` needs, and return its fingerprint."""
        return ""

    @abstractmethod
    def links(self, shard: Shard) -> Links:
        """All the pairs of a shard."""

    def _built_in(self) -> "Context":
        """For a user's subclass that changes nothing but defaults, the context of ours that it equals."""
        return self


def both_ways(shard: Shard, heads: np.ndarray, others: np.ndarray, labels: np.ndarray, names: list[str]) -> Links:
    """Give each head the context `other/label`, and each other word the inverse, `head/label-1`."""
    is_word = shard.is_word()
    keep = is_word[heads] & is_word[others]
    heads, others, labels = heads[keep], others[keep], labels[keep]
    return Links(
        np.concatenate([heads, others]),
        shard.tokens()[np.concatenate([others, heads])],
        np.concatenate([labels, labels + len(names)]),
        [f"/{name}" for name in names] + [f"/{name}-1" for name in names],
    )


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
        with user_code("context", self.function, sentence):
            result = self.function(sentence)
            found = list(result) if isinstance(result, Iterable) else [result]
        for pair in found:
            if type(pair) is tuple and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str:  # the usual, quickly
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


def parsed(function: PairMaker) -> FunctionContext:
    """A context whose `function` gets each sentence as a spaCy Doc, with heads, relations, tags and lemmas.

    The function gives (word, context) pairs, of strings or of tokens.
    """
    if not callable(function):
        raise InputError(f"parsed takes a function of a spaCy Doc, not {brief(function)}.")
    return FunctionContext(function, wants_docs=True)


ContextLike: TypeAlias = Context | FunctionContext | PairMaker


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
    folders: dict[Shard, Path]
    words: Counter[str]  # that a function gave, with their numbers of pairs

    def links(self, shard: Shard) -> Links | SpelledLinks:
        rows = cache.read_array(self.folders[shard] / "rows.npy")
        names = cache.read_json(self.folders[shard] / "names.json")
        return SpelledLinks(*names, rows) if len(names) == 2 else Links(*rows.T, *names)  # type: ignore[call-arg]

    def __repr__(self) -> str:
        return self.name


PreparedContext = Context | Recording  # what methods learn from: one of our contexts, or what a user's gave


def prepare_context(
    context: Context | FunctionContext, corpus: Corpus, spellings: Spellings
) -> tuple[PreparedContext, list[Any]]:
    """The context as methods take it, and all that a cache key needs to know of it."""
    with user_code("context", context, corpus):
        analysis = context.prepare(corpus)
    if isinstance(context, Context) and is_ours(built_in := context._built_in()):
        return built_in, [repr(built_in), analysis]

    name = repr(context) if is_ours(context) else name_of(context)
    recording = Recording(name, getattr(context, "foreign", False), {}, Counter())
    for shard in progress(f"Running {name}", corpus.shards):
        if isinstance(context, FunctionContext):
            *names, rows = context.spelled_links(shard, spellings.types(shard))
            recording.words.update(dict(zip(names[0], np.bincount(rows[:, 0]).tolist(), strict=True)))
        else:
            rows, names = _checked_links(context, shard)
        recording.folders[shard] = _stored(rows, names, f"{corpus.name}: pairs of {name}")
    return recording, [recording.foreign, *map(cache.key_of, recording.folders.values())]


def _checked_links(context: Context, shard: Shard) -> tuple[np.ndarray, list[list[str]]]:
    with user_code("context", context, "a shard"):
        *columns, suffixes = Links(*context.links(shard))
        rows = np.column_stack(columns)
    ends = shard.length, len(shard.types()), len(suffixes)
    if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or (rows >= ends).any()):
        raise InputError(
            f"The context {name_of(context)} must give whole numbers: positions in the shard's tokens, fillers in its"
            " types, and relations in the suffixes."
        )
    return rows.astype(np.int32), [list(map(str, suffixes))]


def _stored(rows: np.ndarray, names: list[list[str]], label: str) -> Path:
    def build(folder: Path) -> None:
        np.save(folder / "rows.npy", rows)
        cache.write_json(folder / "names.json", names)

    return cache.entry("recordings", cache.key(cache.array_digest(rows), names), label, build)
