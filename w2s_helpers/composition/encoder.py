"""One door to every ready-made sentence encoder.

The sentence encoder that comes with the workbook.

A text's vector has two halves, and each is a sum over its words:

    meaning   each word's row, through a gate that the network sets, and the network's correction
    order     each word times its role, and each word bound to the next

The built-in encoder as a folder: encoder.json, vectors.w2s and network.npz. None of them is a pickle.

The small network of the built-in encoder, which reads each word among its neighbours.

The tokens of many passages stand in one array, a row each. `passage` gives the number of the passage that each is in.

How the built-in encoder splits text. It needs no spaCy, and its weights were learned on just these tokens.
"""

import functools
import hashlib
import json
import os
import re
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..corpora.tokens import is_word, pieces
from ..machine import cache
from ..machine.errors import InputError, brief
from ..machine.jobs import cores
from ..machine.paths import PROJECT
from ..vectors import saving as archive
from ..vectors.lookup import listed_words, unit
from ..vectors.unseen_words import LookalikeVectors
from .encoder_base import SentenceEncoder, replacing
from .foreign import common_words, warn_if_foreign
from .transformer import Transformer

UNKNOWN, NUMBER = "<unknown>", "<number>"  # the rows that stand in for tokens that have none
LONGEST_PASSAGE = 64  # tokens that the network reads together
_SENTENCE_ENDS = {".", "!", "?"}

_NEGATED = "do|does|did|is|are|was|were|ca|wo|could|would|should|has|have|had|ai|need|must"
_NEGATION = re.compile(rf"\b({_NEGATED})n'?t\b|\b(can)not\b", re.IGNORECASE)
_IN_FULL = {"ca": "can", "wo": "will", "ai": "is"}
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+|(?<=\w)'(?:s|re|ve|ll|d|m)\b|[^\s_]")


def tokens_of(text: str) -> list[str]:
    """Words, numbers and single signs. "Can't", "cant" and "cannot" are all "can not"."""
    return _TOKEN.findall(_NEGATION.sub(_spelled_out, text))


def _spelled_out(negation: re.Match[str]) -> str:
    verb = negation[1] or negation[2]
    return f"{_IN_FULL.get(verb.lower(), verb)} not"


def passages(text: str) -> Iterator[list[str]]:
    """A text's tokens in lower case, in runs that end with a sentence where they can."""
    for piece in pieces(text):
        tokens = tokens_of(piece.lower())
        start = 0
        while len(tokens) - start > LONGEST_PASSAGE:
            limit = start + LONGEST_PASSAGE
            end = next((at for at in range(limit, start, -1) if tokens[at - 1] in _SENTENCE_ENDS), limit)
            yield tokens[start:end]
            start = end
        if start < len(tokens):
            yield tokens[start:]


SPACINGS = 1, 2, 4, 1  # one for each layer, so a word sees eight to either side


class Layer(NamedTuple):
    """From the states of three words, side by side, to a change in the state of the middle one."""

    weights: np.ndarray
    bias: np.ndarray
    spacing: int  # how far away the other two words are


class Reading(NamedTuple):
    """What the network makes of each token."""

    gates: np.ndarray  # between 0 and 2: how much of its row goes into the sum
    roles: np.ndarray  # near 1 for a doer, and near -1 for an undergoer
    features: np.ndarray  # their sum, times `Network.correction`, is added to the sum of the rows


@dataclass(frozen=True)
class Network:
    entry: np.ndarray  # from the direction of a word's row to its first state
    layers: list[Layer]
    exit: np.ndarray  # from the last state to the gate, the role and the features
    exit_bias: np.ndarray
    correction: np.ndarray

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        named = {name: np.asarray(values, np.float32) for name, values in arrays.items()}
        layers = map(Layer, named["weights"], named["biases"], SPACINGS)
        return cls(named["entry"], list(layers), named["exit"], named["exit_bias"], named["correction"])

    def states(self, first_states: np.ndarray, passage: np.ndarray) -> np.ndarray:
        """Each token's state after the last layer."""
        states = first_states
        for layer in self.layers:
            change = with_neighbours(states, passage, layer.spacing) @ layer.weights
            change += layer.bias
            states = states + np.maximum(change, 0, out=change)
        return states

    def read(self, first_states: np.ndarray, passage: np.ndarray) -> Reading:
        outputs = self.states(first_states, passage) @ self.exit
        outputs += self.exit_bias
        gates = 1 + np.tanh(outputs[:, 0])
        roles = np.tanh(outputs[:, 1])
        return Reading(gates, roles, np.maximum(outputs, 0, out=outputs))


