"""Every interval and test of the scores, on made-up data whose truth is known.

Run this file as a script for the figures in docs/methods.md, which rest on more runs.
"""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from w2s_helpers.evaluation.intervals import (
    Outcome,
    difference,
    estimate,
    gap_interval,
    mean_of,
    paired_tests,
    score_interval,
    verdict,
)
from w2s_helpers.evaluation.word_tasks import Categories
from w2s_helpers.vectors.kinds import keyed

pytestmark = pytest.mark.simulation

RUNS = 200
# Three standard errors from 5%, in so many runs.
MOST_MISSES = 0.05 + 3 * np.sqrt(0.05 * 0.95 / RUNS)

# A world draws one data set, and gives a function that draws a model's outcome on it. All its models are equally good.


def ratings(items, noise=1.0, raters=1, tails=30):
    def world(random):
        truth = random.standard_t(tails, items)
        gold = truth.repeat(raters) + random.normal(0, 0.5, items * raters)
        units = np.arange(items).repeat(raters)
        return lambda: Outcome((truth + noise * random.standard_t(tails, items)).repeat(raters), gold, units)

    return world


def pairs_of(texts, pairs=None, hubs=None):
    """All pairs of so many texts, some of them, or each text with one of a few hubs. A text sways all its pairs."""
    if hubs:
        members = np.column_stack([np.arange(hubs, texts) % hubs, np.arange(hubs, texts)])
    else:
        members = np.random.default_rng(0).permutation(list(combinations(range(texts), 2)))[:pairs]

    def effects(random):
        return random.normal(0, 0.7, texts)[members].sum(axis=1) + random.normal(size=len(members))

    return members.astype(np.uint64) + 1, effects


def shared_texts(*arguments, **options):
    members, effects = pairs_of(*arguments, **options)

    def world(random):
        gold = effects(random)
        return lambda: Outcome(gold + 1.5 * effects(random), gold, None, members)

    return world


def analogies(word_pairs):
    members, effects = pairs_of(word_pairs)
    return lambda random: lambda: Outcome((effects(random) > -0.5) * 1.0, np.ones(len(members)), None, members)


def answers(items, right):
    return lambda random: lambda: Outcome((random.random(items) < right) * 1.0, np.ones(items))


def queries(items):
    return lambda random: lambda: Outcome(random.beta(0.6, 1.2, items), np.ones(items))


def labels(items, yes, apart, decided=False):
    def world(random):
        gold = (random.random(items) < yes) * 1.0
        gold[:2] = 0, 1

        def model():
            scores = apart * gold + random.normal(size=items)
            return Outcome((scores > apart / 2) * 1.0 if decided else scores, gold)

        return model

    return world


def categories(kinds, each, noise):
    words = [f"w{number}" for number in range(kinds * each)]
    task = Categories("", pd.DataFrame({"word": words, "category": np.arange(kinds).repeat(each)}))
    centres = np.random.default_rng(0).normal(size=(kinds, 10)).repeat(each, axis=0)

    def world(random):
        meanings = centres + random.normal(0, noise, centres.shape)

        def model():
            vectors = keyed(words, meanings + random.normal(0, noise, centres.shape), np.ones(len(words)))
            return task.outcomes(vectors)["purity"]

        return model

    return world


WORLDS = {
    "Spearman, 8 pairs": ("spearman", ratings(8)),
    "Spearman, 25 pairs": ("spearman", ratings(25)),
    "Spearman near 1, 25 pairs": ("spearman", ratings(25, 0.1)),
    "Pearson, 25 pairs": ("pearson", ratings(25)),
    "Pearson, heavy tails": ("pearson", ratings(150, tails=5)),
    "8 ratings of each pair": ("spearman", ratings(40, raters=8)),
    "all pairs of 25 texts": ("spearman", shared_texts(25)),
    "300 pairs of 100 words": ("spearman", shared_texts(100, 300)),
    "15 texts, each in 12 pairs": ("pearson", shared_texts(195, hubs=15)),
    "analogies from 25 word pairs": ("accuracy", analogies(25)),
    "accuracy, 5 items": ("accuracy", answers(5, 0.7)),
    "accuracy, 30 items": ("accuracy", answers(30, 0.6)),
    "accuracy near 1": ("accuracy", answers(60, 0.97)),
    "accuracy near 0": ("accuracy", answers(200, 0.004)),
    "F1, 60 items": ("f1", labels(60, 0.5, 1.5, decided=True)),
    "F1, a rare class": ("f1", labels(150, 0.08, 3, decided=True)),
    "AUC, 30 items": ("auc", labels(30, 0.5, 1)),
    "AUC near 1": ("auc", labels(40, 0.5, 2.8)),
    "AUC, a rare class": ("auc", labels(150, 0.06, 1.2)),
    "nDCG, 25 queries": ("ndcg@10", queries(25)),
    "purity, 45 words": ("purity", categories(5, 9, 0.8)),
    "purity, 200 words": ("purity", categories(10, 20, 0.7)),
}


