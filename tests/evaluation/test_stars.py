"""What a reader who sees only a wide table may conclude from its stars."""

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.evaluation.compare import baseline, origin, tabulate
from w2s_helpers.evaluation.intervals import Outcome
from w2s_helpers.tables import wide
from w2s_helpers.vectors.provenance import DICTIONARY, TEACHER, TEXT, TRACKS

GOLD = np.random.default_rng(0).normal(size=400)


def guesses(noise, seed=1):
    return GOLD + noise * np.random.default_rng(seed).normal(size=len(GOLD))


def scored(models, baselines=None, tracks=None, against=None):
    origins = {name: origin(name, None) | {"track": (tracks or {}).get(name, TEXT)} for name in models}
    origins |= {name: baseline(name) for name in baselines or {}}
    answers = {name: {"spearman": Outcome(said, GOLD)} for name, said in (models | (baselines or {})).items()}
    return tabulate("task", answers, origins, against)


def starred(column):
    return column.index.get_level_values("model")[column.str.endswith("*")].tolist()


def numbers(column):
    return column.str.split().str[0].astype(float)


def test_where_coverage_changes_the_scores_the_stars_stand_beside_those_of_the_shared_items():
    common = np.arange(400) < 150
    window = np.where(common, guesses(1), np.nan)
    subwords = np.where(common, guesses(1, 2), guesses(30))
    table = wide(scored({"window": window, "subwords": subwords}, {"noise": guesses(30, 3)}))
    own, shared = table["task"], table["task, shared items"]
    assert numbers(own)["window"] > numbers(own)["subwords"] + 0.3 and not starred(own)
    assert starred(shared) == ["window", "subwords"]
    expected = pd.Series(subwords[common]).corr(pd.Series(GOLD[common]), method="spearman")
    assert shared["subwords"] == f"{expected:.3f} 37% *"


def test_a_baseline_that_covers_more_and_seems_ahead_is_shown_on_the_shared_items_too():
    common = np.arange(400) < 100
    table = wide(scored({"model": np.where(common, guesses(1.5), np.nan)}, {"b": np.where(common, -GOLD, GOLD * 9)}))
    assert numbers(table["task"])["b"] > numbers(table["task"])["model"]
    assert (starred(table["task"]), starred(table["task, shared items"])) == ([], ["model"])


@pytest.mark.parametrize("seed", range(12))
def test_no_score_without_a_star_is_above_one_with_a_star(seed):
    random = np.random.default_rng(seed)
    # Near twins of the best are clearly worse at a small gap, while strangers tie at a larger one.
    models = {f"twin {at}": guesses(1 + at / 30) for at in range(3)}
    models |= {f"stranger {at}": guesses(1.1, random.integers(99) + 2) for at in range(3)}
    if seed % 2:
        models = {name: np.where(random.random(400) < 0.9, said, np.nan) for name, said in models.items()}
    table = wide(scored(models, {"noise": guesses(9, 200)}))
    assert starred(table.iloc[:, -1])
    for _, column in table.items():
        assert set(numbers(column).nlargest(len(starred(column))).index) == set(starred(column))


def test_a_star_needs_a_clear_lead_over_the_best_baseline():
    baselines = {"noise": guesses(30, 3), "cheap": guesses(1.02, 2)}
    assert not starred(wide(scored({"a": guesses(1), "b": guesses(1, 4)}, baselines))["task"])
    assert starred(wide(scored({"a": guesses(1), "b": guesses(0.3, 4)}, baselines))["task"]) == ["b"]


def test_being_alone_earns_no_star():
    assert not starred(wide(scored({}, {"noise": guesses(30)}))["task"])
    assert not starred(wide(scored({"a": guesses(3)}, {"cheap": guesses(1)}, {"a": TEACHER}))["task"])
    three = {"a": guesses(1), "b": guesses(3), "c": guesses(9)}
    assert starred(wide(scored(three, tracks={"c": TEACHER}))["task"]) == ["a"]


def test_each_track_is_one_block_and_the_baselines_come_last():
    tracks = {"a": TEACHER, "b": TEXT, "c": DICTIONARY, "d": TEACHER, "e": TEXT}
    scores = scored({name: guesses(1) for name in tracks}, {"noise": guesses(30, 2)}, tracks)
    assert wide(scores).index.get_level_values("model").tolist() == [*"becad", "noise"]
    assert wide(scores).index.unique("track").tolist() == [*TRACKS, "baselines"]
    assert wide(scores, "benchmark", "model").columns.unique("track").tolist() == [*TRACKS, "baselines"]


def test_separate_comparisons_have_stars_only_in_separate_columns():
    both = pd.concat(scored({"a": guesses(size), "b": guesses(3 * size)}).assign(size=size) for size in (1, 2))
    assert not starred(wide(both)["task"])
    assert [starred(column) for _, column in wide(both, "model", "size").items()] == [["a"], ["a"]]


def test_a_tie_with_a_chosen_reference_is_no_star():
    scores = scored({"a": guesses(1), "b": guesses(1, 2), "c": guesses(0.1)}, {"noise": guesses(30)}, against="a")
    assert not starred(wide(scores)["task"])


def test_nothing_to_score_gives_empty_tables(google, topics):
    nothing = w2s.compare({"m": google}, [])
    assert nothing.empty and list(nothing) == list(scored({"a": GOLD}))
    assert wide(nothing).empty and w2s.tables.summary(nothing) == [] and w2s.tables.coverage(topics, [], [1]).empty
    assert w2s.tables.versus(google, google, []) == "untested against"
