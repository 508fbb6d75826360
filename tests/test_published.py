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