def misses(name, runs=RUNS):
    """How often a score's interval misses the mean score, and how often two equal models are told apart."""
    metric, world = WORLDS[name]
    random = np.random.default_rng(0)
    intervals, alarms, scores = [], [], []
    for _ in range(runs):
        model = world(random)
        first, second = model(), model()
        everything = np.ones(len(first.gold), bool)
        one, other = estimate(metric, first, everything), estimate(metric, second, everything)
        intervals.append(score_interval(metric, first, everything, one))
        alarms.append(verdict(*gap_interval(one - other)) in ("better", "worse"))
        scores += [one.value, other.value]
    _, low, high = np.transpose(intervals)
    truth = np.nanmean(scores)
    return np.mean(~((low <= truth) & (truth <= high))), np.mean(alarms), np.mean(high - low) / (3.92 * np.std(scores))


def best_of(models, runs=RUNS, handicap=0.0):
    """How often any of several equal models is called worse than the best. The last may have a handicap."""
    random = np.random.default_rng(0)
    alarms, found = [], []
    for _ in range(runs):
        gold = random.normal(size=100)
        noises = [1.0] * (models - 1) + [1 + handicap]
        outcomes = [Outcome(gold + noise * random.normal(size=100), gold) for noise in noises]
        scores = {at: estimate("pearson", outcome, np.ones(100, bool)) for at, outcome in enumerate(outcomes)}
        rows = list(paired_tests(scores, dict.fromkeys(scores, "text alone"), None, True).values())
        assert all((row[4] == "worse") == (row[3] < 0) for row in rows)
        alarms.append(any(row[4] == "worse" for row in rows[: -1 if handicap else None]))
        found.append(rows[-1][4] == "worse")
    return np.mean(alarms), np.mean(found)


def mean_gap(overlap, runs=RUNS):
    """How often two equal models differ on average over two benchmarks of 60 pairs, which have so many in common."""
    random = np.random.default_rng(0)
    members = np.arange(1, 241, dtype=np.uint64).reshape(-1, 2)
    alarms = []
    for _ in range(runs):
        gold = random.normal(size=120)
        models = gold + random.normal(size=(2, 120))
        gaps = [
            difference("spearman", *([Outcome(model[part], gold[part], None, members[part])] for model in models))
            for part in (slice(60), slice(60 - overlap, 120 - overlap))
        ]
        alarms.append(verdict(*gap_interval(mean_of(gaps))) != "tied")
    return np.mean(alarms)


@pytest.mark.parametrize("name", list(WORLDS)[:-1])  # the last is slow
def test_intervals_cover_and_equal_models_tie(name):
    missed, alarms, width = misses(name)
    assert missed <= MOST_MISSES and alarms <= MOST_MISSES
    assert width < 1.6  # of what the scores' true spread calls for, so nothing is covered by being vague


def test_the_best_of_equal_models_is_not_called_better_and_a_weak_one_is_found():
    assert best_of(6)[0] <= MOST_MISSES
    alarms, found = best_of(6, 50, handicap=1.5)
    assert alarms <= 0.14 and found > 0.8


@pytest.mark.parametrize("overlap", [0, 30, 60])
def test_a_mean_over_benchmarks_allows_for_the_pairs_that_they_share(overlap):
    assert 0.005 <= mean_gap(overlap) <= MOST_MISSES


if __name__ == "__main__":
    figures = {name: misses(name, 500) for name in WORLDS}
    print(pd.DataFrame(figures, ["interval misses", "false alarms", "relative width"]).T.round(3))
    print("best of 2, 6, 12:", [best_of(models, 500)[0] for models in (2, 6, 12)], best_of(6, 300, handicap=1.5))
    print("mean gap, 0, 30 or 60 pairs in common:", [mean_gap(overlap, 500) for overlap in (0, 30, 60)])
