"""All seven notebooks on the demo preset, with every exercise solved by its own folded answer."""

import re

import nbformat
import pandas as pd
import pytest
from nbconvert import SlidesExporter

from w2s_helpers.paths import APPENDICES, NOTEBOOKS
from w2s_helpers.workbook.parameters import Parameters
from w2s_helpers.workbook.runner import declared

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
EVERY_PATH = PATHS + sorted(APPENDICES.glob("*.ipynb"))
# What reaches the cells that otherwise only the thesis preset does.
AS_IN_THE_THESIS = "-p second_recipe thesis -p second_models BOW2,DEPS -p seeds 1 -p replicas DEPS,BOW2".split()


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@pytest.fixture(scope="module")
def out(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("elsewhere")
    for path in PATHS:
        notebook = nbformat.read(path, 4)
        for exercise, answer in zip(tagged(notebook, "exercise"), tagged(notebook, "answer"), strict=True):
            solution = re.search(r"```python\n(.*?)```", answer.source, re.DOTALL)[1]
            exercise.source += "\n" + solution + exercise.source.split("\n", 1)[1]
        nbformat.write(notebook, folder / path.name)
    result = command(
        "run", *(path.name for path in PATHS), "replication", "--preset", "demo", *AS_IN_THE_THESIS, cwd=folder
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Left out") == 1 and "msrp" in result.stderr
    return folder / "runs" / "demo"


@pytest.fixture(scope="module")
def scores(out):
    return pd.read_csv(out / "scores.csv")


def test_scores_are_tidy_and_consistent(scores):
    assert (
        ",".join(scores) == "corpus,words,model,recipe,composition,benchmark,metric,score,low,high,scored,total,track"
    )
    assert set(scores["metric"]) == {"spearman", "pearson", "accuracy", "f1", "auc", "purity"}
    scored = scores.dropna(subset="score")
    assert len(scored) > 0.9 * len(scores)
    assert scored["score"].between(-1, 1).all() and (scored["low"] <= scored["high"]).all()
    assert (scores["scored"] <= scores["total"]).all()
    assert set(scores.query("recipe == 'baseline'")["benchmark"]) == set(scores["benchmark"])


def test_without_downloads_real_tasks_run_under_their_own_names(scores, out):
    assert {"wordsim353", "simlex999", "wordnet-phrases", "rte", "lee"} <= set(scores["benchmark"])
    assert not {"msrp", "mitchell-lapata-2010", "wordsim353-sim"} & set(scores["benchmark"])
    assert not list(out.glob("tables/table_5_[6-9]*"))


def test_the_tables_hold_what_they_should(scores, out):
    def score(query):
        return scores.query(query)["score"].iloc[0]

    assert score("model == 'googlenews-sample' and benchmark == 'simlex999'") == pytest.approx(0.44, abs=0.02)
    assert score("model == 'always yes' and benchmark == 'rte' and metric == 'accuracy'") == pytest.approx(
        1210 / 2400, abs=1e-3
    )
    assert score("composition == 'structured' and benchmark == 'role-swaps'") > 0.8
    pairs = pd.read_csv(out / "tables/table_4_1_dependency_pairs.csv", index_col="word")["context"]
    assert pairs["discovers"] == "scientist/nsubj, star/dobj, telescope/prep_with"
    near = pd.read_csv(out / "tables/table_5_1_neighbours.csv", index_col="word")
    assert {"BOW2", "BOW5", "BOW10", "DEPS", "FastText2", "Roles"} <= set(near)
    assert near.loc["city"].str.count(",").eq(4).all()
    assert {path.name[:9] for path in out.glob("tables/table_5*.tex")} == {f"table_5_{n}" for n in range(1, 6)}


def test_the_report_stands_alone(out):
    report = (out / "report.html").read_text("utf-8")
    assert report.count('src="data:image/png') == report.count("src=") == len(list(out.glob("figures/*.png"))) > 15
    assert report.count('class="answer"') == 8
    assert "http" not in re.sub(r'src="[^"]*"', "", report)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_exercises_run_unedited_and_their_answers_pass(out, path):
    executed = nbformat.read(out / "notebooks" / path.name, 4)
    exercises = tagged(executed, "exercise")
    assert 3 <= len(exercises) <= 5
    for cell in exercises:
        printed = "".join(output.get("text", "") for output in cell.outputs)
        assert printed.startswith("Not tried yet") and printed.endswith("Right.\n"), cell.source
    assert not [
        output for cell in executed.cells for output in cell.get("outputs", []) if output.get("name") == "stderr"
    ]


@pytest.mark.parametrize("path", EVERY_PATH, ids=lambda path: path.stem)
def test_the_committed_notebook_is_clean(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert notebook.metadata.kernelspec.name == "python3"
    assert not re.search(r'[ "\'](/home|/root|/tmp|/var|/work|/Users)/', path.read_text("utf-8"))
    assert declared(path) == set(re.findall(r"^(\w+) =", code[0].source, re.MULTILINE)) <= set(Parameters.model_fields)
    assert SlidesExporter().from_notebook_node(notebook)[0].count("<section") > (10 if path in PATHS else 5)


def test_the_last_chapters_with_the_thesiss_benchmarks(real_data, out, command, tmp_path):
    result = command("run", "06", "07", "--preset", "demo", "-p", "compositions", "mean", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    assert {path.name[:9] for path in tmp_path.glob("tables/table_5*.csv")} == {f"table_5_{n}" for n in range(6, 10)}
    table = pd.read_csv(next(tmp_path.glob("tables/table_5_9*.csv")), index_col="model")
    assert table.loc["always yes", "f1"] == pytest.approx(0.799, abs=0.001)


def test_every_claim_of_the_thesis_is_judged_by_its_interval(out):
    claims = pd.concat(map(pd.read_csv, out.glob("*/claims_*.csv")), ignore_index=True)
    assert len(claims) == claims["claim"].nunique() == 16
    ends = claims["result"].str.extract(r"\[(.*), (.*)\]").astype(float)
    assert (claims.loc[ends[0] > 0, "verdict"] == "confirmed").all()
    assert (claims.loc[(ends[0] < 0) & (ends[1] > 0), "verdict"] == "undecided").all()
    assert claims.set_index("claim").loc["Averaging is blind to word order", "verdict"] == "confirmed"


def test_the_recommended_model_is_the_best_on_development_data(out):
    development, recommended = (pd.read_csv(out / f"tables/{name}.csv") for name in ("development", "recommended"))
    assert recommended["model"][0] == development["model"][development["mean"].idxmax()]
    assert not set(development) & set(pd.read_csv(out / "tables/candidates.csv")) - {"model"}


def test_the_cells_of_the_thesis_preset(out, scores):
    def table(name):
        return pd.read_csv(out / f"tables/{name}.csv")

    assert set(scores.query("recipe == 'thesis' and words > 100_000")["model"]) == {"BOW2", "DEPS"}
    assert table("text_or_tuning")["change"].tolist() == ["more text"] * 2 + ["tuning"] * 2
    assert (table("seed_noise").filter(like="std") > 0).all(axis=None)
    assert len(table("causes")) == 8 and table("rte_against_yes")["verdict"].eq("reference").sum() == 1
    assert {"BOW2", "DEPS", "always yes"} <= set(table("rte_second_recipe")["model"])
