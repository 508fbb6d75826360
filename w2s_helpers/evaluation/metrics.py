"""Metrics on many resamples of the items at once, which makes a bootstrap cheap."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import rankdata

from ..machine.jobs import compiled

RESAMPLES = 1000


def resamples(units: np.ndarray) -> np.ndarray:
    """How often each resample, in a row, drew each item, in a column. Row 0 is the data as they are.

    Items of one unit, such as the ratings of one pair, are drawn together.
    """
    distinct, unit_of = np.unique(units, return_inverse=True)
    draws = _draws(len(distinct))
    return draws if np.array_equal(unit_of, np.arange(len(units))) else draws.take(unit_of, axis=1)


@functools.lru_cache(maxsize=16)
def _draws(units: int) -> np.ndarray:
    draws = np.zeros((1 + RESAMPLES, units), np.uint8)
    draws[0] = 1
    _draw(draws[1:], np.random.default_rng(0))
    return draws


@compiled
def _draw(draws: np.ndarray, random: np.random.Generator) -> None:
    for row in draws:
        for _ in range(len(row)):
            row[int(random.random() * len(row))] += 1


def _ratio(above: Any, below: Any) -> np.ndarray:
    return above / np.where(below > 1e-12, below, np.nan)


def _sums(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("ri,i->r", weights, values.astype(float))


# A metric takes predictions, gold values and `weights`, whose rows say how often each resample drew each item. It gives
# a score for each row, NaN where that is not defined, and each item's influence: what it adds to the score.
Measured = tuple[np.ndarray, np.ndarray]


def accuracy(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> Measured:
    """Against a gold of 1, a prediction may be a part of the full marks."""
    marks = (1 - np.abs(predicted - gold)).clip(0)
    return _ratio(_sums(marks, weights), weights.sum(axis=1)), (marks - marks.mean()) / len(marks)


def f1(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> Measured:
    """Twice the right yeses, over the yeses that were said plus those that were due."""
    hits, tries = 2 * predicted * gold, predicted + gold
    scores = _ratio(_sums(hits, weights), _sums(tries, weights))
    return scores, _ratio(hits - tries * scores[0], tries.sum())


def auc(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> Measured:
    """The Mann-Whitney statistic, from the covariance of the ranks with the labels."""
    covariance, _, spread = _moments(*_levels(predicted), *_levels(gold), weights, True, False).T
    # DeLong's influence: from the share of the other class that each item is on the right side of.
    ranks, influence = rankdata(predicted), np.zeros(len(gold))
    for own, sign in ((gold == 1, 1), (gold == 0, -1)):
        if own.any() and not own.all():
            others_below = (ranks[own] - rankdata(predicted[own])) / (~own).sum()
            influence[own] = sign * (others_below - others_below.mean()) / own.sum()
    return 0.5 + _ratio(covariance, spread * weights.sum(axis=1)), influence


def spearman(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> Measured:
    """The correlation of the ranks, which are found again within each resample."""
    return pearson(predicted, gold, weights, ranked=True)


def pearson(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray, ranked: bool = False) -> Measured:
    covariance, first, second = _moments(*_levels(predicted), *_levels(gold), weights, ranked, ranked).T
    if ranked:  # the influence holds the ranks fixed, which is near enough for the ratios that it is used in
        predicted, gold = rankdata(predicted), rankdata(gold)
    x, y = (_ratio(values - values.mean(), values.std()) for values in (predicted, gold))
    influence = (x * y - np.mean(x * y) * (x**2 + y**2) / 2) / len(x)
    return _ratio(covariance, np.sqrt(first * second)), influence


def _levels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    levels, level_of = np.unique(values.astype(float), return_inverse=True)
    return levels, level_of.astype(np.uint32)  # unsigned, which spares compiled loops a check for negative places


@compiled
def _moments(
    xs: np.ndarray,
    x_of: np.ndarray,
    ys: np.ndarray,
    y_of: np.ndarray,
    weights: np.ndarray,
    rank_x: bool,
    rank_y: bool,
) -> np.ndarray:
    """For each resample, the sums of xy, xx and yy about the means."""
    result = np.empty((len(weights), 3))
    for row in range(len(weights)):
        drawn = weights[row]
        x_counts, y_counts = np.zeros(len(xs), np.int32), np.zeros(len(ys), np.int32)
        for item in range(len(drawn)):
            x_counts[x_of[item]] += drawn[item]
            y_counts[y_of[item]] += drawn[item]
        (x, xx), (y, yy) = _centred(xs, x_counts, rank_x), _centred(ys, y_counts, rank_y)
        xy = 0.0
        for item in range(len(drawn)):
            xy += drawn[item] * x[x_of[item]] * y[y_of[item]]
        result[row, 0], result[row, 1], result[row, 2] = xy, xx, yy
    return result


@compiled
def _centred(levels: np.ndarray, counts: np.ndarray, ranked: bool) -> tuple[np.ndarray, float]:
    """Each distinct value, or its mid-rank in this resample, less the mean; and the sum of their squares."""
    values, below, total, squares = np.empty(len(levels)), 0, 0.0, 0.0
    for level in range(len(levels)):
        values[level] = below + counts[level] / 2 if ranked else levels[level] - levels[0]
        below += counts[level]
        total += counts[level] * values[level]
    for level in range(len(levels)):
        values[level] -= total / below
        squares += counts[level] * values[level] ** 2
    return values, squares


METRICS: dict[str, Callable[..., Measured]] = {
    "spearman": spearman,
    "pearson": pearson,
    "accuracy": accuracy,
    "f1": f1,
    "auc": auc,
    "purity": accuracy,  # a cluster's commonest category is the prediction for its words
    "ndcg@10": accuracy,  # each query's is its credit
}
CORRELATIONS = "spearman", "pearson"
