"""A shard: about 100,000 words as integer arrays, complete in itself, so that any worker can take it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..machine import cache
from . import pipelines
from .tokens import (
    LONGEST_SENTENCE,
    Split,
    is_word,
    likely_spaces,
    lower_for,
    normalise,
    pieces,
    sentence_starts,
    split,
)

SHARD_CHARACTERS = 600_000


@dataclass(frozen=True)
class Shard:
    """Arrays are read when asked for, so a corpus of any size holds only these few fields."""

    key: str  # of its text; it names its parse, and decides its place in a sample
    folder: Path
    pipeline: str
    length: int  # tokens in use: fewer than are stored when a sample ends here
    part: int = 0  # of its source

    def array(self, name: str) -> np.ndarray:
        return cache.read_array(self.folder / f"{name}.npy")

    def types(self, lowercase: bool = False) -> np.ndarray:
        names = cache.read_json(self.folder / "types.json")
        return np.array(list(map(lower_for(self.pipeline), names)) if lowercase else names, object)

    def tokens(self) -> np.ndarray:
        """Indices into `types`."""
        return self.array("tokens")[: self.length]

    def written(self) -> list[str]:
        """The tokens as strings."""
        return self.types()[self.tokens()].tolist()

    def is_word(self) -> np.ndarray:
        """For each token."""
        return self.array("is_word")[self.tokens()]

    def bounds(self) -> np.ndarray:
        """Sentence `i` is `tokens[bounds[i] : bounds[i + 1]]`."""
        bounds = self.array("bounds")
        return bounds[bounds <= self.length]

    def spans(self) -> list[slice]:
        """Of each sentence's tokens."""
        return list(starmap(slice, pairwise(self.bounds().tolist())))

    def sentence_lengths(self) -> np.ndarray:
        """In words."""
        return np.diff(np.append(0, np.cumsum(self.is_word()))[self.bounds()])

    def sentence_numbers(self) -> np.ndarray:
        """For each token."""
        lengths = np.diff(self.bounds())
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def sentences(self, types: np.ndarray) -> Iterator[list[str]]:
        """Without punctuation, and with each type spelled as in `types`."""
        keep = self.is_word()
        words = types[self.tokens()[keep]].tolist()
        bounds = np.append(0, np.cumsum(keep))[self.bounds()].tolist()
        return (words[start:end] for start, end in pairwise(bounds) if end > start)

    def first(self, sentences: int) -> "Shard":
        return replace(self, length=int(self.array("bounds")[sentences]))

    def whole(self) -> "Shard":
        """With the sentences that a sample leaves out."""
        return self.first(-1)

    def own_lemmas(self) -> list[str] | None:
        """For each token, if a treebank gave them."""
        file = self.folder / "lemmas.json"
        return cache.read_json(file)[: self.length] if file.exists() else None

    def translations(self) -> np.ndarray:
        """Rows of (position of a token, language, aligned word). The last two are indices into `types`."""
        rows = self.array("translations")
        return rows[rows[:, 0] < self.length]


class Parse(NamedTuple):
    """A shard's dependency trees, with an entry for each token."""

    heads: np.ndarray  # each token's head, as a position in the shard; a root is its own head
    labels: np.ndarray  # dependency labels, as indices into `names`
    tags: np.ndarray  # parts of speech, likewise
    names: list[str]


class Sentence(NamedTuple):
    """A sentence that is already split into tokens, and may bring its own analysis."""

    tokens: Sequence[str]
    heads: Sequence[int] = ()  # each token's head, counted from 0; the root is its own head
    labels: Sequence[str] = ()
    tags: Sequence[str] = ()
    translations: Sequence[tuple[int, str, str]] = ()  # (position of a token, language, aligned word)
    lemmas: Sequence[str] = ()  # a treebank's own; "_" where it has none


Passage = str | Sentence  # no sentence runs from one passage into the next


class Part(NamedTuple):
    """A file, or some small ones in a row, that can be read without the others. No shard runs across two parts."""

    size: int  # bytes on disk
    read: Callable[[], Iterable[Passage]]


class Source(NamedTuple):
    """A text that has not been read yet."""

    name: str
    fingerprint: str  # of the input
    read: Callable[[], Iterable[Passage]]
    notes: Iterable[str] = ()  # what the user should know of the reading; complete once `read` is exhausted
    by_genre: bool = False  # its shards differ in kind, so a sample takes from all of them
    parts: Sequence[Part] = ()  # if it is in files; together they give what `read` does


def for_key(passages: Iterable[Passage]) -> list[object]:
    """The passages less their lemmas, on which no token and no parse depends."""
    return [passage if isinstance(passage, str) else passage[:-1] for passage in passages]


def batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """Normalised passages, a shard's worth at a time."""
    batch: list[Passage] = []
    size = 0
    for passage in passages:
        for piece in pieces(passage) if isinstance(passage, str) else _sentence_pieces(passage):
            # A shard brings a parse or lemmas for all its sentences, or for none.
            if size >= SHARD_CHARACTERS or (batch and _brings(piece) != _brings(batch[0])):
                yield batch
                batch = []
                size = 0
            batch.append(piece)
            size += len(piece) if isinstance(piece, str) else sum(map(len, piece.tokens)) + len(piece.tokens)
    if batch:
        yield batch


