"""The seven chapters as a class meets them: the default preset, offline. Each exercise gets its own folded answer."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
from nbconvert import SlidesExporter

from w2s_helpers.machine.paths import APPENDICES, NOTEBOOKS
from w2s_helpers.workbook.exercises import EXERCISES, SCORERS
from w2s_helpers.workbook.parameters import Parameters
from w2s_helpers.workbook.runner import declared

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
EVERY_PATH = PATHS + sorted(APPENDICES.glob("*.ipynb"))
LESSONS = tomllib.loads(Path(__file__).with_name("lessons.toml").read_text("utf-8"))
NEAR = "near = lambda vectors, word, n: set(w2s.neighbours(vectors, word, n, guess=True)['neighbour'])"


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.fixture(scope="module")
def out(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("elsewhere")
    for path in PATHS:
        notebook = nbformat.read(path, 4)
        for exercise, answer in zip(tagged(notebook, "exercise"), tagged(notebook, "answer"), strict=True):
            solution = re.search(r"```python\n(.*?)```", answer.source, re.DOTALL)[1]
            exercise.source += "\n" + solution + exercise.source.splitlines()[-1]
        for sentence, check in LESSONS[path.stem].items():
            (place,) = (at for at, cell in enumerate(notebook.cells) if sentence in cell.source)
            cell = nbformat.v4.new_code_cell(f"{NEAR}\nprint(bool({check}))", metadata={"lesson": sentence})
            notebook.cells.insert(place, cell)
        nbformat.write(notebook, folder / path.name)
    result = command("run", *(path.name for path in PATHS), cwd=folder)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Left out") == 1 and "msrp" in result.stderr
    return folder / "runs" / "classroom"


@pytest.fixture(scope="module")
def scores(out):
    return pd.read_csv(out / "scores.csv")


@pytest.mark.slow
def test_scores_are_tidy_and_consistent(scores):
    assert (
        ",".join(scores) == "corpus,words,model,recipe,composition,benchmark,metric,score,low,high,scored,total,track"
    )
    assert set(scores["metric"]) == {"spearman", "pearson", "accuracy", "f1", "auc"}
    scored = scores.dropna(subset="score")
    assert len(scored) > 0.9 * len(scores)
    assert scored["score"].between(-1, 1).all() and (scored["low"] <= scored["high"]).all()
    assert (scores["scored"] <= scores["total"]).all()
    assert set(scores.query("recipe == 'baseline'")["benchmark"]) == set(scores["benchmark"])


@pytest.mark.slow
def test_without_downloads_real_tasks_run_under_their_own_names(scores, out):
    assert {"wordsim353", "simlex999", "wordnet-phrases", "everyday-pairs", "lee"} <= set(scores["benchmark"])
    assert not {"msrp", "mitchell-lapata-2010", "wordsim353-sim"} & set(scores["benchmark"])
    assert not list(out.glob("tables/table_5_[6-9]*"))


@pytest.mark.slow
def test_the_tables_hold_what_they_should(scores, out):
    def score(query):
        return scores.query(query)["score"].iloc[0]

    assert score("model == 'googlenews-sample' and benchmark == 'simlex999'") == pytest.approx(0.44, abs=0.02)
    assert score("composition == 'structured' and benchmark == 'role-swaps'") > 0.8
    pairs = pd.read_csv(out / "tables/table_4_1_dependency_pairs.csv", index_col="word")["context"]
    assert pairs["discovers"] == "scientist/nsubj, star/dobj, telescope/prep_with"
    near = pd.read_csv(out / "tables/table_5_1_neighbours.csv", index_col="word")
    assert {"BOW2", "BOW5", "BOW10", "DEPS", "FastText2", "Roles"} <= set(near)
    assert near.loc["oil"].str.count(",").eq(4).all()
    assert {path.name[:9] for path in out.glob("tables/table_5*.tex")} == {"table_5_1", "table_5_3"}


@pytest.mark.slow
def test_the_report_stands_alone(out):
    report = (out / "report.html").read_text("utf-8")
    assert report.count('src="data:image/png') == report.count("src=") == len(list(out.glob("figures/*.png"))) > 15
    assert report.count('class="answer"') == 7
    assert all(heading.endswith("?") for heading in re.findall(r"<h2.*?>(.*)</h2>", report))
    captions = re.findall("<figcaption>(.*)</figcaption>", report)
    assert len(captions) == len(set(captions)) == report.count("<figure>")
    assert all(caption.endswith(".") for caption in captions)  # a figure's bare title does not
    assert all(re.search(r"\d(%|\.\d)", answer) for answer in re.findall('class="answer">(.*)</div>', report))
    assert "words of English news" in report and "Hashempour" in report
    assert all(f"<dt>{term}" in report for term in ("cosine", "loss", "A0", "nsubj"))
    assert all(f"<dt>{term}" in report.split('id="terms"')[1] for term in ("BOW", "DEPS", "sif", "lee", "spelling"))
    assert "http" not in re.sub(r'src="[^"]*"', "", report)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_exercises_run_unedited_and_their_answers_pass(out, path):
    executed = nbformat.read(out / "notebooks" / path.name, 4)
    exercises = tagged(executed, "exercise")
    assert 3 <= len(exercises) <= 5
    for cell in exercises:
        assert re.fullmatch(r"Not tried yet.*\n(Right\.|.* Right: yours is ahead.*)\n", printed(cell)), cell.source
    assert not [
        output for cell in executed.cells for output in cell.get("outputs", []) if output.get("name") == "stderr"
    ]


@pytest.mark.parametrize("path", EVERY_PATH, ids=lambda path: path.stem)
def test_the_committed_notebook_is_clean(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    imports = re.findall(r"^(?:from|import) w2s_helpers.*", "\n".join(cell.source for cell in code), re.MULTILINE)
    assert set(imports) == {"import w2s_helpers as w2s"}
    assert notebook.metadata.kernelspec.name == "python3"
    assert not re.search(r'[ "\'](/home|/root|/tmp|/var|/work|/Users)/', path.read_text("utf-8"))
    shown = set(re.findall(r"^(\w+) =", code[0].source, re.MULTILINE))
    assert set(papermill.inspect_notebook(path)) == shown <= declared(path)
    start = next(cell.source for cell in code if "w2s.start(" in cell.source)
    assert declared(path) <= {*Parameters.model_fields, *re.findall(r"(\w+)=", start)}
    assert "vnd.jupyter.widget" not in path.read_text("utf-8") or "w2s-still" in path.read_text("utf-8")
    assert SlidesExporter().from_notebook_node(notebook)[0].count("<section") > (10 if path in PATHS else 5)


@pytest.mark.parametrize(("name", "sentence"), [(name, sentence) for name in LESSONS for sentence in LESSONS[name]])
@pytest.mark.slow
def test_the_output_bears_out_the_prose(out, name, sentence):
    cells = nbformat.read(out / "notebooks" / f"{name}.ipynb", 4).cells
    (check,) = (cell for cell in cells if cell.metadata.get("lesson") == sentence)
    assert printed(check) == "True\n", check.source


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_an_exercise_that_builds_a_function_starts_from_one(path):
    for cell in tagged(nbformat.read(path, 4), "exercise"):
        variable, name = re.search(r'run.check\((\w+), "(.+)"\)', cell.source).groups()
        assert cell.source.startswith(f"def {variable}(" if name in SCORERS else variable)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_hint_is_the_same_in_the_page_and_in_the_check(path):
    cells = nbformat.read(path, 4).cells
    for question, cell in pairwise(cells):
        if "exercise" in cell.metadata.get("tags", []):
            name = re.search(r'run.check\(\w+, "(.+)"\)', cell.source)[1]
            assert EXERCISES[name]["hint"].lower() in question.source.lower()
