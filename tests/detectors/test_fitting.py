"""`Paraphrase.fit`, and keeping what it learned."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import w2s_helpers as w2s
from w2s_helpers.detectors import Paraphrase

STORED = Path(__file__).parents[1] / "stored"
PAIRS = ["The pond is shallow.", "The dog barked."], ["The pond is not deep.", "The dog ran."]


@pytest.fixture(scope="module")
def everyday():
    return w2s.load_benchmark("everyday-pairs")


def on_one_matter(pairs):
    """A forgiving user's labels: a changed number, a negation or a swap is still the same matter."""
    return ~pairs["part"].isin(["unrelated", "same topic"])


@pytest.fixture(scope="module")
def forgiving(everyday):
    train = everyday.train[:40]
    return Paraphrase().fit(train["first"], train["second"], on_one_matter(train))


def accuracy(detector, pairs, labels):
    return np.mean((detector.similarity(pairs["first"], pairs["second"]) > 0.5) == labels)


def test_forty_pairs_teach_it_another_idea_of_the_same(everyday, forgiving):
    test = everyday.train[40:]
    assert accuracy(forgiving, test, on_one_matter(test)) > accuracy(Paraphrase(), test, on_one_matter(test)) + 0.08


def test_forty_pairs_that_agree_with_it_do_no_harm(everyday):
    train, test = everyday.train[:40], everyday.train[40:]
    fitted = Paraphrase().fit(train["first"], train["second"], train["gold"])
    assert accuracy(fitted, test, test["gold"]) > accuracy(Paraphrase(), test, test["gold"]) - 0.03


def test_the_pushes_of_a_fitted_detector_add_up(forgiving):
    first, second = "Ann fed two horses.", "Ann never fed three goats."
    assert expit(forgiving.explain(first, second)["push"].sum()) == pytest.approx(
        forgiving.similarity([first], [second])[0]
    )


@pytest.mark.parametrize(
    "labels", [[True, False], ["Yes", " no"], ["1", "0"], np.array([1.0, 0.0]), pd.Series([1, 0], index=[7, 3])]
)
def test_labels_may_be_written_in_any_usual_way_and_a_second_fit_forgets_the_first(labels):
    expected = Paraphrase().fit(*PAIRS, [1, 0]).similarity(*PAIRS)
    np.testing.assert_array_equal(Paraphrase().fit(*PAIRS, [0, 1]).fit(*PAIRS, labels).similarity(*PAIRS), expected)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 4.5], "pair 2 is 4.5"),
        ([1, -1], "pair 2 is -1"),
        ([None, 1], "pair 1 is None"),
        ([1, np.nan], "pair 2 is nan"),
        (["same", "different"], "pair 1 is 'same'"),
        ([1, 1], "some that do not"),
        ([1, 0, 1], "each of the 2 pairs"),
        ("10", "each of the 2 pairs"),
    ],
)
def test_other_labels_are_refused(labels, message):
    with pytest.raises(w2s.InputError, match=message):
        Paraphrase().fit(*PAIRS, labels)


def test_a_pair_without_words_is_left_out_with_its_label():
    with pytest.warns(UserWarning, match="1 pairs have a text without words, and are left out"):
        fitted = Paraphrase().fit([None, *PAIRS[0]], ["Hi", *PAIRS[1]], [0, 1, 0])
    np.testing.assert_array_equal(fitted.similarity(*PAIRS), Paraphrase().fit(*PAIRS, [1, 0]).similarity(*PAIRS))


def test_a_kept_detector_answers_the_same_and_is_not_scored_on_its_pairs(everyday, forgiving, tmp_path):
    forgiving.save(tmp_path / "kept")
    kept = w2s.load_detector(tmp_path / "kept")
    kept.save(tmp_path / "kept")
    shutil.rmtree((tmp_path / "kept").rename(tmp_path / "gone"))
    np.testing.assert_array_equal(kept.similarity(*PAIRS), forgiving.similarity(*PAIRS))
    assert not np.allclose(kept.similarity(*PAIRS), Paraphrase().similarity(*PAIRS))
    everyday.train[:40].drop(columns="part").to_csv(tmp_path / "mine.csv", index=False)
    for detector in (forgiving, kept):
        with pytest.raises(w2s.InputError, match="learned from the pairs"):
            w2s.evaluate(detector, tmp_path / "mine.csv")


def test_a_damaged_or_foreign_folder_is_refused(tmp_path):
    with pytest.raises(w2s.InputError, match="not a folder that Paraphrase"):
        w2s.load_detector(STORED / "encoder-v1")
    for part in ("weights.npz", "encoder/network.npz", "encoder"):
        copy = shutil.copytree(STORED / "detector-v1", tmp_path / part.replace("/", "-"))
        shutil.rmtree(copy / part) if part == "encoder" else (copy / part).write_bytes(b"")
        with pytest.raises(w2s.InputError, match="damaged"):
            w2s.load_detector(copy)


def test_a_detector_of_format_1_gives_the_answers_that_it_gave(tmp_path):
    """Its dictionary, trees and encoder are small, and unlike those in the box. Never make this sample again."""
    first, second, expected = zip(*json.loads((STORED / "detector-v1.json").read_bytes()), strict=True)
    kept = w2s.load_detector(shutil.copytree(STORED / "detector-v1", tmp_path / "kept"))
    np.testing.assert_allclose(kept.similarity(first, second), expected, atol=1e-4)
