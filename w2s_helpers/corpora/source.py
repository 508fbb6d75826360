"""What every reader hands to the tokeniser."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class Sentence(NamedTuple):
    """A sentence that is already split into tokens, and may bring its own analysis."""

    tokens: Sequence[str]
    heads: Sequence[int] = ()  # each token's head, counted from 0; the root is its own head
    labels: Sequence[str] = ()
    tags: Sequence[str] = ()
    translations: Sequence[tuple[int, str, str]] = ()  # (position of a token, language, aligned word)
    lemmas: Sequence[str] = ()  # a treebank's own; "_" where it has none


Passage = str | Sentence  # no sentence runs from one passage into the next


def for_key(passages: Iterable[Passage]) -> list[object]:
    """What a shard is made of. Lemmas are stored with the corpus instead, so they change no shard's key."""
    return [passage if isinstance(passage, str) else passage[:-1] for passage in passages]


class Source(NamedTuple):
    """A text that has not been read yet."""

    name: str
    fingerprint: str  # of the input
    read: Callable[[], Iterable[Passage]]
    revision: int = 0  # of the way in which it is read
    notes: Iterable[str] = ()  # what the user should know of the reading; complete once `read` is exhausted
    by_genre: bool = False  # its shards differ in kind, so a sample takes from all of them
