import runpy
from pathlib import Path

import pandas as pd
import pytest

publish = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "publish.py"))


@pytest.mark.parametrize("page", publish["PAGES"], ids=lambda page: page.name)
def test_the_pages_show_the_published_figures(page):
    text = page.read_text("utf-8")
    assert "<!-- table:" in text
    assert publish["with_tables"](page) == text


def test_each_row_of_the_headline_is_one_model_of_its_track():
    table = publish["headline"]().set_index("track").drop("the thesis, 600M words")
    scores = pd.read_csv(publish["TRACKS"] / "scores.csv")
    scores = scores[scores["benchmark"].isin(list(publish["HEADLINES"]))]
    assert (scores.query("model not in ['wiki-bow5', 'wiki-deps']").eval("scored / total") >= 0.95).all()
    for track, row in table.iterrows():
        models = scores[scores["track"] == track].pivot(index="model", columns="benchmark", values="score")
        assert row.tolist() in models[list(publish["HEADLINES"])].map("{:.3f}".format).to_numpy().tolist()


def test_the_study_found_what_the_prose_says():
    def table(name, *index):
        return pd.read_csv(publish["FIGURES"] / f"{name}.csv", index_col=list(index))

    verdicts = table("timings/verdicts", "claim")
    assert verdicts["tuned"].value_counts().to_dict() == {"confirmed": 9, "undecided": 7}
    for claim in ["Dependencies give functional similarity", "DEPS needs the most text"]:
        assert verdicts.loc[claim, ["thesis", "tuned"]].tolist() == ["undecided", "confirmed"]
    for claim in [
        "FastText needs the least text",
        "FastText is best for paraphrases",
        "Averaging detects paraphrases well",
    ]:
        assert "confirmed" not in verdicts.loc[claim].tolist()
    assert verdicts.filter(regex="^Wider|on sentences$", axis=0)["tuned"].tolist() == ["confirmed"] * 3

    lag = table("tables/deps_lag", "recipe")
    assert (lag[["wordsim353-sim_low", "simlex999_low"]] < 0).all(axis=None)
    assert (lag[["wordsim353-sim_high", "simlex999_high"]] > 0).all(axis=None)
    assert (lag[["wordsim353-rel_high", "men-test_high", "mean_high"]] < 0).all(axis=None)
    rate = table("tables/causes", "change", "model").loc["tuned"]
    assert rate.loc["DEPS", "mean_low"] > rate.loc["BOW2", "mean_high"]
