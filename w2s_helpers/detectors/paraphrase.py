"""A detector that is ready to use: boosted trees over 25 measures. tools/train_paraphrase.py makes its weights."""

import functools
import io
import os
from collections.abc import Iterable, Sequence
from itertools import chain, compress, product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import comb, expit
from sklearn.feature_extraction import DictVectorizer

from ..composition.base import PairModel, read_about, write_about
from ..composition.encoder import BuiltInEncoder
from ..composition.texts import as_list, pair_digests
from ..corpora.language import warn_if_foreign
from ..corpora.pipelines import ENGLISH, version
from ..corpora.tokens import words_of
from ..machine import saving
from ..machine.errors import InputError, brief, warn
from ..machine.paths import DETECTOR
from ..reading.tables import value_of
from ..vectors.provenance import TEACHER
from .measures import Difference, evidence
from .simple import overlap, require_short, shares, text_pairs
from .spelling import Tokens, plain, respelled
from .words import Dictionary

ABOUT, PARTS = "detector.json", ("weights.npz", "learned.npy")
_PAIRS_AT_ONCE = 2000
_PARAGRAPH = 200  # words
_EVEN_ODDS, _STEEPNESS = 0.2, 4  # for long texts: the share of their trigrams at which the verdict turns, and how fast
# How far `fit` expects a weight to move: that of the trees' verdict, the bias, a word's, and a measure's for each of
# its standard deviations. So a few pairs move little but the threshold, and thousands move everything.
_LEEWAY = {"trees": 0.5, "bias": 3.0}
_WORD_LEEWAY, _MEASURE_LEEWAY = 0.2, 0.3


class _Weights(NamedTuple):
    file: bytes
    arrays: dict[str, np.ndarray]
    dictionary: Dictionary
    encoder: BuiltInEncoder


def _read(path: Path, encoder: BuiltInEncoder) -> _Weights:
    file = path.read_bytes()
    arrays = dict(np.load(io.BytesIO(file)))
    return _Weights(file, arrays, Dictionary(arrays), encoder)


_shipped = functools.cache(lambda: _read(DETECTOR, BuiltInEncoder()))


