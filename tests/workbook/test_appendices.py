"""Each appendix does its job, and what it says of its results is true."""

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.downloads import nltk_corpus

pytestmark = pytest.mark.slow


def test_extending_scores_each_step_under_its_name(run_appendix):
    out = run_appendix("extending", "-p", "small_words", "200k")
    scores = pd.read_csv(out / "scores.csv")
    assert {"beside", "hellinger", "letters"} <= set(scores["model"]) and "strongest" in set(scores["composition"])
    steps = pd.read_csv(out / "tables/own_steps.csv")
    assert ((steps["mean_low"] <= steps["mean"]) & (steps["mean"] <= steps["mean_high"])).tolist() == [True] * 3


def test_own_text_on_ones_own_file(run_appendix, tmp_path):
    speeches = w2s.load_table("speeches").query("kind == 'inaugural'")
    speeches[["text", "year"]].assign(year=speeches["year"] // 1980).set_axis(["Rede", "Era"], axis=1).to_csv(
        tmp_path / "a.csv", sep=";"
    )
    out = run_appendix(
        "own_text",
        "-p",
        "file",
        tmp_path / "a.csv",
        "-p",
        "column",
        "rede",
        "-p",
        "by",
        "Era",
        "-p",
        "probes",
        "world,freedom,zebra",
    )
    assert pd.read_csv(out / "tables/contrast.csv")["p"].notna().tolist() == [True, True, False]
    assert "freedom" in w2s.load_vectors(out / "vectors/adapted.w2s")


def test_the_hybrid_beats_tf_idf_on_the_headlines(run_appendix):
    scores = pd.read_csv(run_appendix("sentences_at_work") / "scores.csv").pivot_table("score", "benchmark", "model")
    assert np.all(scores["hybrid"] > scores["tf-idf"]) and list(scores.index) == ["search", "topic"]


def test_the_tracks_run_and_a_missing_teacher_is_left_out(run_appendix):
    out = run_appendix("better_vectors", "-p", "words", "30k", "-p", "teacher", "nobody/nothing")
    simlex = pd.read_csv(out / "scores.csv").query("benchmark == 'simlex999'").set_index("model")
    assert simlex.loc[["wiki-bow5", "wiki", "WordNet, pairs withheld", "WordNet"], "score"].is_monotonic_increasing
    assert set(simlex["track"]) == {"text alone", "with a dictionary"}
    assert "the teacher" in (out / "report.html").read_text("utf-8")


def test_a_rotation_translates_and_a_missing_teacher_is_left_out(run_appendix):
    out = run_appendix("other_languages", "-p", "small_words", "1M", "-p", "teacher", "nobody/nothing")
    right = pd.read_csv(out / "tables/word_translation.csv", index_col=0)["share right"]
    assert right["rotation"] > max(0.05, right["rotation to Wikipedia's vectors"]) and "teacher" not in right


def test_other_languages_on_ones_own_corpus(run_appendix, tmp_path):
    french = nltk_corpus("comtrans").raw("alignment-en-fr.txt").split("\n")[1:9000:3]
    (tmp_path / "fr.txt").write_text("\n".join(french), "utf-8")
    own = ["-p", "corpus", tmp_path / "fr.txt", "-p", "pipeline", "blank:fr"]
    out = run_appendix("other_languages", *own, "-p", "teacher", "nobody/nothing")  # the default one may be cached
    pairs = pd.read_csv(out / "tables/translations.csv", dtype=str)
    assert len(pairs) and pairs["word"].equals(pairs["translation"])  # with no dictionary, those spelt alike
    assert len(pd.read_csv(out / "tables/search.csv")) == 3
