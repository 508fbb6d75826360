"""Place words between two poles, after An, Kwak and Ahn (2018)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import stats

from ..machine.errors import InputError, warn
from ..vectors.lookup import dense, embed, guesses, is_known, listed_words, unit
from .neighbours import named_models, unknown_words

Pair = tuple[str, ...]


def axis(
    vectors: KeyedVectors,
    poles: Iterable[tuple[str, str]],
    words: Iterable[str],
    *,
    reruns: Iterable[KeyedVectors] = (),
    guess: bool = False,
) -> pd.DataFrame:
    """Each word's cosine with the mean step from the first pole to the second: below zero is nearer the first.

    `low` and `high` are a 95% interval for the position that many more pairs of `poles` would give, and allow for the
    spread of any `reruns`. With one pair and no reruns there is none. A word that the vectors lack is left out, unless
    `guess` lets them place it by its spelling. A pole is never guessed.
    """
    pairs, words = _pairs(poles), listed_words(words)
    others = [reruns] if isinstance(reruns, KeyedVectors) else list(reruns)
    named_models(dict(enumerate([vectors, *others])))
    named = {"these vectors": vectors}
    problems = unknown_words(named, list(dict.fromkeys(sum(pairs, ()))), spelled_will_do=False)
    usable = [pair for pair, known in zip(pairs, is_known(_steps(vectors, pairs)), strict=True) if known]
    if not usable:
        raise InputError(" ".join(["No pair of poles has two different vectors.", *problems]))
    if len(usable) < len(pairs):
        problems.append(f"The axis rests on {len(usable)} of the {len(pairs)} pairs of poles.")
    warn(*problems, *unknown_words(named, words, spelled_will_do=guess))

    by_pair = _positions(vectors, usable, words, guess)
    by_model = pd.DataFrame([_positions(model, usable, words, guess).mean() for model in [vectors, *others]])
    position = by_pair.mean()
    # Student's interval over the pairs and the models, with Satterthwaite's degrees of freedom.
    variances = pd.DataFrame([by_pair.var() / len(usable), by_model.var()]).clip(lower=1e-30)
    freedoms = pd.DataFrame([by_pair.count(), by_model.count()]) - 1
    variance = variances.sum(min_count=1)
    margin = stats.t.ppf(0.975, variance**2 / (variances**2 / freedoms).sum(min_count=1)) * np.sqrt(variance)
    low, high, stretch = position - margin, position + margin, _stretch(_steps(vectors, usable))

    table = pd.DataFrame({"word": words, "position": position})
    table["low"], table["high"] = (
        np.minimum(low, low * stretch).clip(-1, 1),
        np.maximum(high, high * stretch).clip(-1, 1),
    )
    table["nearer"] = np.where(position < 0, *usable[0])
    if guess and (guessed := guesses(vectors, words)):
        table["guessed_from"] = [guessed.get(word, "") for word in words]
    table.attrs["poles"] = usable[0]
    return table.dropna(subset="position", ignore_index=True)


def _pairs(poles: Iterable[tuple[str, str]]) -> list[Pair]:
    if isinstance(poles, pd.DataFrame):
        poles = poles.itertuples(index=False)
    given: list = list(poles) if isinstance(poles, Iterable) else []
    if all(isinstance(pole, str) for pole in given) and not isinstance(poles, str | dict):
        given = [given]
    pairs = [tuple(listed_words(pair)) for pair in given]
    if {len(pair) for pair in pairs} != {2}:
        raise InputError('poles is a list of pairs of words, such as [("war", "peace"), ("enemy", "ally")].')
    if repeats := len(pairs) - len(set(pairs)):
        warn(f"{repeats} of the pairs of poles repeat an earlier one, and count once.")
    return list(dict.fromkeys(pairs))


def _steps(vectors: KeyedVectors, pairs: list[Pair]) -> np.ndarray:
    """From each first pole to its second, or zero if the vectors lack either."""
    first, second = (dense(unit(embed(vectors, side, guess=False))) for side in zip(*pairs, strict=True))
    return (second - first).astype(float) * (is_known(first) & is_known(second))[:, None]


def _positions(vectors: KeyedVectors, pairs: list[Pair], words: list[str], guess: bool) -> pd.DataFrame:
    """A row for each known pair and a column for each word, whose mean is the word's position."""
    steps, rows = _steps(vectors, pairs), unit(embed(vectors, words, guess=guess))
    steps = steps[is_known(steps)]
    length = max(np.linalg.norm(steps.sum(axis=0)), 1e-12) / max(len(steps), 1)
    return pd.DataFrame(np.where(is_known(rows), steps @ rows.T / length, np.nan))


def _stretch(steps: np.ndarray) -> float:
    """A mean of few steps is lengthened by what is peculiar to each, which pulls every cosine towards zero.

    With more pairs only their common part would remain, whose squared length is the mean product of two steps.
    """
    products = steps @ steps.T
    common = products[~np.eye(len(steps), dtype=bool)].mean() if len(steps) > 1 else products.mean()
    return (products.mean() / max(common, 1e-24)) ** 0.5
