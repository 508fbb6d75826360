"""A detector that is ready to use: boosted trees over 143 measures. tools/train_paraphrase.py makes its weights."""

import functools
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from ..composition.base import PairModel
from ..composition.encoder import BuiltInEncoder
from ..composition.texts import as_list, common_words, unpacked
from ..corpora.language import warn_if_foreign
from ..corpora.parsing import parse_sentences
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Sentence
from ..corpora.tokens import is_word, likely_spaces, words_of
from ..machine.errors import InputError, InputWarning, brief, warn
from ..machine.paths import DETECTOR
from ..vectors.loading import load_vectors
from ..vectors.lookup import cosines, rarity
from ..vectors.provenance import DICTIONARY, TEACHER
from .claims import Claim, matchings
from .edits import Edit, edits
from .lexicon import Dictionary, Knowledge, in_the_same_units, spelled_out
from .simple import overlap, require_short, shares, text_pairs

FORMAT = 2
# The trees are plain arrays, so that their file holds no pickle. A leaf leads to itself.
NODE = np.dtype([("measure", "i2"), ("threshold", "f8"), ("left", "i4"), ("right", "i4"), ("value", "f4")])
_PAIRS_AT_ONCE = 2000
_SMILEY, _FACES = re.compile(r"(?<!\S):-?([()])(?!\w)"), {")": "😊", "(": "😢"}
_PARAGRAPH = 200  # words
_EVEN_ODDS, _STEEPNESS = 0.2, 4  # for long texts: the share of their trigrams at which the verdict turns, and how fast


