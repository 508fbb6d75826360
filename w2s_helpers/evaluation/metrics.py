"""Metrics under many weightings of the items at once, which makes a bootstrap cheap.

Each takes predictions, gold values and a matrix with one row per resample that says how often each item was
drawn. It returns one score per row, NaN where the score is not defined.
"""

import functools
from collections.abc import Callable

import numpy as np

from ..methods.jit import compiled

RESAMPLES = 1000

Metric = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def resamples(units: np.ndarray) -> np.ndarray:
    """Row 0 is the data as they are. Items of one unit, such as the ratings of one pair, are drawn together."""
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


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 1e-12, below, np.nan)


def accuracy(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _ratio(_sums(predicted == gold, weights), weights.sum(axis=1))


def f1(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _ratio(2 * _sums(predicted * gold, weights), _sums(predicted + gold, weights))


def _sums(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("ri,i->r", weights, values.astype(float))


def pearson(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _correlation(predicted, gold, weights, ranked=False)


def spearman(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _correlation(predicted, gold, weights, ranked=True)


def auc(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Mann-Whitney statistic, from the covariance of the ranks with the labels."""
    covariance, _, spread = _moments(*_levels(predicted), *_levels(gold), weights, True, False).T
    return 0.5 + _ratio(covariance, spread * weights.sum(axis=1))


def _correlation(predicted: np.ndarray, gold: np.ndarray, weights: np.ndarray, ranked: bool) -> np.ndarray:
    covariance, first, second = _moments(*_levels(predicted), *_levels(gold), weights, ranked, ranked).T
    return _ratio(covariance, np.sqrt(first * second))


def _levels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.unique(values.astype(float), return_inverse=True)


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
        x, y = _centred(xs, x_of, weights[row], rank_x), _centred(ys, y_of, weights[row], rank_y)
        xy = xx = yy = 0.0
        for item, weight in enumerate(weights[row]):
            a, b = x[x_of[item]], y[y_of[item]]
            xy, xx, yy = xy + weight * a * b, xx + weight * a * a, yy + weight * b * b
        result[row] = xy, xx, yy
    return result


@compiled
def _centred(levels: np.ndarray, level_of: np.ndarray, weights: np.ndarray, ranked: bool) -> np.ndarray:
    """Each distinct value, or its mid-rank in this resample, less the mean."""
    drawn = np.zeros(len(levels))
    for item, weight in enumerate(weights):
        drawn[level_of[item]] += weight
    values = np.cumsum(drawn) - drawn / 2 if ranked else levels - levels[0]
    return values - (values * drawn).sum() / drawn.sum()


METRICS: dict[str, Metric] = {
    "spearman": spearman,
    "pearson": pearson,
    "accuracy": accuracy,
    "f1": f1,
    "auc": auc,
    "purity": accuracy,  # of each word's cluster's commonest category, as a prediction of its own
}


def best_threshold(similarities: np.ndarray, labels: np.ndarray) -> float:
    """The cut that gets most labels right when everything above it is a yes."""
    known = ~np.isnan(similarities)
    levels, level_of = _levels(similarities[known])
    gain = np.bincount(level_of, np.where(labels[known] == 1, -1, 1), len(levels))  # from calling a level no
    cuts = np.concatenate([[-np.inf], (levels[:-1] + levels[1:]) / 2, levels[-1:]])
    return float(cuts[np.argmax(np.concatenate([[0], np.cumsum(gain)]))])
