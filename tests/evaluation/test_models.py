"""Models are fitted on training pairs, scored afresh, and never scored on what they learned from."""

import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import w2s_helpers as w2s
from w2s_helpers.composition.texts import pair_digests
from w2s_helpers.evaluation.benchmark import LabelledPairs, RatedPairs
from w2s_helpers.evaluation.models import DATA
from w2s_helpers.machine.downloads import fetch
from w2s_helpers.machine.errors import InputWarning


class Memory(BaseEstimator):
    """Right on the pairs that it was fitted on, and at a loss on others."""

    def fit(self, first, second, labels):
        self.learned_pairs_ = list(zip(first, second, strict=True))
        self.labels_ = dict(zip(self.learned_pairs_, labels, strict=True))
        return self

    def similarity(self, first, second):
        return [self.labels_.get(pair, 0.5) for pair in zip(first, second, strict=True)]


@pytest.fixture(scope="module")
def everyday():
    return w2s.load_benchmark("everyday-pairs")


def columns(pairs):
    return pairs["first"], pairs["second"], pairs["gold"]


def test_a_learner_is_fitted_on_other_pairs_than_it_is_asked_about(everyday):
    learner = Memory()
    for task in (everyday, LabelledPairs("no training pairs", everyday.items, "sentence")):
        assert set(task.verdicts(learner)["similarity"]) == {0.5}
    assert not vars(learner)
    with pytest.raises(w2s.InputError, match="labelled pairs, and there are none"):
        w2s.evaluate(learner, RatedPairs("rated", everyday.items, "sentence"))


def test_a_model_that_was_fitted_on_the_pairs_is_not_scored_on_them_however_they_are_written(everyday):
    items = everyday.items
    cheat = Memory().fit(items["second"].str.upper(), items["first"].str.rstrip("."), items["gold"])
    with pytest.raises(w2s.InputError, match="learned from the pairs of everyday-pairs"):
        w2s.evaluate(cheat, everyday)
    with pytest.raises(w2s.InputError, match="learned from"):
        w2s.tables.gap(Memory(), cheat, everyday)
    with pytest.warns(InputWarning, match="cheat has learned from"):
        assert set(w2s.compare({"cheat": cheat, "fair": Memory()}, everyday, baselines=False)["model"]) == {"fair"}


def test_a_few_learned_pairs_are_passed_over(everyday):
    with pytest.warns(InputWarning, match="learned from 30 pairs"):
        rows = w2s.evaluate(Memory().fit(*columns(everyday.items[:30])), everyday).set_index("metric")
    assert rows.loc["auc", ["score", "scored", "total"]].tolist() == [0.5, 150, 180]


def test_the_shipped_models_are_not_scored_on_their_training_data_under_any_name(real_data):
    for task in ("paws-dev", LabelledPairs("a copy of a part", w2s.load_benchmark("paws-dev").items[:50], "sentence")):
        with pytest.raises(w2s.InputError, match="learned from the pairs"):
            w2s.evaluate(w2s.detectors.Paraphrase(use_vectors=False), task)
    captions = RatedPairs("mine", w2s.load_benchmark("stsb-test").train[:500], "sentence")
    with pytest.raises(w2s.InputError, match="learned from the pairs"):
        w2s.evaluate(make_pipeline(w2s.load_encoder(), Normalizer()), captions)


def test_the_shipped_digests_are_those_of_the_training_pairs(real_data):
    def of(*names):
        return np.concatenate([pair_digests(w2s.load_benchmark(name).items) for name in names])

    rows = [line.split("\t") for line in fetch("stsb/sts-train.csv").read_text(encoding="utf-8").splitlines()]
    sts = pair_digests(pd.DataFrame([row[5:7] for row in rows if row[1] != "MSRpar"], columns=["first", "second"]))
    held_out = of("msrp", "paws-test", "stsb-dev", "stsb-test", "everyday-pairs", "plain-pairs-dev", "plain-pairs-test")
    np.testing.assert_array_equal(np.load(DATA / "stsb-train-without-dev.npy"), np.setdiff1d(sts, held_out))


def test_a_digest_is_the_same_on_every_machine_and_with_every_pandas():
    assert pair_digests(pd.DataFrame({"first": ["It rains."], "second": ["Größe"]})).item() == 8951085935498593441


def test_a_composer_is_transductive_only_if_it_read_texts_that_the_test_alone_has(google, everyday):
    def composition(texts):
        rows = w2s.compare({"m": w2s.Composer(google, "sif").fit(texts)}, everyday, baselines=False)
        return rows["composition"][0]

    assert composition(everyday.train["first"]) == "sif"
    assert composition([*everyday.train["first"], *everyday.items["second"][:20]]) == "sif, transductive"


def test_a_score_follows_a_change_to_the_vectors_and_leaves_nothing_in_the_cache(wiki, empty_cache):
    vectors, lee = copy.copy(wiki), w2s.load_benchmark("lee")
    scores = []
    for weighted in (False, True):
        vectors.about = wiki.about | {"weighted": weighted}
        by_hand = w2s.Composer(vectors, "sif").fit([*lee.train["first"], *lee.train["second"]])
        expected = np.corrcoef(by_hand.similarity(lee.items["first"], lee.items["second"]), lee.items["gold"])[0, 1]
        scores.append(w2s.evaluate(w2s.Composer(vectors, "sif"), lee)["score"][1])
        assert scores[-1] == pytest.approx(expected, abs=1e-5)
    assert abs(scores[0] - scores[1]) > 0.005 and not list(empty_cache.rglob("*.parquet"))


def test_a_model_that_is_ready_is_asked_about_each_pair_once(everyday):
    asked = []

    class Lengths:
        def similarity(self, first, second):
            asked.extend(first)
            return [len(a) / len(b) for a, b in zip(first, second, strict=True)]

    w2s.evaluate(Lengths(), LabelledPairs("twice", pd.concat([everyday.items] * 2), "sentence"))
    assert len(asked) == len(everyday.items)
