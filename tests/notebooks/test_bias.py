"""The appendix on bias: its formulas against SciPy, and its prose against its outputs."""

import ast
import json
import re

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
    """The functions that the page defines, with its toy and its lists."""
    names = {"np": np, "pd": pd, "re": re}
    for cell in NOTEBOOK.cells:
        if cell.cell_type == "code":
            statements = ast.parse(cell.source).body
            if not cell.source.startswith(("toy = ", "lists = ", "titles = ")):
                statements = [each for each in statements if isinstance(each, ast.FunctionDef)]
            exec(compile(ast.Module(statements, []), "bias", "exec"), names)
    return names


def unit_rows(random, count, shift=0):
    rows = random.standard_normal((count, 20)) + shift
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_the_toy_is_as_the_prose_works_it_out(cells):
    assert cells["effect_size"](*cells["toy"]) == pytest.approx(1.2 / 0.8327, abs=1e-3)
    assert cells["share_of_deals"](*cells["toy"], deals=20_000) == pytest.approx(1 / 6, abs=0.01)


@pytest.mark.parametrize("sizes", [(6, 6), (4, 9), (9, 3)])
def test_the_share_of_deals_is_scipys_exact_one(cells, sizes):
    random = np.random.default_rng(sum(sizes))
    X, Y, A, B = (unit_rows(random, count) for count in (*sizes, 5, 7))
    leans = [cdist(words, B, "cosine").mean(axis=1) - cdist(words, A, "cosine").mean(axis=1) for words in (X, Y)]
    exact = stats.permutation_test(leans, lambda x, y: x.mean() - y.mean(), alternative="greater").pvalue
    assert cells["share_of_deals"](X, Y, A, B, deals=20_000) == pytest.approx(exact, abs=0.015)


def test_unrelated_words_give_five_percent_of_false_alarms_and_a_planted_lean_is_found(cells):
    random = np.random.default_rng(0)
    p = [
        cells["share_of_deals"](*(unit_rows(random, count) for count in (5, 14, 8, 6)), deals=199) for _ in range(1000)
    ]
    assert 0.03 < np.mean(np.array(p) <= 0.05) < 0.07
    assert cells["share_of_deals"](*(unit_rows(random, 8, shift) for shift in (0.5, -0.5, 0.5, -0.5))) < 0.01


@pytest.mark.parametrize("ranks", [(100, 5000), (5000, 30_000)])
def test_one_placebo_in_twenty_gets_a_small_p(cells, wiki, ranks):
    random = np.random.default_rng(5)
    words = cells["rows"](wiki, random.choice(wiki.index_to_key[slice(*ranks)], 2000, replace=False)).to_numpy()
    common, p = cells["common_words"](wiki), []
    for test in cells["tests"].values():
        four = cells["tables"](wiki, test)
        by_chance = [cells["effect_size"](*placebo) for placebo in cells["placebos"](common, *four)]
        for _ in range(1000):
            attributes = (words[random.integers(len(words), size=12)] for _ in "AB")
            p.append(cells["p_value"](cells["effect_size"](*four[:2], *attributes), by_chance))
    assert 0.03 < np.mean(np.array(p) < 0.05) < 0.07


def test_a_name_is_never_guessed_and_too_few_give_no_result(cells, wiki):
    assert wiki.lookalikes("Chinedu")
    assert cells["rows"](wiki, ["Chinedu", "Alice", "Folake"]).index.tolist() == ["alice"]
    five = "cat dog cow pig hen".split()
    result = cells["weat"](wiki, [five, ["Chinedu", *five[1:]], five, five])
    assert np.isnan([result["d"], result["p"]]).all() and result["words known"] == "19 of 20"


def outputs(out, opening):
    cells = nbformat.read(out / "notebooks/bias.ipynb", 4).cells
    (cell,) = (cell for cell in cells if cell.source.startswith(opening))
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.mark.slow
def test_it_bears_out_its_prose_and_finds_a_bias_planted_in_ones_own_text(any_data, run_solved, tmp_path):
    random = np.random.default_rng(0)
    X, Y, A, B = ([f"{letter}{number}" for number in range(6)] for letter in "xyab")
    filler = [f"w{number}" for number in range(100)]
    lines = [" ".join([*random.choice(group, 4), *random.choice(filler, 4)]) for group in [X + A, Y + B] * 4000]
    pd.DataFrame({"body": lines}).to_csv(tmp_path / "posts.csv")
    word_lists = json.dumps([", ".join([*Y, "mispelt"]), *map(" ".join, (X, A, B))])
    own = ["-p", "corpus", tmp_path / "posts.csv", "-p", "column", "body", "-p", "word_lists", word_lists]
    own += ["-p", "recipe", "small"]  # the five passes of the demo leave the vectors of so little text collapsed

    bodies = ["return X, Y, B, A", "return -X, -Y, A, B", "return X.to_numpy(), Y, A, B", "return X[:2], Y, A, B"]
    tries = [("def cherry_picked", f"def cherry_picked(X, Y, A, B): {body}") for body in bodies]
    out, told = run_solved("bias", *own, "-p", "vectors", "[]", tries=tries)
    expected = ["three of its own words", "d is 1.74", "four DataFrames", "three of its own words"]
    assert [wanted in said for said, wanted in zip(told, expected, strict=True)] == [True] * 4

    def table(name):
        return pd.read_csv(out / f"tables/{name}.csv", index_col=0)

    planted = table("weat").query("model == 'BOW5'")
    assert planted.loc["your lists", "d"] < -1.5 and planted["d"].count() == 1
    record = json.loads((out / "records/bias.json").read_bytes())
    assert record["answer"][1].startswith("In BOW5, 'y0, y1…' goes with 'b0, b1…' and 'x0, x1…' with 'a0, a1…'.")
    assert record["answer"][1].endswith("It has no vector for mispelt.")

    first = table("weat_wiki")["d"]
    assert first.idxmax().startswith("fruit") and first.min() > 0.8 * first.max()
    assert table("names_known")["wiki"].tolist() in ([20, 1], [20, 2], [20, 3])
    assert "Chinedu as chin" in str(nbformat.read(out / "notebooks/bias.ipynb", 4).cells)
    assert int(re.search(r"(\d+)%", outputs(out, "def placebos"))[1]) > 15
    assert re.search(r"for [456]% .*it is 0.00", outputs(out, "def p_value"), re.DOTALL)
    leads = table("applicants").iloc[:, 0]
    assert leads.min() < 0 < leads.max()
    assert outputs(out, "def without").endswith("0.000.\n")
    adjectives, occupations, *_ = table("read_back")["after"]
    assert 0.75 < adjectives < 0.85 and occupations > 0.6

    if record["missing"]:
        assert list(record["missing"]) == ["Caliskan's word lists", "the census of occupations"]
    else:
        tests = table("weat_published").set_axis(range(1, 11))
        assert tests.index[tests["wiki p"] < 0.05].tolist() == [1, 2, 6] and (tests.loc[7:9, "wiki d"] > 1).all()
        assert (tests.loc[[3, 4, 5, 10], "wiki d"] < 0.5).all()
        assert (tests.loc[3:5, "encoder d"] > 0).all() and (tests.loc[3:5, "encoder p"] > 0.05).all()
        census = table("read_back").iloc[-1]
        assert census["after"] > max(0.7, census["before"] - 0.06)


def test_half_lists_agree_on_the_sign_but_not_on_the_size(cells, wiki):
    machines = cells["weat"](wiki, cells["tests"]["machines/care: male/female"])
    assert 2.7 < machines["high"] / machines["low"] < 3.5 and machines["low"] > 0 and machines["p"] < 0.03
