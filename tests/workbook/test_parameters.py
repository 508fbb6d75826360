"""A parameter is used or refused, and only the parameters cell can set one."""

import json
import random
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.machine.paths import NOTEBOOKS
from w2s_helpers.workbook.runner import declared

PARAMETERS = 'preset = "demo"\nwords = None\nseed = 1\nout = None'
START = 'import w2s_helpers as w2s\nrun = w2s.start("own", globals())'


@pytest.fixture
def cells(tmp_path, monkeypatch):
    """Run cells as a notebook does, and give its `run`."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=str(tmp_path))

    def run(*sources):
        for source in sources:
            shell.run_cell(source, store_history=True).raise_error()
        return shell.user_ns["run"]

    return run


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("windows", range(2, 5), [2, 3, 4]),
        ("windows", np.array([3, 4]), [3, 4]),
        ("windows", (size for size in (1, 2)), [1, 2]),
        ("windows", [np.int32(6)], [6]),
        ("probes", pd.Series(["tax", "war"]), ["tax", "war"]),
        ("probes", {"war", "tax"}, ["tax", "war"]),
        ("probes", {"tax": 1}.keys(), ["tax"]),
        ("seed", np.int64(7), 7),
        ("sample", np.float32(0.5), 0.5),
        ("save_vectors", np.True_, True),
    ],
)
def test_values_from_numpy_pandas_and_the_like_are_used_and_recorded(tmp_path, name, value, expected):
    assert getattr(w2s.start("own", {name: value, "out": tmp_path}), name) == expected
    assert json.loads((tmp_path / "records/own.json").read_text())["parameters"][name] == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("corpus", pd.Series(["a text"])),
        ("corpus", pd.DataFrame({"text": ["a text"]})),
        ("corpus", ["a text"]),
        ("vectors", {"a": 1}),
        ("windows", range(10**12)),
        ("seed", np.float64("nan")),
        ("seed", np.array([1, 2])),
        ("by", pd.Series(["a", "b"])),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(name, value):
    with pytest.raises(w2s.InputError, match=f"parameter {name}"):
        w2s.start("own", {name: value})


def test_an_imported_name_is_no_parameter():
    assert w2s.start("own", {"sample": random.sample, "corpus": random}).sample is None


@pytest.mark.parametrize(
    "later",
    ["for seed in range(6): pass", "seed = 5", 'words = ["cat"]', "epochs = 2", 'corpus = ["a b"]', "seed += 1"],
)
def test_a_later_cell_changes_no_parameter(cells, later):
    before = cells(PARAMETERS, START).given
    for again in ([later, START], [later, START], [PARAMETERS, START]):
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            assert cells(*again).given == before == {"preset": "demo", "words": None, "seed": 1, "out": None}


def test_a_misspelling_in_the_parameters_cell_is_refused_until_it_is_mended(cells):
    with pytest.raises(w2s.InputError, match="did you mean 'seed'"):
        cells(PARAMETERS + "\nsead = 3", START)
    assert cells(PARAMETERS + "\ncolour = 3\nseed_b = 2", START).seed == 1


def test_other_variables_above_the_start_do_not_hide_an_edit(cells):
    cells("a = b = c = d = e = f = 0", PARAMETERS, START)
    assert cells(PARAMETERS.replace("1", "2"), START).seed == 2
    with pytest.warns(InputWarning, match="keeps preset = 'demo'"):
        cells('preset = "thesis"', START)


def test_one_cell_may_set_the_parameters_and_start(cells):
    assert [cells(f"seed = {seed}\n{START}\nepochs = 3").given for seed in (1, 2)] == [{"seed": 1}, {"seed": 2}]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("I was charged twice, why?", ["I was charged twice, why?"]),
        ("refund,1,000", ["refund,1,000"]),
        ('"Free" is what you said, isn\'t it', ['"Free" is what you said, isn\'t it']),
        ("[urgent] lost, stolen [sic]", ["[urgent] lost, stolen [sic]"]),
        ('["twice, why?", "the banks\' [new] fee"]', ["twice, why?", "the banks' [new] fee"]),
        ("[oil prices, a poor harvest]", ["oil prices", "a poor harvest"]),
        (["a, b"], ["a, b"]),
        ("[]", []),
    ],
)
def test_free_text_is_never_split(typed, expected):
    assert w2s.start("own", {"search_for": typed}, search_for=list[str]).search_for == expected


def test_names_are_split_and_false_is_false():
    run = w2s.start("own", {"groups": "North, South", "author": "False"}, groups=list, author=str | bool)
    assert (run.groups, run.author) == (["North", "South"], False)


def test_an_edited_parameters_cell_counts(cells):
    cells(PARAMETERS, START, "corpus = w2s.load_corpus(['a text'])")
    with warnings.catch_warnings(action="error", category=InputWarning):
        run = cells(PARAMETERS.replace("1", "2") + "\nepochs = 3", START)
    assert (run.seed, run.epochs, run.corpus) == (2, 3, "brown")
    with pytest.warns(InputWarning, match="seed = 4"):
        run = cells(PARAMETERS.replace("1", "4"), "for seed in range(9): pass", START)
    assert (run.seed, run.epochs) == (4, None)


def test_papermills_cell_outranks_the_parameters_cell_each_time_that_all_is_run(cells):
    for _ in range(2):
        assert cells(PARAMETERS, "# Parameters\nseed = 8\nepochs = 2\n", START).seed == 8


def test_a_loop_around_start_changes_no_parameter_and_the_run_says_so(cells):
    with pytest.warns(InputWarning, match="keeps seed = 1"):
        assert cells(PARAMETERS, START, 'for seed in (3, 4):\n    run = w2s.start("own", globals())').seed == 1


def test_a_script_keeps_to_the_parameters_that_it_declared():
    namespace = {"words": None, "epochs": 1}
    namespace |= {"run": w2s.start("own", namespace), "seed": 5, "words": ["cat"], "epochs": 2}
    with pytest.warns(InputWarning) as caught:
        assert w2s.start("own", namespace).given == {"words": None, "epochs": 2}
    assert [str(each.message).split(".")[0] for each in caught] == [
        "The run keeps seed = 0",
        "The run keeps words = None",
    ]


def test_a_notebook_has_parameters_of_its_own(tmp_path):
    types = {"topics": list[int], "cut": float, "model": str}
    run = w2s.start("own", {"topics": "2,5", "cut": None, "model": tmp_path, "out": tmp_path}, **types)
    assert (run.topics, run.cut, run.model) == ([2, 5], None, str(tmp_path))
    record = json.loads((tmp_path / "records/own.json").read_text())
    assert record["parameters"]["model"] == tmp_path.name
    assert record["versions"]["w2s-helpers"] == w2s.__version__
    with pytest.raises(w2s.InputError, match="cut cannot be 'high'"):
        w2s.start("own", {"cut": "high"}, **types)
    with pytest.raises(w2s.InputError, match="cannot be called table"):
        w2s.start("own", {}, table=str)


def test_a_bad_input_shows_the_readers_line_and_none_of_ours(cells):
    with pytest.raises(w2s.InputError) as caught:
        cells(PARAMETERS, START, 'text = 1\nw2s.load_vectors("no such vectors")')
    line, message = caught.value._render_traceback_()
    assert line == 'Line 2: w2s.load_vectors("no such vectors")' and message.startswith("InputError: ")


@pytest.mark.parametrize(
    ("given", "texts"),
    [
        ({"sheet": "2"}, ["The second wave & more"]),
        ({"sheet": "late", "tidy": "false"}, ["The second wave &amp; more"]),
        ({"sheet": 1, "header": "false", "column": "1"}, ["text", "The first wave"]),
        ({"sheet": 1, "header": "1"}, ["The first wave"]),
    ],
)
def test_parameters_override_the_guesses_about_a_file(tmp_path, given, texts):
    with pd.ExcelWriter(file := tmp_path / "waves.xlsx") as book:
        for sheet, text in [("early", "The first wave"), ("late", "The second wave &amp; more")]:
            pd.DataFrame({"text": [text]}).to_excel(book, sheet_name=sheet, index=False)
    run = w2s.start("own", {"file": file, "corpus": file} | given)
    assert run.load_table()["text"].tolist() == texts
    assert list(run.load_corpus().sentences()) == list(w2s.load_corpus(texts, tidy=False).sentences())
    assert given.keys() <= declared(NOTEBOOKS / "01_corpora.ipynb")


def test_a_quotation_gives_each_models_figure_and_names_each_measure_once():
    rows = [("a", "men", "spearman", 0.5), ("b", "men", "spearman", 0.254), ("a", "simlex", "spearman", 0.1)]
    rows += [("b", "msrp", "accuracy", 0.7), ("a", "msrp", "accuracy", 0.6), ("a", "msrp", "f1", 0.9)]
    scores = pd.DataFrame(rows, columns=["model", "benchmark", "metric", "score"])
    assert w2s.start("own", {}).quote(scores, "a", "b") == (
        "a and b score 0.50 and 0.25 on men; 0.10 and nothing on simlex (both Spearman's ρ); 0.60 and 0.70 on msrp"
        " (accuracy)."
    )
