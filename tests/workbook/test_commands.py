import json
import re
import shutil

import nbformat
import pandas as pd
import papermill
import psutil
import pytest
from nbconvert import SlidesExporter

import w2s_helpers as w2s
from w2s_helpers.machine.paths import NOTEBOOKS
from w2s_helpers.workbook import cli, outputs, report, runner
from w2s_helpers.workbook.parameters import Parameters, resolve
from w2s_helpers.workbook.run import Run

SWEPT = [
    'preset = "demo"\nseed = None\nvector_size = None\nout = None',
    'import w2s_helpers as w2s\nrun = w2s.start("own", globals())\nassert run.seed != 2, "unlucky"',
    'models = run.train(run.load_corpus(30_000), {"BOW2": w2s.Window(2)})',
    'run.record(w2s.compare(models, "simlex999"))',
]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "corpus", "no/such/folder"], "'no/such/folder' is not a file"),
        (["-p", "corpus", "empty.txt"], "holds no words"),
        (["--preset", "clasroom"], "did you mean 'classroom'?"),
        (["-p", "vector_sise", "50"], "did you mean 'vector_size'?"),
        (["-p", "epochs", "many"], "epochs cannot be 'many'"),
        (["01", "-p", "epochs", "3"], "has the parameter epochs. These do: 02_counting"),
        (["01", "-p", "seeds", "1,2"], "replication"),
        (["01", "sentences_at_work", "-p", "clusters", "few"], "clusters cannot be 'few'"),
        (["-p", "vectors", "gone.txt"], "The vectors 'gone.txt' are not a file"),
        (["-p", "benchmarks", "gone.csv"], "gone.csv does not exist"),
        (["-p", "compositions", "meen"], "did you mean 'mean'?"),
        (["08"], "Unknown notebook"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_stops_the_run_with_one_sentence(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").touch()
    assert cli.main(["run", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "runs").exists()
    assert not [child for child in psutil.Process().children() if "ipykernel" in " ".join(child.cmdline())]


def test_parameters_are_coerced_from_text():
    given = resolve(
        {"windows": "[2,5]", "transformer": "false", "sample": "1e-5", "sizes": "1M, 2.5e6", "probes": "null"}
    )
    assert (given.windows, given.transformer, given.sample) == ([2, 5], False, 1e-5)
    assert (given.sizes, given.probes) == ([1_000_000, 2_500_000], ["null"])


@pytest.mark.slow
def test_plain_papermill_refuses_a_misspelling(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="did you mean 'corpus'"):
        papermill.execute_notebook(
            NOTEBOOKS / "01_corpora.ipynb", tmp_path / "out.ipynb", {"corpsu": "brown"}, cwd=tmp_path
        )


def test_starting_again_keeps_a_parameter_whose_name_was_reused():
    namespace = {"corpus": "brown"}
    namespace |= {"run": w2s.start("x", namespace), "corpus": w2s.load_corpus(["a"])}
    assert w2s.start("x", namespace).corpus == "brown"


def test_users_words_stay_text_in_what_we_write(tmp_path):
    run = w2s.start("own", {"out": tmp_path})
    run.table(
        "words", pd.DataFrame({"=head": ["=cmd", "<script>", r"\input{x}_$"], "n": -1}, ["@a", "+b", "c"]), "<script>"
    )
    run.answer("<script>")
    report.write_report(tmp_path, "<script>", outputs.records(tmp_path))
    assert (tmp_path / "tables/words.csv").read_text().splitlines()[:2] == [",'=head,n", "'@a,'=cmd,-1"]
    assert r"\input" not in (tmp_path / "tables/words.tex").read_text()
    assert "<script>" not in (tmp_path / "report.html").read_text()
    w2s.start("own", {"out": tmp_path})
    assert not list((tmp_path / "tables").iterdir())  # a new run of a chapter leaves none of the old one's tables


def test_checks_say_right_or_not_yet(capsys):
    for answer in (None, 0.7035, 0.8, object(), -1):
        w2s.start("x", {}).check(answer, lambda x: "It is negative." if x < 0 else round(x, 2) == 0.7, "divide.")
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Right.",
        "Not yet: 0.8 is not the answer. Hint: divide.",
        "Not yet: this object is not the kind of answer asked for. Hint: divide.",
        "Not yet. It is negative.",
    ]


def test_new_copies_the_notebooks_and_never_overwrites(tmp_path):
    assert (
        cli.main(["new", str(tmp_path / "with")]) == cli.main(["new", str(tmp_path / "without"), "--no-answers"]) == 0
    )
    for folder, expected in (("with", 7), ("without", 0)):
        texts = [path.read_text("utf-8") for path in (tmp_path / folder).glob("*.ipynb")]
        assert (len(texts), sum("<summary>Answer" in text for text in texts)) == (7, expected)
    assert (tmp_path / "with/appendices/extending.ipynb").exists()
    links = [
        path.parent / link
        for path in tmp_path.rglob("*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "markdown"
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^#)"]+)', re.sub("(?s)```.*?```", "", cell.source))
    ]
    assert links and [link for link in links if not link.exists()] == []
    assert cli.main(["new", str(tmp_path / "with")]) == 2


@pytest.mark.slow
def test_a_sweep_survives_a_failure_and_skips_what_is_done(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cells = [nbformat.v4.new_code_cell(source) for source in SWEPT]
    cells[0].metadata["tags"] = ["parameters"]
    kernel = {"name": "python3", "language": "python", "display_name": "Python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), "own.ipynb")
    (tmp_path / "grid.yml").write_text(
        "notebooks: [own.ipynb]\nparameters: {vector_size: 8}\ngrid:\n  seed: [1, 2, 3]\n"
    )

    assert cli.main(["sweep", "grid.yml", "--out", "out"]) == 1
    scores = pd.read_csv("out/scores.csv").query("model == 'BOW2'")
    assert scores["seed"].tolist() == [1, 3]
    assert scores["score"].nunique() == 2
    assert "unlucky" in (tmp_path / "out/report.html").read_text()
    record = json.loads(next(tmp_path.glob("out/seed-1-*/records/own.json")).read_text())
    assert record["parameters"]["vector_size"] == 8

    capsys.readouterr()
    assert cli.main(["sweep", "grid.yml", "--out", "out"]) == 1
    assert capsys.readouterr().err.count("already done") == 2
    assert "data:image/png" in (tmp_path / "out/report.html").read_text()

    shutil.rmtree(next(tmp_path.glob("out/seed-1-*/records")))
    (tmp_path / "grid.yml").write_text((tmp_path / "grid.yml").read_text().replace("2, ", ""))
    assert cli.main(["sweep", "grid.yml", "--out", "out"]) == 0
    assert pd.read_csv("out/scores.csv").query("model == 'BOW2'")["score"].tolist() == scores["score"].tolist()


@pytest.mark.parametrize(
    "grid", ["", "grid: {sead: [1]}", "grid: {seed: [x]}", "grid: {seed: []}", "grid: [", "gird: {}"]
)
def test_a_bad_grid_stops_before_any_run(tmp_path, grid):
    (tmp_path / "grid.yml").write_text(grid)
    assert cli.main(["sweep", str(tmp_path / "grid.yml"), "--out", str(tmp_path / "out")]) == 2
    assert not (tmp_path / "out").exists()


def test_no_parameter_hides_a_method_of_its_name():
    assert not {name for name in Parameters.model_fields if callable(getattr(Run, name, None))}


@pytest.mark.parametrize("how", ["given", "default", "listed", "in a folder", "beside"])
def test_a_sweep_runs_again_when_any_input_file_is_edited(tmp_path, monkeypatch, how):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/words.tsv").write_text("1")
    edited = tmp_path / ("lists/words.metadata.tsv" if how == "beside" else "lists/words.tsv")
    edited.write_text("Hund dog")
    cell = nbformat.v4.new_code_cell('seed = None\ndictionary = "lists/words.tsv"', metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "own.ipynb")
    value = {"listed": "[other, lists/words.tsv]", "in a folder": "lists"}.get(how, "lists/words.tsv")
    parameters = "" if how == "default" else f"parameters: {{dictionary: {value}}}"
    (tmp_path / "grid.yml").write_text(f"notebooks: [own.ipynb]\ngrid: {{seed: [1]}}\n{parameters}")
    runs = []

    def run(notebooks, given, out):
        runs.append(out)
        report.write_run_report(out, "")

    monkeypatch.setattr(runner, "run", run)
    for text, expected in [("Hund dog", 1), ("Hund dog", 1), ("Hund cat", 2)]:
        edited.write_text(text)
        assert cli.main(["sweep", "grid.yml"]) == 0 and len(runs) == expected


def test_slides_get_their_style_from_the_template():
    exporter = SlidesExporter(template_file=str(NOTEBOOKS / "slides.html.j2"))
    page, _ = exporter.from_filename(str(NOTEBOOKS / "01_corpora.ipynb"))
    assert "--jp-code-font-size: 17px" in page and 'class="reveal"' in page
