import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors.kinds import keyed

WORDS = [f"word{number}" for number in range(40)]


def test_an_axis_by_hand_and_in_ones_own_panel(vectors_of):
    vectors = vectors_of(cold=[1, 0], hot=[0, 1], ice=[3, 0], tea=[3, 4])
    with pytest.warns(InputWarning, match="zzz"):
        table = w2s.axis(vectors, [("cold", "hot")], ["ice", "tea", "zzz"])
    assert table["position"].tolist() == pytest.approx([-(0.5**0.5), 0.2 * 0.5**0.5])
    assert table["nearer"].tolist() == ["cold", "hot"]
    assert table["low"].isna().all()
    left, right = (figure := Figure()).subplots(1, 2)
    assert w2s.plots.axis(table, ax=right) is figure and right.lines and not left.lines
    with pytest.raises(w2s.InputError, match="No pair of poles"):
        w2s.axis(vectors, [("cold", "zzz")], ["ice"])


@pytest.fixture(scope="module")
def space():
    """400 pairs of poles that share the first dimension, each with much that is its own."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(840, 50))
    rows[:400, 0] -= 4
    rows[400:800, 0] += 4
    rows[800:, 0] *= 3
    pairs = [(f"left{number}", f"right{number}") for number in range(400)]
    return keyed([*(pair[0] for pair in pairs), *(pair[1] for pair in pairs), *WORDS], rows, np.ones(840)), pairs


@pytest.mark.parametrize("count", [2, 4, 8])
def test_a_few_pairs_cover_the_position_that_all_of_them_give(space, count):
    vectors, pairs = space
    truth = w2s.axis(vectors, pairs, WORDS)["position"]
    tables = [w2s.axis(vectors, pairs[start : start + count], WORDS) for start in range(0, 40 * count, count)]
    assert 0.93 < np.mean([truth.between(table["low"], table["high"]) for table in tables]) < 0.985


def test_the_interval_leaves_out_zero_when_a_t_test_does(space):
    vectors, pairs = space
    steps = [[vectors.similarity(word, b) - vectors.similarity(word, a) for word in WORDS] for a, b in pairs[:5]]
    clear = stats.ttest_1samp(steps, 0).pvalue < 0.05
    table = w2s.axis(vectors, pairs[:5], WORDS)
    assert 0 < clear.sum() < len(WORDS)
    assert (table["low"] * table["high"] > 0).tolist() == clear.tolist()


def test_three_models_cover_what_training_for_ever_would_give(space):
    vectors, pairs = space
    random = np.random.default_rng(1)
    noise = random.normal(0, 0.2, (90, *vectors.vectors.shape))
    models = [keyed(vectors.index_to_key, vectors.vectors + each, np.ones(840)) for each in noise]
    truth = w2s.axis(vectors, pairs[0], WORDS)["position"]
    tables = [w2s.axis(models[at], pairs[0], WORDS, reruns=models[at + 1 : at + 3]) for at in range(0, 90, 3)]
    assert 0.93 < np.mean([truth.between(table["low"], table["high"]) for table in tables]) < 0.99


def test_a_repeated_pair_is_no_more_evidence(space):
    vectors, pairs = space
    with pytest.warns(InputWarning, match="repeat"):
        pd.testing.assert_frame_equal(w2s.axis(vectors, pairs[:3] * 4, WORDS), w2s.axis(vectors, pairs[:3], WORDS))


def test_a_guessed_word_is_left_out_or_marked_and_a_guessed_pole_is_not_used(wiki):
    with pytest.warns(InputWarning, match="recieve.*guess"):
        assert w2s.axis(wiki, ("bad", "good"), ["recieve", "gift"])["word"].tolist() == ["gift"]
    marked = w2s.axis(wiki, ("bad", "good"), ["recieve", "gift"], guess=True)
    assert "receive" in marked["guessed_from"][0] and marked["guessed_from"][1] == ""
    assert "recieve (a guess)" in [label.get_text() for label in w2s.plots.axis(marked).axes[0].get_yticklabels()]
    with pytest.warns(InputWarning, match="1 of the 2 pairs"), pytest.warns(InputWarning, match="recieve"):
        assert w2s.axis(wiki, [("give", "recieve"), ("bad", "good")], "gift", guess=True).attrs["poles"][0] == "bad"


@pytest.mark.parametrize(
    ("poles", "words", "message"),
    [(["a", "b", "c"], WORDS, "pairs of words"), ([], WORDS, "pairs of words"), (("a", "b"), [np.nan], "not text")],
)
def test_bad_input_is_named(space, poles, words, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.axis(space[0], poles, words)
