"""What a reader sees of a table, on a page and in a compiled paper."""

import re
import shutil
import subprocess

import lxml.html
import numpy as np
import pandas as pd
import pypdf
import pytest

import w2s_helpers as w2s
from w2s_helpers.evaluation.compare import baseline, origin, tabulate
from w2s_helpers.evaluation.intervals import Outcome
from w2s_helpers.tables import wide
from w2s_helpers.tables.typeset import Table, as_html

TEXTS = [
    r"50% of a_b & #1 {x} $y$ ~^ \input{x} <b>|",
    "[x]",
    "*star",
    "ρ λόγος ≥ →",
    "Москва 東京 😀 שלום",
    "gödel łódź þing ąę «x» e\u0301 \x00\x7f\u200d\ufeff",
    "x" * 200,
]


@pytest.fixture(scope="module")
def scores():
    gold, noise = np.random.default_rng(0).normal(size=(2, 400))
    said = {"good": gold + noise, "a_50%": np.r_[np.nan, (gold + 3 * noise)[1:]], "chance": noise - gold / 5}
    origins = {name: origin(name, None) for name in said} | {"chance": baseline("chance")}
    return tabulate("task", {name: {"spearman": Outcome(said[name], gold)} for name in said}, origins)


def cells(table):
    return lxml.html.fromstring(as_html(table)).xpath("//tbody/tr/td")


def test_coverage_is_shown_only_where_it_is_short(scores):
    assert [re.findall(r"\d+%", cell) for cell in wide(scores)["task"]] == [[], ["99%"], []]


def test_with_no_style_sheet_a_cell_cannot_wrap_and_its_interval_is_small(scores):
    good, short, chance = cells(wide(scores))
    best = scores.iloc[0]
    assert good.findtext("b").strip() == f"{best.score:.3f}" and short.find("b") is None
    assert good.findtext("small").split() == [f"[{best.low:.2f},", f"{best.high:.2f}]"]
    assert not any(" " in cell.text_content() for cell in (good, short, chance))
    assert chance.text.startswith("−") and {cell.text_content().index(".") for cell in (good, short, chance)} == {2}


def test_a_wide_table_has_its_intervals_under_its_scores(scores):
    many = pd.concat(scores.assign(benchmark=f"task {at}") for at in range(8))
    assert {len(cell.findall("br")) for cell in cells(wide(many))} == {1}
    assert {len(cell.findall("br")) for cell in cells(wide(scores))} == {0}


@pytest.mark.parametrize("show", [Table._repr_html_, Table.to_latex])
def test_the_legend_explains_only_what_the_table_uses(scores, show):
    def explained(table):
        return {word for word in ("Spearman", "Brackets", "percentage", "star", "Shared") if word in show(table)}

    assert explained(wide(scores)) == {"Spearman", "Brackets", "percentage", "star"}
    assert explained(wide(scores).loc[["chance"]]) == {"Spearman", "Brackets"}
    assert explained(Table({"text": ["[50%] *"], "share": ["50%"]})) == set()


def test_each_track_has_a_heading():
    names = pd.MultiIndex.from_arrays([["text", "text", "<teacher>"], [*"abc"]], names=["track", "model"])
    page = lxml.html.fromstring(as_html(pd.DataFrame({"lee": [0.1, 0.2, 0.3]}, names)))
    assert [name.text_content() for name in page.xpath("//tbody/tr/th")] == ["text", "a", "b", "<teacher>", "c"]


def test_headings_and_row_names_are_shown_as_they_are(scores):
    assert ">seed</th>" in as_html(wide(scores.assign(seed=7), columns="seed"))
    table = pd.DataFrame({0.00001: [1, 2], "two\nlines": 3}, pd.CategoricalIndex([0.00025, None]))
    names = lxml.html.fromstring(as_html(table)).xpath("//th")
    assert [name.text_content() for name in names] == ["", "1e-05", "two lines", "0.00025", ""]


def test_users_words_stay_text_on_a_page():
    table = pd.DataFrame({(TEXTS[0], TEXTS[0]): TEXTS[:5]}, pd.Index(TEXTS[:5], name=TEXTS[0]))
    assert [cell.text_content() for cell in cells(table)] == TEXTS[:5] and "<b>" not in as_html(table)


def test_pandas_own_options_still_give_an_escaped_table(scores):
    latex = wide(scores).to_latex(column_format="lr")
    assert r"a\_50\%" in latex and "{lr}" in latex and not re.search(r"(?<!\\)%", latex)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_tables_of_every_shape_compile_and_fit_the_page(scores, tmp_path, engine):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    wide(scores).to_latex(tmp_path / "mine.tex", caption="Mine & 5% more.")
    run = w2s.start("x", {"out": tmp_path})
    run.table("texts", pd.DataFrame(dict.fromkeys(TEXTS[:5], TEXTS), TEXTS), " ".join(TEXTS[:-1]))
    run.scores("wide", pd.concat(scores.assign(benchmark=f"task{at}x") for at in range(20)), "Wide.")
    run.table("long", pd.DataFrame({"row": [f"row{at}x" for at in range(200)]}), "Long.")
    theirs = pd.DataFrame({"task": ["0.7", "-10.25"]}, ["good", "chance"])
    beside = pd.concat({"thesis": theirs, "ours": wide(scores)}, axis=1).swaplevel(axis=1)
    run.table("beside", beside, "Beside.", thesis="5.3")
    files = "".join(rf"\input{{{path.relative_to(tmp_path).as_posix()}}}" for path in sorted(tmp_path.rglob("*.tex")))
    preamble = r"\documentclass{article}\usepackage{booktabs, graphicx}\begin{document}\listoftables"
    (tmp_path / "paper.tex").write_text(rf"{preamble} See Table \ref{{tab:mine}}.{files}\end{{document}}")
    for _ in range(2):  # the second reads the list of tables and the labels
        done = subprocess.run([engine, "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
    assert not re.search("Overfull|too large|undefined", log), log
    text = "".join("".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "paper.pdf").pages)
    expected = ["SeeTable1.", "Table1:Mine&5%more.", f"{scores['score'][0]:.3f}*", "input{x}", "[x]", "*star", "[6771]"]
    expected += [f"task{at}x" for at in range(20)] + [f"row{at}x" for at in range(200)]
    assert [each for each in expected if each not in text] == []
