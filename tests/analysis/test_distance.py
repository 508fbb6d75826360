"""The estimate, its test and its interval, on random vectors whose true distance is known."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest

from w2s_helpers.analysis.distance import Cells, Distance

SPREADS = 1 / np.sqrt(np.arange(1, 41))  # a few dimensions hold most of the noise, as in real uses


def test_with_equal_weights_it_is_chen_and_qins_statistic():
    means, groups = np.random.default_rng(0).normal(5, size=(13, 3)), np.arange(13) % 3

    def mean_product(a, b):
        return np.mean([means[i] @ means[j] for i, j in permutations(range(13), 2) if (groups[i], groups[j]) == (a, b)])

    pairs = combinations(range(3), 2)
    expected = np.mean([mean_product(a, a) + mean_product(b, b) - 2 * mean_product(a, b) for a, b in pairs])
    cells = Cells(means, np.ones(13), np.arange(13), groups, np.zeros(13, int))
    assert Distance(cells).estimate == pytest.approx(expected, abs=1e-3)


def simulated(random, sizes, lengths=(5, 5), style=0.0, crossed=False, strata=1, shift=0.0):
    """`style` is how much a unit's own habits add. The first group is `shift` from the others, and older."""
    groups = np.repeat(range(len(sizes)), sizes)
    units = np.concatenate([np.arange(size) for size in sizes]) if crossed else np.arange(len(groups))
    counts = random.geometric(1 / np.array(lengths)[groups])
    periods = random.binomial(strata - 1, np.where(groups == 0, 0.35, 0.65))
    periods = np.unique(periods, return_inverse=True)[1]
    means = random.normal(size=(len(groups), 40)) / np.sqrt(counts)[:, None]
    means += style * random.normal(size=(len(groups), 40))[units]
    means = means * SPREADS + random.normal(size=(strata, 40))[periods]
    means[groups == 0] += shift * SPREADS / np.linalg.norm(SPREADS)
    return Cells(means, counts, units, groups, periods)


DESIGNS = {
    "few short texts against many long ones": {"sizes": (12, 60), "lengths": (1, 20)},
    "many short texts against few long ones": {"sizes": (60, 8), "lengths": (1, 20), "style": 0.3},
    "three groups": {"sizes": (6, 15, 30), "lengths": (2, 5, 10)},
    "few authors, of whom some wrote far more": {"sizes": (4, 6), "lengths": (50, 200), "style": 0.5},
    "authors who write in both groups": {"sizes": (8, 14), "style": 0.5, "crossed": True},
    "another mix of periods": {"sizes": (25, 35), "strata": 5},
}


def verdicts(times, **design):
    random = np.random.default_rng(0)
    table = pd.DataFrame([Distance(simulated(random, **design)).verdict() for _ in range(times)])
    assert (table["p"] < 0.05).equals(table["low"] > 0)
    assert (table["p"] < 0.05).equals(table["difference"] > table["chance"])
    return table


@pytest.mark.slow
@pytest.mark.parametrize("name", DESIGNS)
def test_groups_that_are_alike_give_one_false_alarm_in_twenty(name):
    table = verdicts(800, **DESIGNS[name])
    assert 0.02 < (table["p"] < 0.05).mean() < 0.08
    assert abs(table["difference"].mean()) < 3 * table["difference"].sem()


@pytest.mark.parametrize(("name", "shift"), list(product(DESIGNS, [0.7, 2])))
def test_the_interval_covers_a_true_distance(name, shift):
    table = verdicts(150, shift=shift, **DESIGNS[name])
    truth = shift**2 * 2 / len(DESIGNS[name]["sizes"])
    assert ((table["low"] <= truth) & (truth <= table["high"])).mean() > 0.91
    assert table["difference"].mean() == pytest.approx(truth, abs=3 * table["difference"].sem())
    assert shift < 2 or (table["p"] < 0.05).mean() > 0.8


def test_uses_that_are_all_the_same_do_not_differ():
    cells = Cells(np.ones((6, 4)), np.ones(6), np.arange(6), np.arange(6) % 2, np.zeros(6, int))
    assert Distance(cells).verdict().p == 1
