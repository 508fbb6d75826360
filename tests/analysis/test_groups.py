"""Which rows count as one unit; and the distance, its test and its interval, on vectors whose distance is known."""

import warnings
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from w2s_helpers.analysis.groups import Cells, Distance, Groups
from w2s_helpers.machine.errors import InputWarning


def unit_of(table, **arguments):
    with warnings.catch_warnings(record=True, action="always") as said:
        groups = Groups(table.assign(text="words"), "side", **arguments)
    assert any(f"Each {groups.unit} counts" in str(each.message) for each in said) == (
        groups.unit != "row" and "units_by" not in arguments
    )
    return groups.unit, groups.unit_of.max() + 1


def speeches(authors=12, years=8):
    """Every author speaks in every year, and the authors are dealt into sides."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(product(range(authors), range(2000, 2000 + years)), columns=["number", "when"])
    numbers = table.pop("number")
    return table.assign(
        who=numbers.map("author {}".format),
        kind=random.choice(["radio", "hall", "press"], len(table)),
        length=random.integers(100, 400, len(table)),
        side=random.permutation(authors)[numbers] % 2,
    )


def in_sentences(table):
    return table.loc[table.index.repeat(20)]


def dealt_singly(table):
    return table.assign(side=np.random.default_rng(1).permutation(len(table)) % 2)


@pytest.mark.parametrize("authors", [4, 6, 12, 200])
def test_the_authors_are_found_among_other_columns_in_any_order(authors):
    table = speeches(authors).eval("code = 10 * side").assign(empty=None, tags=lambda rows: [["a"]] * len(rows))
    for rows in (table, table.sample(frac=1, random_state=0), in_sentences(table).rename_axis("id").reset_index()):
        assert unit_of(rows) == ("who", authors)


def test_rows_that_were_dealt_singly_are_their_own_units():
    table = dealt_singly(speeches())
    assert unit_of(table) == unit_of(table.sort_values("side")[["kind", "side"]]) == ("row", 96)
    assert unit_of(pd.concat([rows.reset_index() for _, rows in table[["side"]].groupby("side")])) == ("row", 96)


def test_a_speech_in_many_rows_is_found_by_whatever_shows_it():
    rows = in_sentences(dealt_singly(speeches(6, 6)))
    assert unit_of(rows[["side"]]) == ("label of the index", 36)
    rows = rows.reset_index(drop=True)
    assert unit_of(rows[["who", "when", "side"]]) == ("combination of who and when", 36)
    assert unit_of(rows[["side"]]) == ("run of like rows", (rows["side"].diff() != 0).sum())


def test_authors_with_a_speech_in_each_period_are_units():
    rows = in_sentences(speeches(years=2)).reset_index(drop=True)
    assert unit_of(rows[["who"]].assign(side=rows["when"])) == ("who", 12)


def test_authors_who_only_lean_to_a_side_are_units():
    table = speeches(24)
    table["side"] ^= np.random.default_rng(2).random(len(table)) < 0.2
    assert unit_of(table) == ("who", 24)


def test_a_missing_author_neither_drops_nor_joins_rows():
    table = speeches()
    table.loc[[0, 20, 40], "who"] = None, "", None
    assert unit_of(table) == ("who", 15)


@pytest.mark.parametrize("scale", [[1, 2, 4, 5], ["2020-01", "2020-02", "2020-03", "2020-04"]])
def test_the_scale_that_the_groups_were_cut_from_is_no_unit(scale):
    steps = np.random.default_rng(0).integers(4, size=200)
    assert unit_of(pd.DataFrame({"scale": np.array(scale)[steps], "side": steps > 1})) == ("row", 200)


def test_an_author_in_the_index_is_found():
    assert unit_of(speeches().set_index(["who", "when"])) == ("who", 12)


def test_units_by_overrides_what_the_table_shows():
    assert unit_of(speeches(), units_by=False) == ("row", 96)
    assert unit_of(speeches(), units_by="when") == ("when", 8)


def test_many_units_are_bundled_whole():
    with pytest.warns(InputWarning, match="1,600 rows are 200 units"):
        groups = Groups(speeches(200).assign(text="words"), "side")
    assert len(groups.cells.units) == 120 and (pd.Series(groups.cell_of).groupby(groups.unit_of).nunique() == 1).all()


def plain(means, groups):
    count = len(groups)
    return Distance(Cells(np.arange(count), groups, np.zeros(count, int)), means, np.ones(count))


@pytest.mark.parametrize(("count", "sides"), [(13, 2), (12, 3)])
def test_with_equal_weights_it_is_chen_and_qins_statistic(count, sides):
    means, groups = np.random.default_rng(0).normal(5, size=(count, 3)), np.arange(count) % sides

    def mean_product(a, b):
        pairs = permutations(range(count), 2)
        return np.mean([means[i] @ means[j] for i, j in pairs if (groups[i], groups[j]) == (a, b)])

    pairs = combinations(range(sides), 2)
    expected = np.mean([mean_product(a, a) + mean_product(b, b) - 2 * mean_product(a, b) for a, b in pairs])
    assert plain(means, groups).estimate == pytest.approx(expected, abs=1e-3)


def test_over_every_deal_of_a_few_unalike_units_p_is_uniform():
    means = np.arange(9)[:, None] ** 2 + np.random.default_rng(0).normal(size=(9, 20))
    p = np.array([plain(means, np.isin(range(9), side)).verdict().p for side in combinations(range(9), 4)])
    assert 0.03 < (p < 0.05).mean() <= 0.06 and p.mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("size", "least"), [(3, 1 / 10), (4, 1 / 35), (8, 1 / 6435)])
def test_p_is_no_smaller_than_the_units_allow(size, least):
    groups = np.repeat([0, 1], size)
    means = 100 * groups[:, None] + np.random.default_rng(0).normal(size=(2 * size, 5))
    assert 0.6 * least < plain(means, groups).verdict().p < least + 0.02


SPREADS = 1 / np.sqrt(np.arange(1, 41))  # a few dimensions hold most of the noise, as in real uses


def simulated(random, sizes, lengths=(5, 5), style=0.0, crossed=False, strata=1, shift=0.0):
    """`style` is how much a unit's own habits add. Any two groups are `shift` apart, and the first is older."""
    groups = np.repeat(range(len(sizes)), sizes)
    units = np.concatenate([np.arange(size) for size in sizes]) if crossed else np.arange(len(groups))
    counts = random.geometric(1 / np.array(lengths)[groups])
    periods = random.binomial(strata - 1, np.where(groups == 0, 0.35, 0.65))
    periods = np.unique(periods, return_inverse=True)[1]
    means = random.normal(size=(len(groups), 40)) / np.sqrt(counts)[:, None]
    means += style * random.normal(size=(len(groups), 40))[units]
    means = means * SPREADS + random.normal(size=(strata, 40))[periods]
    directions = normalize(SPREADS * (np.arange(40) % len(sizes) == np.arange(len(sizes))[:, None]))
    means += shift / np.sqrt(2) * directions[groups]
    return Distance(Cells(units, groups, periods), means, counts)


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
    table = pd.DataFrame([simulated(random, **design).verdict() for _ in range(times)])
    assert (table["p"] < 0.05).equals(table["low"] > 0)
    assert (table["p"] < 0.05).equals(table["difference"] > table["chance"])
    return table


