"""No row is dropped or misnamed, and no verdict rests on too little."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer

import w2s_helpers as w2s
from w2s_helpers.evaluation.benchmark import LabelledPairs, RatedPairs
from w2s_helpers.evaluation.models import is_fitted
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.tables import accuracies, gap, summary, wide


@pytest.fixture(scope="module")
def lee():
    return w2s.load_benchmark("lee")


def test_wide_shows_every_metric_and_every_name(google, lee):
    models = {("m", "mean"): w2s.Composer(google), ("m", "mine"): w2s.Composer(google, lambda rows: rows.max(axis=0))}
    table = wide(w2s.compare(models, lee, baselines=False))
    assert (list(table.index), list(table)) == (list(models), [("lee", "spearman"), ("lee", "pearson")])
    assert len(set(table.to_numpy().ravel())) == 4


@pytest.mark.slow
def test_a_text_transformer_is_fitted_on_training_text_or_says_that_it_was_not(lee):
    encoder = TfidfVectorizer().fit([*lee.train["first"], *lee.train["second"]])
    cosines = encoder.transform(lee.items["first"]).multiply(encoder.transform(lee.items["second"])).sum(axis=1).A1
    rows = w2s.compare({"mine": TfidfVectorizer()}, lee).query("metric == 'pearson'").set_index("model")
    known = cosines >= 0
    assert rows.loc["mine", "score"] == pytest.approx(stats.pearsonr(cosines[known], lee.items["gold"])[0], abs=1e-4)
    assert (
        rows.loc["tf-idf", "recipe"] == "baseline" and rows.loc["tf-idf", "score"] > rows.loc["word overlap", "score"]
    )
    bare = RatedPairs("bare", lee.items, "sentence")
    assert (
        w2s.compare({"mine": TfidfVectorizer()}, bare)
        .query("model != 'word overlap'")["composition"]
        .eq("transductive")
        .all()
    )


@pytest.mark.parametrize("method", ["sif", "hybrid"])
def test_without_training_text_a_composer_is_fitted_as_the_baselines_are(google, lee, method):
    bare, composer = RatedPairs("bare", lee.items[:200], "sentence"), w2s.Composer(google, method)
    by_hand = w2s.Composer(google, method).fit([*bare.items["first"], *bare.items["second"]])
    rows = w2s.compare({"left": composer, "fitted": by_hand}, bare).query("metric == 'pearson'").set_index("model")
    transductive = ["left", "fitted", "tf-idf", "character tf-idf"]
    assert rows.loc["left", "score"] == rows.loc["fitted", "score"]
    assert list(rows.index[rows["composition"].str.endswith("transductive")]) == transductive
    with pytest.warns(InputWarning, match="transductive"):
        w2s.evaluate(composer, bare)
    assert not is_fitted(composer)


def test_the_majority_class_is_a_baseline():
    items = pd.DataFrame({"first": "a b", "second": "a c", "gold": [0.0] * 30 + [1.0] * 10})
    rows = w2s.compare({}, LabelledPairs("x", items, "sentence")).query("metric == 'accuracy'").set_index("model")
    assert rows.loc[["always no", "always yes"], "score"].tolist() == [0.75, 0.25]


def test_a_few_items_give_no_verdict(google):
    few = RatedPairs("few", w2s.load_benchmark("simlex999").items.head(12))
    scores = w2s.compare({"m": google}, few)
    assert set(scores["verdict"]) == set(gap(google, google, few)["verdict"]) == {"untested"}
    assert "*" not in "".join(wide(scores)["few"]) and "too few" in summary(scores)[0]


def test_a_sweeps_rows_have_a_summary_and_a_mean_line(google):
    row = w2s.compare({"m": google}, "simlex999", baselines=False).loc[:, :"total"]
    runs = [(10, 0, 0.1), (10, 1, 0.3), (20, 0, 0.5), (20, 1, 0.4)]
    scores = pd.concat(
        row.assign(size=size, seed=seed, score=score, run=f"{size}-{seed}") for size, seed, score in runs
    )
    assert "size 20, seed 0 has the highest spearman (0.500)" in summary(scores)[0]
    ax = w2s.plots.curves(scores, "t", "size").axes[0]
    np.testing.assert_allclose(ax.lines[0].get_xydata(), [[10, 0.2], [20, 0.45]])
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {0.1, 0.3, 0.4, 0.5}


def test_paragraph_vectors_are_not_listed_under_word_vectors(vectors_of, topics):
    composer = w2s.Composer(vectors_of(a=[1, 2]), "paragraph").fit(topics.sample(200))
    task = RatedPairs("x", pd.DataFrame({"first": ["a1"], "second": ["a2"], "gold": [1.0]}), "sentence")
    assert w2s.compare({("BOW5", "paragraph"): composer}, task, baselines=False)["model"].eq("Doc2Vec").all()


def test_a_word_is_found_however_it_was_typed(vectors_of):
    vectors = vectors_of(
        **{"cafe\u0301": [1, 0], "l’eau": [1, 1], "New_York": [0, 1], "iPod": [1, 2], "\u095b": [1, 3]}
    )
    items = pd.DataFrame({"first": ["Café", "l'eau", "new york", "ipod"], "second": "\u091c\u093c", "gold": range(4)})
    assert w2s.evaluate(vectors, RatedPairs("x", items))["scored"].item() == 4


@pytest.mark.parametrize(("in_vectors", "in_task"), [("_VERB", ""), ("", "-v"), ("|V", "-v")])
def test_tags_that_keep_words_apart_are_named(vectors_of, in_vectors, in_task):
    vectors = vectors_of(**{f"run{in_vectors}": [1, 0], f"walk{in_vectors}": [1, 1]})
    with pytest.warns(InputWarning, match="carry tags"):
        w2s.evaluate(
            vectors, RatedPairs("x", pd.DataFrame({"first": [f"run{in_task}"], "second": f"walk{in_task}", "gold": 1}))
        )


def test_accuracies_by_hand():
    rows = accuracies(pd.DataFrame({"m": list("aabb")}), list("abbb"), "x")
    assert dict(zip(rows["model"], rows["score"], strict=True)) == {"m": 0.75, "majority class": 0.75}


def test_labelled_texts_are_scored_by_a_classifier(google):
    task = w2s.load_benchmark("sentence-polarity")
    some = type(task)("some", task.items[::20])
    assert w2s.evaluate(google, some)["score"].item() > 0.6
    majority = some.baselines()["majority class"]["accuracy"]
    assert np.mean(majority.predicted == majority.gold) == 0.5
