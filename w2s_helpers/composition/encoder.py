"""The sentence encoder that comes with the workbook, and `load_encoder`.

A text's vector has two halves, and each is a sum over its words:

    meaning   each word's row, through a gate that a small network sets, and the network's correction
    order     each word bound to its roles, and each word bound to the next

The tokens of many passages stand in one array, a row each. `passage` gives the number of the passage that each is in.
"""

import functools
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from joblib import Parallel, delayed
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..corpora.language import warn_if_foreign
from ..corpora.tokens import is_word, pieces
from ..machine import saving
from ..machine.errors import InputError, brief
from ..machine.jobs import cores
from ..machine.paths import PROJECT
from ..vectors import saving as archive
from ..vectors.lookup import listed_words, unit
from . import composer
from .base import SentenceEncoder, read_about
from .texts import common_words
from .transformer import Transformer

SHIPPED = PROJECT / "data" / "encoder"
ABOUT, PARTS = "encoder.json", ("vectors.w2s", "network.npz")
UNKNOWN, NUMBER = "<unknown>", "<number>"  # the rows that stand in for tokens that have none
LONGEST_PASSAGE = 64  # tokens that the network reads together
_SENTENCE_ENDS = {".", "!", "?"}

IDENTITY = 1.2  # how much of its code a number or an unknown word adds to the meaning
_TOKENS_AT_ONCE = 4096
_LETTERS_FOR_THREADS = 50_000  # fewer are done before the threads have started

_NEGATED = "do|does|did|is|are|was|were|ca|wo|could|would|should|has|have|had|ai|need|must"
_NEGATION = re.compile(rf"\b({_NEGATED})n'?t\b|\b(can)not\b", re.IGNORECASE)
_IN_FULL = {"ca": "can", "wo": "will", "ai": "is"}
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+|(?<=\w)'(?:s|re|ve|ll|d|m)\b|[^\s_]")


class Design(NamedTuple):
    """What a saved encoder's format fixes. Lengths are beside the meaning's, which is 1."""

    spacings: tuple[int, ...]  # one for each layer of the network
    roles: dict[str, float]  # how loud each is
    role_length: float
    faint_roles: float  # a sum of roles this much shorter than the meaning is mostly noise, and is not made full length
    centring: float  # 1 if a role counts only as it differs from the others in its passage
    neighbour_length: float
    lightest_code: float  # training makes an unknown word light, since it cannot tell what that word means


# The figures were chosen on development sets: see docs/methods.md.
DESIGNS = {
    1: Design((1, 2, 4, 1), {"role": 1}, 0.36, 0.3, 0, 0.22, 0),
    2: Design((1, 2, 4, 8, 1), {"role": 0.7, "path": 1, "rank": 1, "time": 1}, 0.55, 0.3, 1, 0.2, 0.25),
}
FORMAT = max(DESIGNS)


def tokens_of(text: str) -> list[str]:
    """The tokens that the weights were learned on. "Can't", "cant" and "cannot" are all "can not"."""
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


class Layer(NamedTuple):
    """From the states of three words, side by side, to a change in the state of the middle one."""

    weights: np.ndarray
    bias: np.ndarray
    spacing: int  # how far away the other two words are


class Reading(NamedTuple):
    """What the network makes of each token."""

    gates: np.ndarray  # between 0 and 2: how much of its row goes into the sum
    roles: np.ndarray  # between -1 and 1, with a column for each role of the design
    features: np.ndarray  # their sum, times `Network.correction`, is added to the sum of the rows


class Network(NamedTuple):
    """It reads each word among its neighbours."""

    entry: np.ndarray  # from the direction of a word's row to its first state
    layers: list[Layer]
    exit: np.ndarray  # from the last state to the gate, the roles and the features
    exit_bias: np.ndarray
    correction: np.ndarray
    design: Design

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], design: Design) -> "Network":
        named = {name: np.asarray(values, np.float32) for name, values in arrays.items()}
        layers = map(Layer, named["weights"], named["biases"], design.spacings)
        return cls(named["entry"], list(layers), named["exit"], named["exit_bias"], named["correction"], design)

    def states(self, first_states: np.ndarray, passage: np.ndarray) -> np.ndarray:
        """Each token's state after the last layer."""
        states = first_states
        for layer in self.layers:
            change = with_neighbours(states, passage, layer.spacing) @ layer.weights
            change += layer.bias
            states = np.add(np.maximum(change, 0, out=change), states, out=change)
        return states

    def read(self, first_states: np.ndarray, passage: np.ndarray) -> Reading:
        outputs = self.states(first_states, passage) @ self.exit
        outputs += self.exit_bias
        gates = 1 + np.tanh(outputs[:, 0])
        roles = np.tanh(outputs[:, 1 : 1 + len(self.design.roles)])
        return Reading(gates, roles, np.maximum(outputs, 0, out=outputs))