class Paraphrase(PairModel):
    """The probability that two English sentences say the same thing, from boosted trees over how they differ.

    It needs no fitting, but `fit` teaches it what your own pairs call the same, and `save` keeps that.
    With `use_vectors=False` it is the same detector, trained and run without word vectors or the encoder.
    """

    threshold: ClassVar[float] = 0.5
    holds_wordnet: ClassVar[bool] = True
    language: ClassVar[str] = "en"
    track: ClassVar[str] = TEACHER
    learned_from: ClassVar = BuiltInEncoder.learned_from

    def __init__(self, use_vectors: bool = True) -> None:
        self.use_vectors = use_vectors
        self._kept: _Weights | None = None  # those of a saved detector, in place of the ones in the box
        self._own: dict[str, float] = {}  # what `fit` adds to the log odds for each unit of a measure or a word
        self._own_digests = np.zeros(0, np.uint64)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def _weights(self) -> _Weights:
        return self._kept or _shipped()

    @property
    def learned_digests(self) -> np.ndarray:
        """A hash of each pair that it learned from, in training or in `fit`. It is never scored on those."""
        return np.concatenate([self._weights.arrays["digests"], self._own_digests])

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Of each text in `first` with the one at its place in `second`. NaN where one is missing or has no words."""
        pairs, usable = self._usable(first, second, "get no probability")
        result = np.full(len(usable), np.nan)
        if tokens := _in_order(pairs):
            result[usable] = expit(self._log_odds(self._measured(tokens)[0], tokens))
        return result

    def fit(self, first: Sequence[str], second: Sequence[str], labels: Sequence[Any]) -> Self:
        """Learn from pairs of `first` and `second` whose `labels` are 1 and 0, True and False, or yes and no.

        A few dozen pairs set how strict it is, and thousands teach it which differences and words matter.
        A second call forgets the first.
        """
        pairs, usable = self._usable(first, second, "are left out")
        answers = _yes_or_no(labels, len(usable))[usable]
        if len(set(answers)) < 2:
            raise InputError("fit needs some pairs that say the same and some that do not.")
        table = self._measured(tokens := _in_order(pairs))[0]
        table = table.assign(trees=self._by_trees(table), bias=1.0)
        rows = [row | wording for row, wording in zip(table.to_dict("records"), _wordings(tokens), strict=True)]
        self._own = _corrections(rows, table["trees"].to_numpy(), answers)
        self._own_digests = pair_digests(pd.DataFrame(pairs, columns=["first", "second"]))
        return self

    def explain(self, first: str, second: str) -> pd.DataFrame:
        """Which words decided the verdict on the sentences `first` and `second`.

        There is a row for each kind of difference, with the words that each sentence has. Its `push` is how far it
        moved the log of the odds: below 0 towards no, and above 0 towards yes. The last row is the verdict without
        any of those, from the encoder's view and the wording that is shared. The pushes add up to the verdict.
        """
        if not all(map(words_of, pair := text_pairs([first], [second])[0])):
            raise InputError(f"Both sentences need a word: {brief(pair)}.")
        tokens = _in_order(self._usable([first], [second], "")[0])
        table, (differences,) = self._measured(tokens)
        found = {name: each for name, each in differences.items() if each.first or each.second}
        # A push is Shapley's value: what a difference adds, on average over the orders in which they could be added.
        worlds = np.array(list(product([0, 1], repeat=len(found))), bool)
        table = table.loc[[0] * len(worlds)]
        for has_it, each in zip(worlds.T, found.values(), strict=True):
            table.loc[~has_it, list(each.measures)] = 0
        scores = self._log_odds(table, tokens)
        rows = {}
        for has_it, (name, each) in zip(worlds.T, found.items(), strict=True):
            weights = 1 / comb(len(found) - 1, worlds[~has_it].sum(axis=1)) / len(found)
            sides = [", ".join(dict.fromkeys(words)) for words in (each.first, each.second)]
            sides = sides[::-1] if plain(pair[0]) > plain(pair[1]) else sides
            rows[name] = [*sides, weights @ (scores[has_it] - scores[~has_it])]
        reasons = sorted(rows.items(), key=lambda row: row[1][2], reverse=bool(scores[-1] > 0))
        rows = dict(reasons) | {"the sentences as wholes": ["", "", scores[0]]}
        return pd.DataFrame.from_dict(rows, "index", columns=["first", "second", "push"])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write it to `folder` with its encoder, so that `load_detector` gives the same answers in any later release.

        Of the pairs that it was fitted on, the folder holds only hashes, and weights for the words that recur.
        """
        with saving.writing(folder, ABOUT) as draft:
            (draft / PARTS[0]).write_bytes(self._weights.file)
            np.save(draft / PARTS[1], self._own_digests)
            if self.use_vectors:
                self._weights.encoder.save(draft / "encoder")
            write_about(draft / ABOUT, PARTS, use_vectors=self.use_vectors, parser=version(ENGLISH), own=self._own)

    def _usable(self, first: Any, second: Any, fate: str) -> tuple[list[tuple[str, str]], np.ndarray]:
        """The pairs with words on both sides, and which those are. It checks them before the slow work."""
        pairs = text_pairs(_blank_if_missing(first), _blank_if_missing(second))
        usable = np.array([all(map(words_of, pair)) for pair in pairs], bool)
        if not usable.all():
            warn(f"{(~usable).sum():,} pairs have a text without words, and {fate}: {brief(pairs[usable.argmin()])}.")
        texts = list(chain(*compress(pairs, usable)))
        require_short(map(words_of, texts))
        warn_if_foreign(texts, "Paraphrase (English)", common=self._weights.dictionary.common_words)
        return list(compress(pairs, usable)), usable

    def _measured(self, pairs: list[tuple[Tokens, Tokens]]) -> tuple[pd.DataFrame, list[dict[str, Difference]]]:
        """A row of measures for each pair, and the differences of the last few."""
        _, arrays, dictionary, encoder = self._weights
        tables = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            batch = tuple(pairs[start : start + _PAIRS_AT_ONCE])
            table, contrasts, differences = evidence(batch, dictionary, encoder if self.use_vectors else None)
            tables.append(table.assign(**{name: distances(rows, arrays[name]) for name, rows in contrasts.items()}))
        return pd.concat(tables).assign(trigrams=[shares(*pair, 3)[0] for pair in pairs]), differences

    def _by_trees(self, table: pd.DataFrame) -> np.ndarray:
        """They learned from sentences, and in long texts nearly every word finds a partner by chance.

        So beyond a paragraph, the verdict passes by degrees to the wording that the two share.
        """
        arrays, variant = self._weights.arrays, "with" if self.use_vectors else "without"
        batches = np.array_split(table.to_numpy(), len(table) // _PAIRS_AT_ONCE + 1)
        scores = np.hstack([walk(rows, arrays[f"{variant} nodes"], arrays[f"{variant} roots"]) for rows in batches])
        trust = (_PARAGRAPH / table["length"].to_numpy()).clip(max=1)
        return trust * scores + (1 - trust) * _STEEPNESS * np.log(table["trigrams"].to_numpy().clip(0.01) / _EVEN_ODDS)

    def _log_odds(self, table: pd.DataFrame, pairs: list[tuple[Tokens, Tokens]]) -> np.ndarray:
        """With what `fit` has learned. One of the `pairs` may stand for all the rows."""
        table = table.assign(trees=self._by_trees(table), bias=1.0)
        scores = table["trees"].to_numpy() + table.to_numpy() @ [self._own.get(name, 0) for name in table]
        wordings = _wordings(pairs) if self._own else [{}]
        return scores + [sum(self._own.get(name, 0) * value for name, value in row.items()) for row in wordings]


def load_detector(folder: str | os.PathLike[str]) -> Paraphrase:
    """What `Paraphrase.save` wrote to `folder`."""
    with saving.reading(folder) as saved:
        if not any((saved / name).is_file() for name in (ABOUT, *PARTS)):
            raise InputError(f"{folder} is not a folder that Paraphrase.save wrote.")
        about = read_about(saved / ABOUT, PARTS)
        detector = Paraphrase(about["use_vectors"])
        detector._kept = _read(saved / PARTS[0], BuiltInEncoder(saved / "encoder"))
        if detector.use_vectors:
            detector._kept.encoder.word_vectors(["a"])  # reads it now, so that the detector outlives its folder
        detector._own, detector._own_digests = about["own"], np.load(saved / PARTS[1])
    if about["parser"] != version(ENGLISH):
        warn(f"This detector was saved with version {about['parser']} of {ENGLISH}: install that for the same answers.")
    return detector


def distances(contrasts: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """Squared lengths, where a direction counts for much if it changes a claim and for little if it only rewords."""
    return np.einsum("ij,ij->i", contrasts @ metric.astype(np.float32), contrasts)


def walk(rows: np.ndarray, nodes: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """Send each row down every tree, and add up the leaves that it reaches. A leaf leads to itself."""
    at = np.tile(roots, (len(rows), 1))
    while True:
        here = nodes[at]
        goes_left = np.take_along_axis(rows, here["measure"], axis=1) <= here["threshold"]
        if np.array_equal(following := np.where(goes_left, here["left"], here["right"]), at):
            return here["value"].sum(axis=1, dtype=float)
        at = following


def _blank_if_missing(texts: Sequence[str]) -> Sequence[str]:
    if isinstance(texts, str | set | frozenset):  # refused later, with advice
        return texts
    return [text if np.iterable(text) else "" for text in as_list(texts)]  # type: ignore[misc]


def _in_order(pairs: Iterable[tuple[str, str]]) -> list[tuple[Tokens, Tokens]]:
    """The tokens of each pair, whose texts are sorted first so that their own order does not matter."""
    return [respelled(*sorted(pair, key=plain)) for pair in pairs]


def _yes_or_no(labels: Any, count: int) -> np.ndarray:
    if isinstance(labels, str | dict | set) or not np.iterable(labels) or len(labels := as_list(labels)) != count:
        raise InputError(f"Give a list of labels, with one for each of the {count:,} pairs.")
    values = [value_of(str(label).strip()) for label in labels]
    for number, (label, value) in enumerate(zip(labels, values, strict=True), 1):
        if value not in (0, 1):
            advice = "Use 1 and 0, True and False, or yes and no, as `ratings >= 4` or `labels == 'same'` gives."
            raise InputError(f"The label of pair {number} is {brief(label)}. {advice}")
    return np.array(values, float)


def _wordings(pairs: list[tuple[Tokens, Tokens]]) -> list[dict[str, float]]:
    """What only `fit` weighs: the measures of `overlap`, and which words both sentences have and which only one."""
    rows = []
    for (a, b), measures in zip(pairs, overlap(*zip(*pairs, strict=True)).tolist(), strict=True):
        words = {f"{'both' if word in a and word in b else 'one'}: {word}": 1.0 for word in a + b}
        rows.append(words | {f"overlap {number}": value for number, value in enumerate(measures)})
    return rows


def _corrections(rows: list[dict[str, float]], log_odds: np.ndarray, answers: np.ndarray) -> dict[str, float]:
    """A logistic regression that starts from the trees' `log_odds`, with a normal prior on each weight."""
    columns = DictVectorizer()
    table = columns.fit_transform(rows)
    names = columns.feature_names_
    is_word = np.array([": " in name for name in names])
    means, leeways = np.zeros(len(names)), _WORD_LEEWAY * (table.getnnz(axis=0) > 2)
    measures = table[:, ~is_word].toarray()
    means[~is_word], leeways[~is_word] = measures.mean(axis=0), _MEASURE_LEEWAY / (measures.std(axis=0) + 0.1)
    for name, leeway in _LEEWAY.items():
        means[names.index(name)], leeways[names.index(name)] = 0, leeway

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        scores = log_odds + table @ (steps * leeways) - means @ (steps * leeways)
        errors = expit(scores) - answers
        slopes = (table.T @ errors - means * errors.sum()) * leeways + steps
        return (np.logaddexp(0, scores) - answers * scores).sum() + steps @ steps / 2, slopes

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x * leeways
    weights[names.index("bias")] -= means @ weights
    return {name: weight for name, weight in zip(names, weights.tolist(), strict=True) if weight}