def with_neighbours(states: np.ndarray, passage: np.ndarray, spacing: int) -> np.ndarray:
    """Each state between those to its left and right. Past the end of a passage there are zeros."""
    three = np.zeros((len(states), 3, states.shape[1]), np.float32)
    three[spacing:, 0] = states[:-spacing]
    three[:, 1] = states
    three[:-spacing, 2] = states[spacing:]
    apart = np.flatnonzero(passage[spacing:] != passage[:-spacing])
    three[apart + spacing, 0] = 0
    three[apart, 2] = 0
    return three.reshape(len(states), -1)


FORMAT = 1
SHIPPED = PROJECT / "data" / "encoder"
ABOUT = "encoder.json"
PARTS = "vectors.w2s", "network.npz"
_ROUNDING = 0.12  # of a row's typical number, which leaves about five bits of each


class Weights(NamedTuple):
    vectors: LookalikeVectors  # a row's length is the word's weight in a sum
    network: Network
    digests: tuple[str, ...]


def write(folder: Path, vectors: LookalikeVectors, network: Mapping[str, np.ndarray]) -> None:
    archive.write(vectors, folder / PARTS[0], _ROUNDING)
    np.savez(folder / PARTS[1], **{name: values.astype(np.float16) for name, values in network.items()})  # type: ignore[arg-type]
    cache.write_json(folder / ABOUT, {"format": FORMAT, "sha256": [cache.file_digest(folder / name) for name in PARTS]})


def read(folder: Path) -> Weights:
    """Once for each set of weights, so that encoders are cheap to clone and to pickle."""
    try:
        about = json.loads((folder / ABOUT).read_bytes())
        is_newer, digests = about["format"] > FORMAT, tuple(about["sha256"])
    except (OSError, ValueError, KeyError, TypeError):
        raise _damaged(folder) from None
    if is_newer:
        raise InputError(
            f"{folder} has format {about['format']}, so it was written by a newer release of the workbook."
        )
    return _read(folder, digests)


@functools.lru_cache(maxsize=2)
def _read(folder: Path, digests: tuple[str, ...]) -> Weights:
    files = [folder / name for name in PARTS]
    if not all(file.is_file() for file in files) or tuple(map(cache.file_digest, files)) != digests:
        raise _damaged(folder)
    vectors = archive.read(files[0])
    vectors.vectors.flags.writeable = False  # every encoder of the process shares them
    with np.load(files[1]) as arrays:
        return Weights(vectors, Network.from_arrays(arrays), digests)


def _damaged(folder: Path) -> InputError:
    return InputError(f"The encoder in {folder} is damaged or incomplete: copy the whole folder again.")


# Chosen on STS dev, PAWS dev, Banking77 train and model-written sentences with swapped roles. Format 1 fixes them.
IDENTITY = 1.2  # how much of its code a number or an unknown word adds to the meaning
ROLES, NEIGHBOURS = 0.36, 0.22  # the lengths of these parts, where the meaning's is 1
FAINT_ROLES = 0.3  # a sum of roles this much shorter than the meaning is mostly noise, and is not made full length
_TOKENS_AT_ONCE = 4096
_LETTERS_FOR_THREADS = 50_000  # fewer are done before the threads have started

Result = TypeVar("Result")


class _Block(NamedTuple):
    """A few thousand tokens."""

    owners: list[int]  # the number of each passage's text
    passages: list[list[str]]
    goes_on: bool  # whether the last text has more in the next block


class _Words(NamedTuple):
    """A row for each of some distinct tokens."""

    directions: np.ndarray
    weights: np.ndarray
    codes: np.ndarray  # unit vectors that only the spelling sets
    is_label: np.ndarray  # numbers and unknown words, which matter for which they are more than for what they mean


