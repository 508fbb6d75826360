"""No run loses someone's work, or passes off old or partial results as its own."""

import json
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import openpyxl
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.figure import Figure

import w2s_helpers as w2s
from w2s_helpers.workbook import cli, outputs, report


def notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in ("seed = None\nout = None", *sources)]
    cells[0].metadata["tags"] = ["parameters"]
    kernel = {"name": "python3", "language": "python", "display_name": "Python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return str(path)


@pytest.fixture
def shown(monkeypatch):
    displayed = []
    monkeypatch.setattr("w2s_helpers.workbook.run.display", displayed.append)
    return displayed


@pytest.fixture(scope="module")
def row(google):
    return w2s.compare({"m": google}, "simlex999", baselines=False)


def test_scores_hold_the_latest_row_and_tell_chapters_apart(tmp_path, row):
    first = w2s.start("a", {"out": tmp_path, "seed": 0})
    for score in (0.1, 0.2):
        first.record(row.assign(score=score))
    assert pd.read_csv(tmp_path / "scores.csv")["score"].tolist() == [0.2]
    w2s.start("b", {"out": tmp_path, "seed": 1}).record(row.assign(score=0.3))
    report.write_run_report(tmp_path, "t")
    assert pd.read_csv(tmp_path / "scores.csv")[["chapter", "seed", "score"]].to_numpy().tolist() == [
        ["a", 0, 0.2],
        ["b", 1, 0.3],
    ]
    assert "values of seed: 0 in a; 1 in b" in (tmp_path / "report.html").read_text()


def test_a_students_notebook_is_never_overwritten(tmp_path, capsys):
    cli.main(["new", str(tmp_path / "notebooks")])
    before = (tmp_path / "notebooks/01_corpora.ipynb").read_bytes()
    assert cli.main(["run", "01", "--out", str(tmp_path)]) == 2
    assert (
        "someone's work" in capsys.readouterr().err and (tmp_path / "notebooks/01_corpora.ipynb").read_bytes() == before
    )


@pytest.mark.slow
def test_a_failed_run_in_an_odd_place_says_so_and_an_edited_copy_is_safe(tmp_path, monkeypatch, capsys):
    (other := tmp_path / "jupyter/kernels/python3").mkdir(parents=True)
    (other / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    start = 'import w2s_helpers as w2s\nrun = w2s.start("own", globals(), ask=list[str])'
    source = notebook(tmp_path / "own.ipynb", start, 'assert run.ask == ["Twice, why?"]', "1 / 0")
    arguments = ["run", source, "-p", "ask", "Twice, why?", "--out", str(out := tmp_path / "run{1}")]
    assert cli.main(arguments) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err and "did not finish" in (out / "report.html").read_text()
    with outputs.claimed(out):
        assert cli.main(arguments) == 2
    assert "Another run" in capsys.readouterr().err
    (executed := out / "notebooks/own.ipynb").write_text(executed.read_text().replace("1 / 0", "1 / 2"))
    assert cli.main(arguments) == 2
    assert "someone's work" in capsys.readouterr().err


@pytest.mark.parametrize(
    "grid", ["grid:\n  seed: [1]\n  seed: [2]", "grid: {seed: " + "[" * 3000 + "]" * 3000 + "}"], ids=["twice", "deep"]
)
def test_a_grid_that_would_lose_values_is_refused(tmp_path, grid):
    (tmp_path / "grid.yml").write_text(grid)
    assert cli.main(["sweep", str(tmp_path / "grid.yml"), "--out", str(tmp_path / "out")]) == 2


def test_gaps_are_saved_as_numbers(tmp_path):
    table = pd.DataFrame({"simlex": ["-0.177 [-0.332, -0.044]", "", "0.100 [0.000, 0.200]"]}, ["[x]", "*star", "<unk>"])
    outputs.write_table(tmp_path, "t", table)
    assert pd.read_csv(tmp_path / "t.csv").iloc[0].tolist() == ["[x]", -0.177, -0.332, -0.044]


@pytest.mark.slow
def test_the_second_recipe_is_the_whole_recipe(topics):
    run = w2s.start("x", {"words": 10_000, "corpus": "brown", "second_recipe": "thesis", "epochs": 1})
    facts = run.train(topics, {"m": w2s.Window(1)}, recipe=run.second_recipe)["m"].about
    assert (facts["vector_size"], facts["min_count"], facts["epochs"]) == (300, 100, 1)


def test_a_run_can_keep_its_vectors(tmp_path, topics):
    trained = w2s.start("x", {"out": tmp_path, "save_vectors": True, "preset": "demo"}).train(
        topics, {"../m": w2s.Window(1)}
    )
    assert (w2s.load_vectors(*tmp_path.glob("vectors/*.w2s")).vectors == trained["../m"].vectors).all()


def test_a_corpus_in_another_language_gives_whole_words_as_probes(vectors_of):
    vectors = vectors_of(**{word: [1, 0] for word in ["c", "k", "किताब", "m", "2020", "x"]})
    assert w2s.start("x", {}).probes_in(vectors) == ["किताब"]


def test_english_without_its_grammar_is_still_english(tmp_path):
    (tmp_path / "a.txt").write_text("Oil prices fall sharply\nCity council backs new school plan\n" * 9)
    assert w2s.start("x", {"corpus": tmp_path / "a.txt"}).english


def test_a_run_never_deletes_its_own_input(tmp_path):
    w2s.start("x", {"out": tmp_path}).keep_table("rows", pd.DataFrame({"text": ["one text", "another text"]}))
    with pytest.raises(w2s.InputError, match="its own input"):
        w2s.start("x", {"out": tmp_path, "file": tmp_path / "tables/rows.csv"})
    assert (tmp_path / "tables/rows.csv").exists()


def test_a_kept_model_replaces_one_of_another_kind(tmp_path, vectors_of):
    run = w2s.start("x", {"out": tmp_path})
    run.keep_encoder(w2s.load_encoder())
    run.keep_encoder(w2s.Composer(vectors_of(cat=[1, 0], dog=[0, 1])))
    assert w2s.load_composer(tmp_path / "encoder").transform(["cat dog"]).tolist() == [[0.5, 0.5]]
    run.keep_encoder(w2s.load_encoder())
    assert type(w2s.load_encoder(tmp_path / "encoder")) is type(w2s.load_encoder())


def test_a_sheet_has_its_cells_as_they_were(tmp_path):
    table = pd.DataFrame({"=text": ["=1+1", "007", "#N/A", "a\x0bb"], "number": [1 / 3, 1e-9, None, 2]})
    w2s.start("x", {"out": tmp_path}).keep_sheet("rows", table)
    texts, numbers = openpyxl.load_workbook(tmp_path / "tables/rows.xlsx").active.columns
    assert [cell.value for cell in texts] == ["=text", "=1+1", "007", "#N/A", "a_x000B_b"]
    assert {cell.data_type for cell in texts} == {"s"}
    assert [cell.value for cell in numbers] == ["number", 1 / 3, 1e-9, None, 2]


def test_a_kept_table_has_its_numbers_whole(tmp_path):
    w2s.start("x", {"out": tmp_path}).keep_table("rows", pd.DataFrame({"rate": [1e-9, 0.12345678]}))
    assert pd.read_csv(tmp_path / "tables/rows.csv")["rate"].tolist() == [1e-9, 0.12345678]


@pytest.mark.parametrize("name", ["run-v1", "run-v2"])
def test_a_stored_run_gets_a_report(tmp_path, name):
    out = shutil.copytree(Path(__file__).parents[1] / "stored" / name, tmp_path / name)
    report.write_run_report(out, "An old run")
    assert "<h2" in (out / "report.html").read_text("utf-8")
    assert pd.read_csv(out / "scores.csv")["track"].notna().all()


def test_what_is_empty_is_passed_over_with_one_note(tmp_path, row, shown):
    run = w2s.start("x", {"out": tmp_path})
    run.scores("a", row[:0], "")
    run.table("b", pd.DataFrame(), "")
    run.figure("c", w2s.plots.scores(row[:0], "t"))
    run.figure("d", w2s.plots.bars(pd.Series(), "t", "x"))
    run.figure("e", Figure().subplots())
    assert len(shown) == 1 and not outputs.records(tmp_path)[0]["parts"]
    assert run.quote(row, "m", "DEPS").startswith("m scores 0.44")
    assert run.quote(row[:0], "m", "DEPS") == "m and DEPS have no scores."


def test_text_in_another_language_gets_nothing_that_needs_english(tmp_path, vectors_of, shown):
    (tmp_path / "de.txt").write_text("Der Hund und die Katze sind nicht in dem Haus, weil es dort zu kalt ist.\n" * 50)
    run = w2s.start("x", {"corpus": tmp_path / "de.txt", "pipeline": "blank:de"})
    models = {"m": vectors_of(hund=[1, 0])}
    assert run.language == "de" and run.comparable(models) == {}
    assert list(run.composers(models, "structured", "mean")) == [("m", "mean")]
    assert "could not be had: structured" in shown[-1].data


def test_a_lesson_says_when_the_run_is_not_the_one_in_its_prose(tmp_path, shown):
    w2s.start("04_contexts", {"preset": "classroom", "windows": "2,5,10", "corpus": None, "out": tmp_path})
    w2s.start("own_text", {"preset": "demo"})
    w2s.start("mine", {"preset": "demo"})
    assert not shown
    w2s.start("04_contexts", {"preset": "classroom", "windows": [3]})
    assert ["changed windows," in note.data for note in shown] == [True]


def test_plain_seaborn_is_shown_once_and_its_dollars_stay_text(tmp_path, shown):
    run = w2s.start("x", {"out": tmp_path})
    ax = sns.barplot(x=["$10-$20", "$5_$"], y=[1, 1000])
    ax.set(yscale="log", title="Prices")
    run.figure("prices", ax)
    assert len(shown) == 1 and not plt.get_fignums()
    assert not any(label.get_parse_math() for label in ax.get_xticklabels())
    assert all(label.get_parse_math() for label in ax.get_yticklabels())
    assert b"/Type3" not in (tmp_path / "figures/prices.pdf").read_bytes()
