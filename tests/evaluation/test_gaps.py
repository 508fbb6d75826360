import numpy as np
import pytest
from scipy import stats

import w2s_helpers as w2s
from w2s_helpers.evaluation.benchmark import RatedPairs
from w2s_helpers.tables import gap, neighbour_gap, neighbour_profile, wide_gaps
from w2s_helpers.vectors.kinds import keyed


@pytest.fixture(scope="module")
def blurred(google):
    noise = np.random.default_rng(0).normal(0, 0.1, google.vectors.shape)
    return keyed(google.index_to_key, google.vectors + noise, google.expandos["count"])


@pytest.fixture(scope="module")
def task(google):
    items = w2s.load_benchmark("simlex999").items
    return RatedPairs("known", items[items[["first", "second"]].isin(set(google.index_to_key)).all(axis=1)])


def test_a_gap_and_its_interval_are_scipys(google, blurred, task):
    pairs = task.items[["first", "second"]].to_numpy()
    data = *([model.similarity(*pair) for pair in pairs] for model in (google, blurred)), task.items["gold"]

    def lead(first, second, gold):
        return stats.spearmanr(first, gold)[0] - stats.spearmanr(second, gold)[0]

    row = gap(google, blurred, task).loc["known"]
    interval = stats.bootstrap(data, lead, paired=True, n_resamples=500, method="percentile", rng=0)
    assert row["gap"] == pytest.approx(lead(*data), abs=1e-5)
    assert (row["gap_low"], row["gap_high"]) == pytest.approx(interval.confidence_interval, abs=0.015)
    assert (row["verdict"], gap(blurred, google, task).loc["known", "verdict"]) == ("better", "worse")


def test_lists_add_their_scores(google, blurred, task):
    once = gap(google, blurred, task).loc["mean", "gap"]
    assert gap([google, google], [blurred, blurred], task).loc["mean", "gap"] == pytest.approx(2 * once)
    assert gap([google, blurred], [blurred, google], task).loc["mean"].tolist() == [0, 0, 0, "tied"]


def test_the_mean_leaves_out_a_benchmark_that_cannot_be_scored(google, blurred, task):
    unknown = RatedPairs("unknown", task.items.assign(first="zzzz"))
    rows = gap(google, blurred, [task, unknown, "wordsim353"])
    assert rows.loc["unknown", "verdict"] == "untested"
    assert rows.loc["mean", "gap"] == pytest.approx(rows.loc[["known", "wordsim353"], "gap"].mean())
    assert wide_gaps({"model": rows}).loc["model", "unknown"] == ""


def test_the_gap_in_neighbours_is_that_of_the_profiles(google, blurred, brown):
    models = {"sharp": google, "blurred": blurred}
    profile, rows = neighbour_profile(models, brown), neighbour_gap(models, brown, "sharp", "blurred")
    functional = profile[["synonym", "antonym", "hypernym", "co-hyponym"]].sum(axis=1)
    assert profile["functional"].tolist() == pytest.approx(functional.tolist())
    assert rows.loc["functional", "gap"] == pytest.approx(functional["sharp"] - functional["blurred"])
    assert rows.loc["functional", "verdict"] == "better"
