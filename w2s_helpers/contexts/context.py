"""The one method that a kind of context must have."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.shard import Shard


class Links(NamedTuple):
    """One (word, context) pair per row. A context is a filler and a relation, as in `star` + `/dobj`.

    Args:
        positions: Of the words, in the shard's tokens.
        fillers: Indices into the shard's types.
        relations: Indices into `suffixes`.
        suffixes: The names of the relations.

    Example:
        >>> first_word_has_type_3 = w2s.Links(np.array([0]), np.array([3]), np.array([0]), ["/next"])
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

    A shard has `tokens()`, which are indices into `types()`, and for each token `is_word()` and
    `sentence_numbers()`.

    Example:
        >>> class Itself(w2s.Context):
        ...     def links(self, shard):
        ...         at = np.flatnonzero(shard.is_word())
        ...         return w2s.Links(at, shard.tokens()[at], np.zeros_like(at), ["/self"])
        >>> w2s.pairs("cats purr", Itself())["context"].tolist()
        ['cats/self', 'purr/self']
    """

    foreign: ClassVar[bool] = False  # whether fillers come from outside the corpus's own vocabulary
    _revision: ClassVar[int] = 0  # of our own contexts, whose `repr` goes into cache keys

    def prepare(self, corpus: Corpus) -> str:
        """Do any slow analysis that `links` needs, and return its fingerprint."""
        return ""

    @abstractmethod
    def links(self, shard: Shard) -> Links:
        """All the pairs of a shard."""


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
