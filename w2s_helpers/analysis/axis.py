"""Place words between two poles, after An, Kwak and Ahn (2018)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import stats

from ..machine.errors import InputError, warn
from ..vectors.lookup import dense, embed, guesses, is_known, listed_words, unit
from .neighbours import unknown_words

_POLES = 'poles is a list of pairs of words, such as [("war", "peace"), ("enemy", "ally")].'


class _Steps(NamedTuple):
    """From the first pole to the second, for each pair that a model knows."""

    pairs: list[tuple[str, str]]
    with_words: np.ndarray  # dot products, a column for each word, and NaN for an unknown one
    with_each_other: np.ndarray

    def length(self) -> float:
        """Of the mean step."""
        return max(float(self.with_each_other.mean()), 1e-24) ** 0.5

    def positions(self) -> np.ndarray:
        return self.with_words.mean(axis=0) / self.length()


def axis(
    vectors: KeyedVectors,
    poles: Iterable[tuple[str, str]],
    words: Iterable[str],
    *,
    reruns: Iterable[KeyedVectors] = (),
    guess: bool = False,
) -> pd.DataFrame:
    """Each word's cosine with the mean step from the first pole to the second: below zero is nearer the first.

    `low` and `high` are a 95% interval for the position that many more pairs of the same kind would give. It leaves
    out zero just when a t-test over the pairs does. Two or three pairs say little, so it is then wide. With one pair
    and no reruns there is no interval.

    Args:
        vectors: Word vectors.
        poles: Pairs of words, each in the same order.
        words: The words to place.
        reruns: More models of the same text, as `reruns` gives. The interval then allows for their spread too.
        guess: A word that the vectors lack is left out, with a warning. With True, it is placed by its spelling where
            they can do that, and the column `guessed_from` says from what. A pole is never guessed.

    Example:
        >>> poles = [("cold", "hot"), ("cool", "warm"), ("freezing", "boiling")]
        >>> w2s.axis(w2s.load_vectors("wiki"), poles, ["snow", "oven"])["nearer"].tolist()
        ['cold', 'hot']
    """
    pairs = _pairs(poles)
    words = listed_words(words)
    others = [reruns] if isinstance(reruns, KeyedVectors) else list(reruns)
    for model in [vectors, *others]:
        if not isinstance(model, KeyedVectors):
            raise InputError(f"axis takes word vectors, as load_vectors gives, not a {type(model).__name__}.")

    named = {"these vectors": vectors}
    problems = unknown_words(named, list(dict.fromkeys(pole for pair in pairs for pole in pair)), spelled_will_do=False)
    steps = _steps(vectors, pairs, words, guess)
    if steps is None:
        raise InputError(" ".join(["No pair of poles has two different vectors.", *problems]))
    if len(steps.pairs) < len(pairs):
        problems.append(f"The axis rests on {len(steps.pairs)} of the {len(pairs)} pairs of poles.")
    warn(*problems, *unknown_words(named, words, spelled_will_do=guess))

    again = [_steps(model, steps.pairs, words, guess) for model in others]
    low, high = _interval(steps, [each for each in again if each is not None])
    table = pd.DataFrame({"word": words, "position": steps.positions(), "low": low, "high": high})
    table["nearer"] = np.where(table["position"] < 0, *steps.pairs[0])
    if guess and (guessed := guesses(vectors, words)):
        table["guessed_from"] = [guessed.get(word, "") for word in words]
    table.attrs["poles"] = steps.pairs[0]
    return table.dropna(subset="position", ignore_index=True)


def _pairs(poles: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    if isinstance(poles, pd.DataFrame):
        poles = poles.itertuples(index=False)
    if isinstance(poles, str | dict) or not isinstance(poles, Iterable):
        raise InputError(_POLES)
    given: list = list(poles)
    if len(given) == 2 and all(isinstance(pole, str) for pole in given):
        given = [given]
    pairs = [listed_words(pair) for pair in given]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError(_POLES)
    distinct = list(dict.fromkeys((first, second) for first, second in pairs))
    if len(distinct) < len(pairs):
        warn(f"{len(pairs) - len(distinct)} of the pairs of poles repeat an earlier one, and count once.")
    return distinct


def _steps(vectors: KeyedVectors, pairs: list[tuple[str, str]], words: list[str], guess: bool) -> _Steps | None:
    first, second = (unit(embed(vectors, side, guess=False)) for side in zip(*pairs, strict=True))
    usable = np.flatnonzero(is_known(first) & is_known(second) & is_known(second - first))
    if not len(usable):
        return None
    steps = (second - first)[usable].astype(float)
    rows = unit(embed(vectors, words, guess=guess))
    with_words = np.where(is_known(rows), dense(steps @ rows.T), np.nan)
    return _Steps([pairs[at] for at in usable], with_words, dense(steps @ steps.T))


def _interval(steps: _Steps, reruns: Sequence[_Steps]) -> tuple[np.ndarray, np.ndarray]:
    """Student's interval over the pairs and the models, with Satterthwaite's degrees of freedom."""
    count, positions = len(steps.pairs), steps.positions()
    variances, freedoms = [], []
    if count > 1:
        variances.append(steps.with_words.var(axis=0, ddof=1) / count / steps.length() ** 2)
        freedoms.append(np.full(len(positions), count - 1))
    if reruns:
        models = pd.DataFrame([positions, *(each.positions() for each in reruns)])
        variances.append(models.var().to_numpy())
        freedoms.append(models.count().to_numpy() - 1)
    parts = pd.DataFrame(variances, columns=range(len(positions)), dtype=float).clip(lower=1e-30)
    variance = parts.sum(min_count=1)
    freedom = variance**2 / (parts**2 / np.reshape(freedoms, parts.shape)).sum(min_count=1)
    margin = (stats.t.ppf(0.975, freedom) * np.sqrt(variance)).to_numpy()

    # A mean of few steps is lengthened by what is peculiar to each, which pulls every cosine towards zero. With more
    # pairs only their common part would remain, and its squared length is the mean product of two different steps.
    stretch = 1.0
    if count > 1:
        common = steps.with_each_other[~np.eye(count, dtype=bool)].mean()
        stretch = steps.length() / max(common, 1e-24) ** 0.5
    low, high = positions - margin, positions + margin
    return np.minimum(low, low * stretch).clip(-1, 1), np.maximum(high, high * stretch).clip(-1, 1)
