"""Contexts that are plain functions of one sentence."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.docs import docs_of
from ..corpora.shard import Shard
from ..errors import InputError
from ..user_code import blaming, brief, name_of
from .context import Context, SpelledLinks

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