class Paraphrase(PairModel):
    """The probability that two English sentences say the same thing, from boosted trees over how they differ.

    With `use_vectors=False` it is the same detector, trained and run without word vectors or the encoder.
    """

    threshold: ClassVar[float] = 0.5
    holds_wordnet: ClassVar[bool] = True
    language: ClassVar[str] = "en"
    learned_from: ClassVar = ("msrp-train", "paws-dev", "stsb-train")

    def __init__(self, use_vectors: bool = True) -> None:
        self.use_vectors = use_vectors

    @property
    def track(self) -> str:
        """It always has a dictionary, and its encoder had a teacher."""
        return TEACHER if self.use_vectors else DICTIONARY

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`. NaN where one is missing or has no words."""
        pairs = list(map(_readable, text_pairs(_blank_if_missing(first), _blank_if_missing(second))))
        usable = np.array([all(map(words_of, pair)) for pair in pairs], bool)
        if not usable.all():
            example = pairs[usable.argmin()]
            warn(f"{(~usable).sum():,} pairs have a text without words, and get no probability: {brief(example)}.")
        pairs = list(compress(pairs, usable))
        _check(pairs)
        batches = (pairs[start : start + _PAIRS_AT_ONCE] for start in range(0, len(pairs), _PAIRS_AT_ONCE))
        result = np.full(len(usable), np.nan)
        result[usable] = [expit(score) for batch in batches for score in self._judge(batch)[0]]
        return result

    def explain(self, first: str, second: str) -> pd.DataFrame:
        """Which words decided the verdict on the sentences `first` and `second`.

        There is a row for each kind of difference, with the words that each sentence has. Its `push` is how far it
        moved the log of the odds: below 0 towards no, and above 0 towards yes. The last row holds all else, such as
        the encoder's cosine and the words that are shared. The pushes add up to the verdict.
        """
        (pair,) = map(_readable, text_pairs([first], [second]))
        if not all(map(words_of, pair)):
            raise InputError(f"Both sentences need a word: {brief(pair)}.")
        _check([pair])
        (score,), (pushes,), (edits,) = self._judge([pair])
        rows = {}
        start = 0
        for name, edit in edits.items():
            end = start + len(edit.measures)
            if edit.words:
                sides = [", ".join(filter(None, side)) for side in zip(*edit.words, strict=True)]
                if pair[0] > pair[1]:  # they were judged in the other order
                    sides.reverse()
                rows[name] = [*sides, pushes[start:end].sum()]
            start = end
        table = pd.DataFrame.from_dict(rows, "index", columns=["first", "second", "push"]).astype({"push": float})
        table = table.sort_values("push", ascending=bool(score < 0))
        table.loc["the sentences as wholes"] = ["", "", score - table["push"].sum()]
        return table

    def _judge(self, pairs: list[tuple[str, str]]) -> tuple[np.ndarray, np.ndarray, list[dict[str, Edit]]]:
        """Log odds, pushes and edits. Each pair is put in alphabetical order, so that its own order does not matter."""
        pairs = [(min(pair), max(pair)) for pair in pairs]
        arrays, marks, dictionary = _weights()
        name = "with" if self.use_vectors else "without"
        encoder = BuiltInEncoder() if self.use_vectors else None
        rows, edits = evidence(pairs, Knowledge(dictionary, _wiki(), encoder, arrays[f"{name} synonyms"]))
        by_words = [sum(marks.get(mark, 0) for mark in sorted(word_marks(pair))) for pair in pairs]
        scores, pushes = walk(np.column_stack([rows, by_words]), arrays[f"{name} nodes"], arrays[f"{name} roots"])

        # The trees learned from sentences, and in long texts nearly every word finds a partner by chance.
        # So beyond a paragraph, the verdict passes by degrees to the wording that the two share.
        for row, pair in enumerate(pairs):
            a, b = map(words_of, pair)
            if (trust := _PARAGRAPH / max(len(a), len(b))) < 1:
                by_wording = _STEEPNESS * np.log(max(shares(a, b, 3)[0], 0.01) / _EVEN_ODDS)
                scores[row] = trust * scores[row] + (1 - trust) * by_wording
                pushes[row] *= trust
        return scores, pushes, edits


def _blank_if_missing(texts: Sequence[str]) -> Sequence[str]:
    if isinstance(texts, str | set | frozenset):  # refused later, with advice
        return texts
    return [text if np.iterable(text) else "" for text in as_list(texts)]  # type: ignore[misc]


def _readable(pair: tuple[str, str]) -> tuple[str, str]:
    """Lower case for a text in capitals, whose words would be parsed as names. Names for the emoji that differ.

    An emoji that is only added changes the tone and not the claim, so it stays a sign.
    """
    first, second = (text.lower() if text.isupper() else text for text in pair)
    if _SMILEY.search(first) and _SMILEY.search(second):
        first, second = (_SMILEY.sub(lambda face: _FACES[face[1]], text) for text in (first, second))
    a, b = ({sign for sign in text if unicodedata.category(sign) == "So"} for text in (first, second))
    names = {ord(sign): f" {unicodedata.name(sign).lower()} " for sign in a ^ b if a - b and b - a}
    return first.translate(names), second.translate(names)


def _check(pairs: list[tuple[str, str]]) -> None:
    """Before the slow work: refuse a text that is too long, and say so if some are not English."""
    texts = list(chain(*pairs))
    require_short(map(words_of, texts))
    warn_if_foreign(texts, "Paraphrase (English)", common=common_words(_wiki()))


_wiki = functools.cache(lambda: load_vectors("wiki"))


@functools.cache
def _weights() -> tuple[dict[str, np.ndarray], dict[str, float], Dictionary]:
    """The file's arrays, the weight of each of `word_marks`, and the dictionary."""
    with np.load(DETECTOR) as file:
        arrays = dict(file)
    if arrays["format"] != FORMAT:
        raise InputError(f"{DETECTOR} does not belong to this release of the workbook.")
    marks = dict(zip(unpacked(arrays["marks"]), arrays["mark weights"].tolist(), strict=True))
    return arrays, marks, Dictionary(arrays)


def walk(rows: np.ndarray, nodes: np.ndarray, roots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Send each row down every tree. Its score is the sum of the leaves that it reaches.

    With it come its pushes: for each measure, how far the forks on that measure moved the score.
    """
    at = np.tile(roots, (len(rows), 1))
    row_starts = rows.shape[1] * np.arange(len(rows))[:, None]
    pushes = np.zeros(rows.size)
    while True:
        here = nodes[at]
        cells = row_starts + here["measure"]
        following = np.where(rows.ravel()[cells] <= here["threshold"], here["left"], here["right"])
        if np.array_equal(following, at):
            return here["value"].sum(axis=1, dtype=float), pushes.reshape(rows.shape)
        pushes += np.bincount(cells.ravel(), (nodes["value"][following] - here["value"]).ravel(), rows.size)
        at = following


def _parse_in_memory(texts: Sequence[Sequence[str]]) -> list[Sentence]:
    """Not through the cache, which would keep a copy of the user's text."""
    return list(parse_sentences(((list(tokens), likely_spaces(tokens)) for tokens in texts), ENGLISH))


@functools.lru_cache(maxsize=8)  # the two variants are often asked about the same pairs
def _claims(texts: tuple[tuple[str, ...], ...], dictionary: Dictionary, parse: Callable) -> list[Claim]:
    return [Claim(sentence, dictionary) for sentence in parse(texts)]


def evidence(
    pairs: Sequence[tuple[str, str]], knowledge: Knowledge, parse: Callable = _parse_in_memory
) -> tuple[np.ndarray, list[dict[str, Edit]]]:
    """A row of measures for each pair, and its edits. A row has the edits' measures in order, then those of the whole.

    Every text must have a word.
    """
    tokens = [(spelled_out(first), spelled_out(second)) for first, second in pairs]
    tokens = [(first, in_the_same_units(first, second)) for first, second in tokens]
    texts = tuple(dict.fromkeys(map(tuple, chain(*tokens))))
    claim_of = dict(zip(texts, _claims(texts, knowledge.dictionary, parse), strict=True))
    claims = [(claim_of[tuple(first)], claim_of[tuple(second)]) for first, second in tokens]
    words = list({word.text for claim in claim_of.values() for word in claim.words})
    weights = dict(zip(words, rarity(knowledge.wiki, words).tolist(), strict=True))

    found = [
        edits(a, b, matching, weights) for (a, b), matching in zip(claims, matchings(claims, knowledge), strict=True)
    ]
    of_edits = np.array([[value for edit in each.values() for value in edit.measures] for each in found], float)
    first, second = ([" ".join(text) for text in side] for side in zip(*tokens, strict=True))
    columns = [of_edits, overlap(first, second)]
    if knowledge.encoder is not None:
        columns.append(_by_encoder(knowledge.encoder, first, second, claims))
    return np.hstack(columns).astype(np.float32), found


def _by_encoder(
    encoder: BuiltInEncoder, first: list[str], second: list[str], claims: list[tuple[Claim, Claim]]
) -> np.ndarray:
    """The cosines of the meanings, of the orders, and of what is left when the shared words are struck out.

    The last tells a rewording from another claim, where a shared topic makes the first high for both.
    """
    rest_of_first = [_rest(a, b) for a, b in claims]
    rest_of_second = [_rest(b, a) for a, b in claims]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # scraps can look foreign; the texts have been checked
        rows = np.asarray(encoder.transform([*first, *second, *rest_of_first, *rest_of_second]))
    a, b, rest_of_a, rest_of_b = np.split(rows[:, : encoder.meaning_size], 4)
    order_of_a, order_of_b, _, _ = np.split(rows[:, encoder.meaning_size :], 4)
    # How much of what only one sentence says is there, in other words, in the whole of the other.
    echoes = np.sort(np.nan_to_num([cosines(rest_of_a, b), cosines(rest_of_b, a)], nan=1), axis=0)
    columns = [cosines(a, b), cosines(order_of_a, order_of_b), cosines(rest_of_a, rest_of_b), *echoes]
    return np.nan_to_num(np.column_stack(columns), nan=1)


def _rest(claim: Claim, other: Claim) -> str:
    shared = set(other.tokens)
    return " ".join(token for token in claim.tokens if token not in shared and is_word(token))


def word_marks(pair: tuple[str, str]) -> list[str]:
    """That only one side has "said" means little, and that only one has "not" means much."""
    a, b = (set(words_of(text)) for text in pair)
    return [f"both {word}" for word in a & b] + [f"one {word}" for word in a ^ b]