@pytest.mark.simulation
@pytest.mark.parametrize("name", DESIGNS)
def test_groups_that_are_alike_give_one_false_alarm_in_twenty(name):
    table = verdicts(3000, **DESIGNS[name])
    assert 0.01 < (table["p"] < 0.05).mean() <= 0.06
    assert abs(table["difference"].mean()) < 3 * table["difference"].sem()


@pytest.mark.parametrize(("name", "shift"), list(product(DESIGNS, [0.7, 2])))
def test_the_interval_covers_a_true_distance(name, shift):
    table = verdicts(100, shift=shift, **DESIGNS[name])
    truth = shift**2
    assert ((table["low"] <= truth) & (truth <= table["high"])).mean() > 0.91
    assert table["difference"].mean() == pytest.approx(truth, abs=3 * table["difference"].sem())
    assert shift < 2 or (table["p"] < 0.05).mean() > 0.8


def test_few_units_that_span_strata_give_a_sane_answer():
    units = np.array([0, 1, 1, 2, 3, 4, 4, 5, 6, 6, 7, 8, 8, 9, 9, 10, 11, 11, 12])
    groups = np.array([0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1])[units]
    strata = np.repeat(range(7), [2, 4, 3, 3, 2, 3, 2])
    random = np.random.default_rng(0)
    means, counts = random.normal(size=(19, 40)) / 10 + groups[:, None], random.integers(1, 50, 19)
    found = Distance(Cells(units, groups, strata), means, counts).verdict()
    assert found.difference == pytest.approx(40, rel=0.1) and found.low < 40 < found.high < 400


def test_uses_that_are_all_the_same_do_not_differ():
    assert plain(np.ones((6, 4)), np.arange(6) % 2).verdict().p == 1
