"""No run loses someone's work, or passes off old or partial results as its own."""

import json

import nbformat
import pandas as pd
import pytest
import spacy

import w2s_helpers as w2s
from w2s_helpers.workbook import cli, outputs, report


def notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in ("seed = None\nout = None", *sources)]
    cells[0].metadata["tags"] = ["parameters"]
    kernel = {"name": "python3", "language": "python", "display_name": "Python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return str(path)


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
    source = notebook(tmp_path / "own.ipynb", 'import w2s_helpers as w2s\nrun = w2s.start("own", globals())', "1 / 0")
    arguments = ["run", source, "--out", str(out := tmp_path / "run{1}")]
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


def test_gaps_are_saved_as_numbers_and_cells_stay_text_in_latex(tmp_path):
    table = pd.DataFrame({"simlex": ["-0.177 [-0.332, -0.044]", "", "0.100 [0.000, 0.200]"]}, ["[x]", "*star", "<unk>"])
    outputs.write_table(tmp_path, "t", table)
    assert pd.read_csv(tmp_path / "t.csv").iloc[0].tolist() == ["[x]", -0.177, -0.332, -0.044]
    rows = (tmp_path / "t.tex").read_text().splitlines()[4:7]
    assert [row.split(" &")[0] for row in rows] == ["{}[x]", "{}*star", r"\textless{}unk\textgreater{}"]


@pytest.mark.slow
def test_the_second_recipe_is_the_whole_recipe(topics):
    run = w2s.start("x", {"second_recipe": "thesis", "epochs": 1})
    facts = run.train_again(topics, {"m": w2s.Window(1)})["m"].about
    assert (facts["vector_size"], facts["min_count"], facts["epochs"]) == (300, 100, 1)


def test_a_run_can_keep_its_vectors(tmp_path, topics):
    trained = w2s.start("x", {"out": tmp_path, "save_vectors": True, "preset": "demo"}).train(
        topics, {"../m": w2s.Window(1)}
    )
    assert (w2s.load_vectors(*tmp_path.glob("vectors/*.w2s")).vectors == trained["../m"].vectors).all()


@pytest.mark.slow
def test_text_in_another_language_meets_nothing_english(tmp_path, command):
    from w2s_helpers.machine.downloads import nltk_corpus

    lines = nltk_corpus("comtrans").raw("alignment-de-en.txt").split("\n")[:3000:3]
    (tmp_path / "de.txt").write_text("\n".join(lines), "utf-8")
    result = command(
        "run", "01", "04", "05", "07", "--preset", "demo", "-p", "corpus", ".", "-p", "windows", "2", cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    page = (tmp_path / "runs/demo/report.html").read_text("utf-8")
    assert page.index("does not seem to be English") < page.index("set pipeline") < page.index("<h2")
    assert page.count('class="answer"') == 4 and pd.read_csv(tmp_path / "runs/demo/scores.csv").empty
    assert "DEPS" not in pd.read_csv(tmp_path / "runs/demo/tables/table_5_1_neighbours.csv")


@pytest.mark.slow
@pytest.mark.skipif(not spacy.util.is_package("de_core_news_sm"), reason="de_core_news_sm is not installed")
def test_chapters_answer_on_german_text_with_a_german_pipeline(tmp_path, command):
    from w2s_helpers.machine.downloads import nltk_corpus

    lines = nltk_corpus("comtrans").raw("alignment-de-en.txt").split("\n")[:9000:3]
    (tmp_path / "de.txt").write_text("\n".join(lines), "utf-8")
    common = w2s.load_corpus(lines, pipeline="blank:de").counts().index[:60]
    rated = pd.DataFrame({"word1": common[::2], "word2": common[1::2], "score": range(30)})
    rated.to_csv(tmp_path / "mine.csv", index=False)
    given = {"corpus": "de.txt", "pipeline": "de_core_news_sm", "windows": 2, "benchmarks": "mine.csv"}
    options = [part for name, value in given.items() for part in ("-p", name, value)]
    result = command("run", "04", "05", "06", "--preset", "demo", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    out = tmp_path / "runs/demo"
    assert (out / "report.html").read_text("utf-8").count('class="answer"') == 3
    scores = pd.read_csv(out / "scores.csv")
    assert {"BOW2", "DEPS", "FastText5"} <= set(scores["model"]) and set(scores["benchmark"]) == {"mine"}
    probes = pd.read_csv(out / "tables/table_5_1_neighbours.csv")["word"]
    assert not set(probes) & spacy.blank("de").Defaults.stop_words
    assert pd.read_csv(out / "tables/parts_of_speech.csv")["same part of speech"].between(0.1, 0.9).all()
    nearest = pd.read_csv(out / "tables/nearest_sentences.csv")
    assert {"FastText5: mean", "FastText5: structured"} <= set(nearest["composition"])
    assert (nearest["query"] != nearest["nearest"]).all()


@pytest.mark.slow
def test_chapters_answer_in_a_language_that_has_no_parser_and_no_lemmas(tmp_path, command):
    from w2s_helpers.machine.downloads import nltk_path

    with nltk_path("corpora/europarl_raw").join("finnish/ep-00-01-18.fi").open("utf-8") as file:
        lines = [line for line in file.read().splitlines() if line]
    (tmp_path / "fi.txt").write_text("\n".join(lines), "utf-8")
    common = w2s.load_corpus(lines, pipeline="blank:fi").counts().index[:60]
    words = pd.DataFrame({"word1": common[::2], "word2": common[1::2], "score": range(30)})
    words.to_csv(tmp_path / "words.csv", index=False)
    texts = pd.DataFrame({"sentence1": lines[:30], "sentence2": lines[30:60], "score": range(30)})
    texts.to_csv(tmp_path / "texts.csv", index=False)
    given = {"corpus": "fi.txt", "pipeline": "blank:fi", "windows": 2, "benchmarks": "[words.csv, texts.csv]"}
    options = [part for name, value in given.items() for part in ("-p", name, value)]
    result = command("run", "01", "02", "03", "04", "05", "06", "--preset", "demo", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    out = tmp_path / "runs/demo"
    assert (out / "report.html").read_text("utf-8").count('class="answer"') == 6
    scores = pd.read_csv(out / "scores.csv")
    assert set(scores["benchmark"]) == {"words", "texts"} and not {"lemmas", "DEPS"} & set(scores["model"])


def test_a_corpus_in_another_language_gives_whole_words_as_probes(vectors_of):
    vectors = vectors_of(**{word: [1, 0] for word in ["c", "k", "किताब", "m", "2020", "x"]})
    assert w2s.start("x", {}).probes_in(vectors) == ["किताब"]


def test_english_without_its_grammar_is_still_english(tmp_path):
    (tmp_path / "a.txt").write_text("Oil prices fall sharply\nCity council backs new school plan\n" * 9)
    assert w2s.start("x", {"corpus": tmp_path / "a.txt"}).english
