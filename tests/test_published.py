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


def test_the_headline_is_one_models_row():
    table, scores = publish["headline"](), pd.read_csv(publish["FIGURES"] / "scores.csv")
    name = table.columns[-1]
    own = scores.query("model == @name and recipe == 'tuned' and words == words.max()")
    composed = {"mitchell-lapata-2010": "sum", "stsb-test": "whitened", "msrp": "classifier"}
    own = own.fillna({"composition": ""}).set_index(["benchmark", "metric", "composition"]).sort_index()
    for benchmark, metric, cell in table[["benchmark", "metric", name]].to_numpy():
        (row,) = own.loc[[(benchmark, metric, composed.get(benchmark, ""))]].itertuples()
        assert cell == f"{row.score:.3f} [{row.low:.2f}, {row.high:.2f}] {100 * row.scored // row.total}%"
