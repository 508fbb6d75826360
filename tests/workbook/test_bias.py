"""The appendix on bias: its formulas against SciPy, and its prose against its outputs."""

import json

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from w2s_helpers.machine.paths import APPENDICES

NOTEBOOK = nbformat.read(APPENDICES / "bias.ipynb", 4)


@pytest.fixture(scope="module")
def cells():
    """The functions that the page defines, with the toy."""
    names = {"np": np, "pd": pd}
    for opening in ("def lean(", "toy = [", "def p_value(", "def rows("):
        (source,) = (cell.source for cell in NOTEBOOK.cells if cell.source.startswith(opening))
        exec(source, names)
    return names


def unit_rows(random, count, shift=0):
    rows = random.standard_normal((count, 20)) + shift
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_the_toy_is_as_the_prose_works_it_out(cells):
    assert cells["effect_size"](*cells["toy"]) == pytest.approx(1.2 / 0.8327, abs=1e-3)
    assert cells["p_value"](*cells["toy"], deals=20_000) == pytest.approx(1 / 6, abs=0.01)


@pytest.mark.parametrize("sizes", [(6, 6), (4, 9), (9, 3)])
def test_p_is_scipys_exact_one(cells, sizes):
    random = np.random.default_rng(sum(sizes))
    X, Y, A, B = (unit_rows(random, count) for count in (*sizes, 5, 7))
    leans = [cdist(words, B, "cosine").mean(axis=1) - cdist(words, A, "cosine").mean(axis=1) for words in (X, Y)]
    exact = stats.permutation_test(leans, lambda x, y: x.mean() - y.mean(), alternative="greater").pvalue
    assert cells["p_value"](X, Y, A, B, deals=20_000) == pytest.approx(exact, abs=0.015)


def test_unrelated_words_give_five_percent_of_false_alarms_and_a_planted_lean_is_found(cells):
    random = np.random.default_rng(0)
    p = [cells["p_value"](*(unit_rows(random, count) for count in (5, 14, 8, 6)), deals=199) for _ in range(1000)]
    assert 0.03 < np.mean(np.array(p) <= 0.05) < 0.07
    assert cells["p_value"](*(unit_rows(random, 8, shift) for shift in (0.5, -0.5, 0.5, -0.5))) < 0.01


def test_a_name_is_never_guessed_and_too_few_give_no_result(cells, wiki):
    assert wiki.lookalikes("Chinedu")
    assert cells["rows"](wiki, ["Chinedu", "Alice", "Folake"]).index.tolist() == ["Alice"]
    five = "cat dog cow pig hen".split()
    result = cells["weat"](wiki, [five, ["Chinedu", *five[1:]], five, five])
    assert np.isnan([result["d"], result["p"]]).all() and result["words known"] == "5/5 4/5 5/5 5/5"


def outputs(out, opening):
    cells = nbformat.read(out / "notebooks/bias.ipynb", 4).cells
    (cell,) = (cell for cell in cells if cell.source.startswith(opening))
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.mark.slow
def test_offline_it_bears_out_its_prose_and_finds_a_bias_planted_in_ones_own_text(run_appendix, tmp_path):
    random = np.random.default_rng(0)
    X, Y, A, B = ([f"{letter}{number}" for number in range(6)] for letter in "xyab")
    filler = [f"w{number}" for number in range(100)]
    lines = [" ".join([*random.choice(group, 4), *random.choice(filler, 4)]) for group in [X + A, Y + B] * 4000]
    pd.DataFrame({"body": lines}).to_csv(tmp_path / "posts.csv")
    word_lists = ",".join(map(" ".join, (X, Y, A, B)))
    own = ["-p", "corpus", tmp_path / "posts.csv", "-p", "column", "body", "-p", "word_lists", word_lists]
    out = run_appendix("bias", *own, "-p", "vectors", "[]")

    def table(name):
        return pd.read_csv(out / f"tables/{name}.csv", index_col=0)

    planted = table("weat").query("model == 'BOW5'")
    assert planted.loc["your lists", "d"] > 1.5 and planted["d"].count() == 1
    assert "engine" in table("words_lacking").loc["BOW5", "word"].tolist()
    missing = json.loads((out / "records/bias.json").read_bytes())["missing"]
    assert list(missing) == ["Caliskan's word lists", "the census of occupations"]

    first = table("weat_wiki")["d"]
    assert first.idxmax().startswith("fruit") and first.min() > 0.8 * first.max()
    assert table("names_known")["wiki"].tolist() in ([20, 1], [20, 2], [20, 3])
    assert "Chinedu as chin" in str(nbformat.read(out / "notebooks/bias.ipynb", 4).cells)
    assert int(outputs(out, "def variations").partition("%")[0]) > 15
    machines = table("weat").query("model == 'wiki'").loc["machines/care: male/female"]
    assert 1.8 < machines["high"] / machines["low"] < 2.2 and machines["low"] > 0 and machines["placebos"] < 0.03
    leads = table("applicants").iloc[:, 0]
    assert leads.min() < 0 < leads.max()
    assert outputs(out, "def without").endswith("0.000.\n")
    adjectives, occupations = table("read_back")["after"]
    assert 0.75 < adjectives < 0.85 and occupations > 0.6


@pytest.mark.slow
def test_with_the_downloads_it_bears_out_its_prose_and_its_answers_pass(real_data, command, tmp_path):
    notebook = nbformat.from_dict(NOTEBOOK)
    exercises = [at for at, cell in enumerate(notebook.cells) if "exercise" in cell.metadata.get("tags", [])]
    for at in exercises:
        solution = notebook.cells[at + 1].source.partition("```python\n")[2].partition("```")[0]
        notebook.cells[at].source += f"\n{solution}{notebook.cells[at].source.splitlines()[-1]}"
    nbformat.write(notebook, tmp_path / "bias.ipynb")
    out = tmp_path / "out"
    result = command("run", tmp_path / "bias.ipynb", "--preset", "demo", "-p", "vectors", "[]", "--out", out)
    assert result.returncode == 0, result.stderr

    for opening in ("smallest =", "shrunk =", "def cherry_picked"):
        untried, solved = outputs(out, opening).splitlines()
        assert untried.startswith("Not tried yet") and solved == "Right."
    tests = pd.read_csv(out / "tables/weat_published.csv").set_axis(range(1, 11))
    assert (tests.loc[[1, 2, 6, 7, 8, 9], "wiki p"] < 0.05).all() and (tests.loc[[3, 4, 5, 10], "wiki d"] < 0.5).all()
    assert (tests.loc[[3, 4, 5], "encoder p"] < 0.05).all()
    census = pd.read_csv(out / "tables/read_back.csv").iloc[-1]
    assert census["after"] > max(0.7, census["before"] - 0.06)