def with_neighbours(states: np.ndarray, passage: np.ndarray, spacing: int) -> np.ndarray:
    """Each state between those to its left and right. Past the end of a passage there are zeros."""
    three = np.empty((len(states), 3, states.shape[1]), np.float32)
    three[:spacing, 0] = three[-spacing:, 2] = 0
    three[spacing:, 0] = states[:-spacing]
    three[:, 1] = states
    three[:-spacing, 2] = states[spacing:]
    apart = np.flatnonzero(passage[spacing:] != passage[:-spacing])
    three[apart + spacing, 0] = 0
    three[apart, 2] = 0
    return three.reshape(len(states), -1)


class Weights(NamedTuple):
    vectors: KeyedVectors  # a row's length is the word's weight in a sum
    network: Network
    files: dict[str, bytes]  # as they were saved, since to round the numbers again would change them


@functools.lru_cache(maxsize=2)
def _weights(folder: Path, design: int, digests: tuple[str, ...]) -> Weights:
    """Once for each set of weights, which all encoders of the process then share."""
    vectors = archive.read(folder / PARTS[0])
    vectors.vectors.flags.writeable = False
    files = {name: (folder / name).read_bytes() for name in (ABOUT, *PARTS)}
    with np.load(folder / PARTS[1]) as arrays:
        return Weights(vectors, Network.from_arrays(arrays, DESIGNS[design]), files)


def _read(folder: Path) -> Weights:
    about = read_about(folder / ABOUT, PARTS, FORMAT)
    return _weights(folder, about["format"], tuple(about["sha256"]))