class BuiltInEncoder(SentenceEncoder):
    """English sentences to vectors of length 1, with NumPy alone. `load_encoder()` gives it.

    The first `meaning_size` columns hold the meaning, and the others who did what and which words stand together.
    `folder` is one that `save` wrote; by default the weights are those in the box.
    """

    language = "en"
    holds_wordnet = True  # it has read the definitions and examples

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = folder
        self._weights()

    @property
    def vectors(self) -> KeyedVectors:
        """The table of word vectors. A row's length is the word's weight in the sum."""
        return self._weights().vectors

    @property
    def network(self) -> Network:
        """The arrays of the network: `entry`, `layers`, `exit`, `exit_bias` and `correction`."""
        return self._weights().network

    @property
    def meaning_size(self) -> int:
        return self.vectors.vector_size

    def word_vectors(self, words: Iterable[str]) -> np.ndarray:
        """The unit vector of each of the `words`, before any context. An unknown word's is unlike any other word's.

        encoder.word_vectors(["dog", "cat"])
        """
        found = _words([word.lower() for word in listed_words(words)], self.vectors)
        return unit(found.directions + IDENTITY * found.is_label[:, None] * found.codes)

    def words(self, text: str) -> pd.DataFrame:
        """How it reads one `text`: each `word`, its `weight` in the sum, its `role`, and whether it is `known`.

        A role near 1 is a doer's, and one near -1 an undergoer's.

            encoder.words("The cat was chased by the dog.")
        """
        if not isinstance(text, str):
            raise InputError(f"words takes one text, not {brief(text)}.")
        rows: list[tuple] = []
        for tokens in passages(text):
            found = _words(tokens, self.vectors)
            reading = self.network.read(found.directions @ self.network.entry, np.zeros(len(tokens)))
            known = [token in self.vectors.key_to_index for token in tokens]
            rows += zip(tokens, found.weights * reading.gates, reading.roles, known, strict=True)
        return pd.DataFrame(rows, columns=["word", "weight", "role", "known"])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Copy the weights to `folder`, from which `load_encoder` gives the same vectors in any later release.

        encoder.save("my-encoder")
        """
        folder = Path(folder).expanduser().resolve()
        names = (*PARTS, ABOUT)
        with replacing(folder, names if (folder / ABOUT).exists() else ()) as new:
            for name in names:
                shutil.copyfile(self._folder() / name, new / name)

    def _folder(self) -> Path:
        return SHIPPED if self.folder is None else Path(self.folder).expanduser().resolve()

    def _weights(self) -> Weights:
        return read(self._folder())

    def _fingerprint(self) -> str:
        return cache.key("built-in encoder", self._weights().digests)

    def _encode(self, texts: list[str]) -> np.ndarray:
        vectors, network, _ = self._weights()
        warn_if_foreign(texts, common_words(vectors), "the built-in encoder")
        result = np.zeros((len(texts), 2 * vectors.vector_size), np.float32)
        unfinished = np.zeros((3, 1, vectors.vector_size), np.float32)  # the sums of a text that goes on

        def read(block: _Block) -> tuple[_Block, np.ndarray]:
            return block, _sums(block.passages, np.array(block.owners) - block.owners[0], vectors, network)

        is_much = sum(map(len, texts)) > _LETTERS_FOR_THREADS
        for block, sums in (_on_every_core if is_much else map)(read, _blocks(texts)):
            sums[:, :1] += unfinished
            unfinished = sums[:, -1:] * block.goes_on
            result[block.owners[0] : block.owners[-1] + 1] = _joined(*sums)
        return result


def _on_every_core(function: Callable[[_Block], Result], blocks: Iterable[_Block]) -> Iterator[Result]:
    """As `map`, a few blocks ahead. Blocks side by side use the cores better than one product of matrices does."""
    with threadpool_limits(1), ThreadPoolExecutor(cores()) as threads:
        pending: deque[Future[Result]] = deque()
        for block in blocks:
            pending.append(threads.submit(function, block))
            if len(pending) > cores():
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _blocks(texts: Sequence[str]) -> Iterator[_Block]:
    owners: list[int] = []
    block: list[list[str]] = []
    size = 0
    for number, text in enumerate(texts):
        for tokens in passages(text):
            if size >= _TOKENS_AT_ONCE:
                yield _Block(owners, block, goes_on=owners[-1] == number)
                owners, block, size = [], [], 0
            owners.append(number)
            block.append(tokens)
            size += len(tokens)
    if block:
        yield _Block(owners, block, goes_on=False)


def _words(tokens: Sequence[str], vectors: KeyedVectors) -> _Words:
    """An unknown word is read as the known words that it looks like, if there are any."""
    row_of = vectors.key_to_index
    is_number = np.array([token[:1].isdigit() for token in tokens], bool)
    found = np.array([row_of.get(token, -1) for token in tokens], int)
    rows = vectors.vectors[np.where(found >= 0, found, np.where(is_number, row_of[NUMBER], row_of[UNKNOWN]))]
    if len(unknown := np.flatnonzero((found < 0) & ~is_number)):
        shares = vectors.stand_ins([tokens[at] for at in unknown.tolist()]).shares(len(vectors))
        has_any = np.diff(shares.indptr) > 0
        rows[unknown[has_any]] = shares[has_any] @ vectors.vectors
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return _Words(rows / lengths[:, None], lengths, _codes(tokens), is_number | (found < 0))


def _codes(tokens: Sequence[str]) -> np.ndarray:
    """256 signs for each token, from a hash of its spelling, so the codes of any two are nearly at right angles."""
    hashes = b"".join([hashlib.blake2s(token.encode(errors="replace")).digest() for token in tokens])
    bits = np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(len(tokens), 256)
    return (bits.astype(np.float32) - 0.5) / 8


def _sums(block: list[list[str]], owners: np.ndarray, vectors: KeyedVectors, network: Network) -> np.ndarray:
    """The sums of meaning, of roles and of neighbours, for each text that `owners` counts up to."""
    numbers: dict[str, int] = {}
    which = np.array([numbers.setdefault(token, len(numbers)) for token in chain.from_iterable(block)])
    words = _words(list(numbers), vectors)
    passage = np.repeat(np.arange(len(block)), list(map(len, block)))
    text = owners[passage]
    reading = network.read((words.directions @ network.entry)[which], passage)

    def total(factors: np.ndarray, rows: np.ndarray, columns: np.ndarray = which, of: np.ndarray = text) -> np.ndarray:
        starts = np.searchsorted(of, np.arange(owners[-1] + 2))
        return sparse.csr_array((factors.astype(np.float32), columns, starts), (len(starts) - 1, len(rows))) @ rows

    weight = words.weights[which]
    meaning = total(weight * reading.gates, words.directions)
    meaning += total(np.ones(len(which)), reading.features, np.arange(len(which))) @ network.correction
    meaning += total(IDENTITY * weight * words.is_label[which], words.codes)

    marked = words.directions + words.codes  # the code keeps similar names apart
    roles = total(weight * reading.roles, marked)

    # The product of two rows of signs is unlike either. Turning the second by one place makes the pair ordered.
    at = np.flatnonzero(np.array(list(map(is_word, numbers)))[which])
    signs = np.sign(marked)
    first, second = at[:-1], at[1:]
    pairs = signs[which[first]] * np.roll(signs, 1, axis=1)[which[second]]
    strength = weight[first] * weight[second] * (passage[first] == passage[second])
    return np.stack([meaning, roles, total(strength, pairs, np.arange(len(pairs)), text[first])])


def _joined(meaning: np.ndarray, roles: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Roles and neighbours are at right angles by chance alone, so they share the second half."""
    role_lengths = np.hypot(np.linalg.norm(roles, axis=1), FAINT_ROLES * np.linalg.norm(meaning, axis=1))
    order = ROLES * roles / role_lengths.clip(1e-12)[:, None] + NEIGHBOURS * unit(neighbours)
    return unit(np.hstack([unit(meaning), order]))


def load_encoder(source: str | os.PathLike[str] | None = None) -> SentenceEncoder:
    """A scikit-learn transformer of texts, with `similarity` and `save`. It goes wherever a `Composer` goes.

    Without a `source`, it is the English encoder that comes with the workbook, which needs no download and sees
    word order. A `source` is a sentence transformer's name on Hugging Face or its folder, or what `save` wrote.

        encoder = w2s.load_encoder()
        encoder.transform(["A dog barks.", "It rains."])
        encoder.similarity(["The dog chased the cat."], ["The cat was chased by the dog."])
    """
    if source is None:
        return BuiltInEncoder()
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"load_encoder takes a model's name or a folder, not {brief(source)}: for vectors, see Composer."
        )
    folder = Path(source).expanduser()
    if os.path.isfile(folder / "composer.json"):  # noqa: PTH113 (pathlib raises on a long name)
        raise InputError(f"{source} holds a Composer: open it with load_composer.")
    if any(os.path.isfile(folder / name) for name in (ABOUT, *PARTS)):  # noqa: PTH113
        return BuiltInEncoder(folder.resolve())
    return Transformer(source)