def _brings(passage: Passage) -> tuple[bool, bool]:
    return (False, False) if isinstance(passage, str) else (bool(passage.heads), bool(passage.lemmas))


def _sentence_pieces(sentence: Sentence) -> list[Sentence]:
    tokens = [normalise(token) or "_" for token in sentence.tokens]
    if sentence.heads or sentence.translations:
        return [sentence._replace(tokens=tokens)]
    spans = (slice(at, at + LONGEST_SENTENCE) for at in range(0, len(tokens), LONGEST_SENTENCE))
    return [Sentence(tokens[span], lemmas=sentence.lemmas[span]) for span in spans]


def shard_key(batch: list[Passage], pipeline: str) -> str:
    return cache.key("shard", pipelines.rules(pipeline), for_key(batch))


def tokenise(numbered_batch: tuple[int, list[Passage]], pipeline: str, label: str) -> Shard:
    """Store a batch of some part as a shard. Corpora that begin alike share shards, and so parses."""
    part, batch = numbered_batch
    key = shard_key(batch, pipeline)
    lemmas = [passage.lemmas for passage in batch if isinstance(passage, Sentence)]
    folder = cache.entry("corpora", cache.key(key, lemmas), label, lambda folder: _write(folder, batch, pipeline))
    return Shard(key, folder, pipeline, 0, part).whole()


def _write(folder: Path, batch: list[Passage], pipeline: str) -> None:
    types: dict[str, int] = {}
    tokens = []
    spaces = []  # the parser reads them
    starts = []
    translations = []
    size = 0
    for is_text, group in groupby(batch, key=lambda passage: isinstance(passage, str)):
        passages: list[Any] = list(group)
        if is_text:
            found = split(passages, pipeline)
            sentences = pairwise([*sentence_starts(found).tolist(), len(found.ids)])
            starts += [size + at for start, end in sentences for at in range(start, end, LONGEST_SENTENCE)]
        else:
            found = _as_given(passages)
            for start, sentence in zip((size + found.bounds).tolist(), passages, strict=False):
                starts.append(start)
                translations += [(start + at, language, word) for at, language, word in sentence.translations]
        tokens.append(numbered(found.types, types)[found.ids])
        spaces.append(found.spaces)
        size += len(found.ids)

    foreign = numbered([normalise(name) for row in translations for name in row[1:]], types).reshape(-1, 2)
    positions = np.array([row[0] for row in translations], np.int32)
    np.save(folder / "tokens.npy", np.concatenate(tokens))
    np.save(folder / "translations.npy", np.column_stack([positions, foreign]))
    np.save(folder / "spaces.npy", np.concatenate(spaces))
    np.save(folder / "bounds.npy", np.array([*starts, size], np.int32))
    np.save(folder / "is_word.npy", np.array(list(map(is_word, types)), bool))
    cache.write_json(folder / "types.json", list(types))

    given = [passage for passage in batch if isinstance(passage, Sentence)]
    if any(sentence.heads for sentence in given):
        write_parse(folder, given)
    if any(lemma != "_" for sentence in given for lemma in sentence.lemmas):
        pairs = (pair for sentence in given for pair in zip(sentence.tokens, sentence.lemmas, strict=True))
        lemmas = [token if lemma == "_" else normalise(lemma) or token for token, lemma in pairs]
        cache.write_json(folder / "lemmas.json", lemmas)


def _as_given(sentences: list[Sentence]) -> Split:
    types: dict[str, int] = {}
    ids = numbered((token for sentence in sentences for token in sentence.tokens), types)
    spaces = np.array([space for sentence in sentences for space in likely_spaces(sentence.tokens)], bool)
    return Split(list(types), ids, spaces, np.cumsum([0, *(len(sentence.tokens) for sentence in sentences)]))


def numbered(names: Iterable[str], numbers: dict[str, int]) -> np.ndarray:
    """Each name's number. A new name is added to `numbers`, with the next one."""
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)


def write_parse(folder: Path, sentences: Sequence[Sentence]) -> None:
    """Heads are stored as distances, which fit 16 bits."""
    names: dict[str, int] = {}
    distances = [head - at for sentence in sentences for at, head in enumerate(sentence.heads)]
    labels = numbered((label for sentence in sentences for label in sentence.labels), names)
    tags = numbered((tag for sentence in sentences for tag in sentence.tags or [""] * len(sentence.heads)), names)
    np.save(folder / "parse.npy", np.array([distances, labels.tolist(), tags.tolist()], np.int16))
    cache.write_json(folder / "parse.json", list(names))


def read_parse(folder: Path, length: int) -> Parse:
    """The parse of the first `length` tokens."""
    distances, labels, tags = cache.read_array(folder / "parse.npy")[:, :length].astype(np.int32)
    return Parse(np.arange(length, dtype=np.int32) + distances, labels, tags, cache.read_json(folder / "parse.json"))