@functools.cache
def _shipped() -> Weights:
    return _read(SHIPPED)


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
    learned_from = ("stsb-train-without-dev",)
    _made_for = 1  # the format in the box when the object was made, which the first pickles do not record

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = folder
        self._made_for = FORMAT

    @property
    def vectors(self) -> KeyedVectors:
        """The table of word vectors. A row's length is the word's weight in the sum."""
        return self._model.vectors

    @property
    def network(self) -> Network:
        """The arrays of the network: `entry`, `layers`, `exit`, `exit_bias` and `correction`."""
        return self._model.network

    @property
    def meaning_size(self) -> int:
        return self.vectors.vector_size

    def word_vectors(self, words: Iterable[str]) -> np.ndarray:
        """The unit vector of each of the `words`, before any context. An unknown word's is unlike any other word's."""
        found = _words([word.lower() for word in listed_words(words)], self.vectors)
        return unit(found.directions + IDENTITY * found.is_label[:, None] * found.codes)

    def words(self, text: str) -> pd.DataFrame:
        """How it reads one `text`: each `word`, its `weight` in the sum, its roles, and whether it is `known`.

        Each role runs from 1 to -1: `role` from doer to undergoer, `path` from source to goal, `rank` from more or
        above to less or below, and `time` from earlier or cause to later or effect.
        """
        if not isinstance(text, str):
            raise InputError(f"words takes one text, not {brief(text)}.")
        rows: list[tuple] = []
        for tokens in passages(text):
            found = _words(tokens, self.vectors)
            reading = self.network.read(found.directions @ self.network.entry, np.zeros(len(tokens)))
            known = [token in self.vectors.key_to_index for token in tokens]
            rows += zip(tokens, found.weights * reading.gates, *reading.roles.T, known, strict=True)
        return pd.DataFrame(rows, columns=["word", "weight", *self.network.design.roles, "known"])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Copy the weights to `folder`, from which `load_encoder` gives the same vectors in any later release."""
        with saving.writing(folder, ABOUT) as draft:
            for name, content in self._model.files.items():
                (draft / name).write_bytes(content)

    def _load(self) -> Weights:
        if self.folder is None and self._made_for != FORMAT:
            raise InputError(
                "This encoder was pickled by a release with other weights, whose vectors do not mix with today's."
                " Fit your model again, or `save` the encoder in that release and set this one's `folder` to it."
            )
        if self.folder is None:
            return _shipped()
        with saving.reading(self.folder) as saved:
            return _read(saved)

    def _encode(self, texts: list[str]) -> np.ndarray:
        vectors, network, _ = self._model
        if common := common_words(vectors):
            warn_if_foreign(texts, "the built-in encoder", common=common)
        result = np.zeros((len(texts), 2 * vectors.vector_size), np.float32)
        unfinished = np.zeros((3, 1, vectors.vector_size), np.float32)  # the sums of a text that goes on

        def read(block: _Block) -> tuple[_Block, np.ndarray]:
            return block, _sums(block.passages, np.array(block.owners) - block.owners[0], vectors, network)

        # Blocks side by side use the cores better than one product of matrices does.
        threads = cores() if sum(map(len, texts)) > _LETTERS_FOR_THREADS else 1
        in_parallel = Parallel(threads, backend="threading", return_as="generator")
        with threadpool_limits(1) if threads > 1 else nullcontext():
            for block, sums in in_parallel(map(delayed(read), _blocks(texts))):
                sums[:, :1] += unfinished
                unfinished = sums[:, -1:] * block.goes_on
                result[block.owners[0] : block.owners[-1] + 1] = _joined(network.design, *sums)
        return result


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


# A word is bound to a role by the role's signs, so that one sum can hold all roles apart.
_ROLE_SIGNS = np.vstack([np.ones(256, np.float32), np.sign(_codes(["path", "rank", "time"]))])


def _contrasts(roles: np.ndarray, weight: np.ndarray, passage: np.ndarray, design: Design) -> np.ndarray:
    """Roles less their passage's mean. A lone thing cannot be taken for another, so its role says nothing."""
    amounts = roles * np.array(list(design.roles.values()), np.float32)
    shares = np.abs(roles).max(axis=1, keepdims=True)  # how far each word has any role
    starts = np.flatnonzero(np.diff(passage, prepend=-1))
    totals, masses = (np.add.reduceat(weight[:, None] * each, starts) for each in (amounts, shares))
    return amounts - design.centring * shares * (totals / masses.clip(1e-12))[passage]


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
    meaning += total(IDENTITY * weight.clip(network.design.lightest_code) * words.is_label[which], words.codes)

    marked = words.directions + words.codes  # the code keeps similar names apart
    roles = sum(
        total(weight * amounts, marked) * signs
        for amounts, signs in zip(
            _contrasts(reading.roles, weight, passage, network.design).T, _ROLE_SIGNS, strict=False
        )
    )

    # The product of two rows of signs is unlike either. Turning the second by one place makes the pair ordered.
    at = np.flatnonzero(np.array(list(map(is_word, numbers)))[which])
    signs = np.sign(marked).astype(np.int8)
    first, second = at[:-1], at[1:]
    pairs = signs[which[first]] * np.roll(signs, 1, axis=1)[which[second]]
    strength = weight[first] * weight[second] * (passage[first] == passage[second])
    return np.stack([meaning, roles, total(strength, pairs, np.arange(len(pairs)), text[first])])


def _joined(design: Design, meaning: np.ndarray, roles: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Roles and neighbours are at right angles by chance alone, so they share the second half."""
    role_lengths = np.hypot(np.linalg.norm(roles, axis=1), design.faint_roles * np.linalg.norm(meaning, axis=1))
    order = design.role_length * roles / role_lengths.clip(1e-12)[:, None] + design.neighbour_length * unit(neighbours)
    return unit(np.hstack([unit(meaning), order]))


def load_encoder(source: str | os.PathLike[str] | None = None) -> SentenceEncoder:
    """A scikit-learn transformer of texts, with `similarity` and `save`. It goes wherever a `Composer` goes.

    Without a `source`, it is the English encoder that comes with the workbook, which needs no download and sees
    word order. A `source` is a sentence transformer's name on Hugging Face or its folder, or what `save` wrote.
    """
    if source is None:
        return BuiltInEncoder()
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"load_encoder takes a name or a folder, not {brief(source)}: for vectors, see Composer.")
    encoder: SentenceEncoder = Transformer(source)
    with saving.reading(source) as folder:
        if os.path.isfile(folder / composer.ABOUT):  # noqa: PTH113 (pathlib raises on a long name)
            raise InputError(f"{source} holds a Composer: open it with load_composer.")
        if any(os.path.isfile(folder / name) for name in (ABOUT, *PARTS)):  # noqa: PTH113
            encoder = BuiltInEncoder(Path(source).expanduser().resolve())
        encoder._model = encoder._load()  # now, so that a wrong name is refused at once
    return encoder
