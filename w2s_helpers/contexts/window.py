"""Contexts that need only word order."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ..corpora.shard import Shard
from ..machine.errors import InputError, name_of, whole_number
from .context import Context, Links

WIDEST_WINDOW = 100


@dataclass(frozen=True)
class Window(Context):
    """The words up to `window` places to either side, within the sentence.

    It is from 1 to 100. A narrow window finds words of one kind, and a wide one words of one topic.
    """

    window: int = 5

    def __post_init__(self) -> None:
        if not isinstance(self.window, Integral) or not 1 <= self.window <= WIDEST_WINDOW:
            raise InputError(f"A window is a whole number from 1 to {WIDEST_WINDOW}, not {self.window!r}.")
        object.__setattr__(self, "window", int(self.window))  # NumPy's integers have another repr

    def links(self, shard: Shard) -> Links:
        places = np.flatnonzero(shard.is_word()).astype(np.int32)
        sentences = shard.sentence_numbers()[places]
        pairs = []  # of places: a word's, and its context's
        for gap in range(self.window, 0, -1):  # furthest to the left first, so that contexts come in reading order
            same_sentence = sentences[gap:] == sentences[:-gap]
            pairs.append((places[gap:][same_sentence], places[:-gap][same_sentence]))
        pairs += [(left, right) for right, left in reversed(pairs)]
        positions, others = (np.concatenate(column) for column in zip(*pairs, strict=True))
        # A window has one relation, with no name.
        return Links(positions, shard.tokens()[others], relations=np.zeros_like(positions), suffixes=[""])

    def _built_in(self) -> Context:
        """A subclass that keeps these links is a plain window, and so may take the kernel's quick path."""
        return Window(self.window) if type(self).links is Window.links else self


@dataclass(frozen=True)
class Subword(Window):
    """Window contexts, with each word also made of its character n-grams, so that unseen words get vectors.

    `min_n` and `max_n` are the letters in the shortest n-gram and in the longest.
    """

    min_n: int = 3
    max_n: int = 6

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("min_n", "max_n"):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least=0))
        if not 1 <= self.min_n <= self.max_n:
            raise InputError(f"N-grams need 1 <= min_n <= max_n, not {self.min_n} and {self.max_n}.")

    def ngrams(self, word: str) -> list[str]:
        """`<` and `>` mark the ends, which tells a prefix from the same letters inside a word."""
        marked = f"<{word}>"
        lengths = range(self.min_n, min(self.max_n, len(marked)) + 1)
        return [marked[start : start + n] for n in lengths for start in range(len(marked) - n + 1)]

    def _built_in(self) -> Context:
        if (type(self).links, type(self).ngrams) != (Window.links, Subword.ngrams):
            raise InputError(f"{name_of(self)} cannot change Subword's links or n-grams: subclass Window or Context.")
        return Subword(self.window, self.min_n, self.max_n)


@dataclass(frozen=True)
class WholeSentence(Context):
    """Stands for the context of the methods that read whole sentences, and so have no pairs."""

    def links(self, shard: Shard) -> Links:
        raise InputError("A method that reads whole sentences has no pairs.")
