"""Programs written for a release keep working, and files that it wrote still open.

Each folder tests/stored/release-N was written by that release, through tools/store_release.py.
"""

import functools
import inspect
import json
import pickle
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

import w2s_helpers as w2s
from w2s_helpers.machine import cache
from w2s_helpers.workbook import outputs, report
from w2s_helpers.workbook.parameters import Parameters

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(STORED.glob("release-*"))
arguments_of = runpy.run_path(str(STORED.parents[1] / "tools" / "store_release.py"))["arguments_of"]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def each_file(*patterns):
    files = [file for pattern in patterns for file in sorted(STORED.glob(f"release-*/{pattern}"))]
    return pytest.mark.parametrize("file", files, ids=lambda path: f"{path.parent.name}/{path.name}")


def expected_of(release):
    return json.loads((release / "expected.json").read_text())


def breaks(released, current):
    """The ways in which a call that suited the released arguments could fail, or mean something else."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(current)}
    kinds = {kind for _, kind, _ in current}
    found = []
    for place, (name, kind, default) in enumerate(released):
        if kind.startswith("VAR_"):
            if kind not in kinds:
                found.append(f"*{name} is gone")
        elif name not in now:
            if kind != "KEYWORD_ONLY" or "VAR_KEYWORD" not in kinds:
                found.append(f"{name} is gone")
        elif kind == "POSITIONAL_OR_KEYWORD" and now[name][:2] != (place, kind):
            found.append(f"{name} has moved")
        elif default != "required" and now[name][2] not in (default, "None"):  # None is "work it out"
            found.append(f"{name} has another default")
    before = {name for name, _, _ in released}
    for name, kind, default in current:
        if name not in before and default == "required" and not kind.startswith("VAR_"):
            found.append(f"{name} is new and required")
    return found


@pytest.mark.parametrize(
    ("changed", "problems"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a, c=2, b=1: None, ["b has moved"]),
        (lambda a, *, b=1: None, ["b has moved"]),
        (lambda a, b=2: None, ["b has another default"]),
        (lambda z, b=1: None, ["a is gone", "z is new and required"]),
    ],
)
def test_the_check_of_signatures_notices_a_break(changed, problems):
    assert breaks(arguments_of(lambda a, b=1: None), arguments_of(changed)) == problems


@each_release
def test_every_public_name_takes_the_arguments_that_it_took(release):
    returned = {
        "corpus": type(w2s.load_corpus(["a"])),
        "run": type(w2s.start("own", {})),
        "benchmark": type(w2s.load_benchmark("wordsim353")),
    }
    problems = {}
    for name, released in json.loads((release / "signatures.json").read_text()).items():
        first, *rest = name.split(".")
        thing = functools.reduce(inspect.getattr_static, rest, returned.get(first) or getattr(w2s, first))
        if released is not None and (found := breaks(released, arguments_of(getattr(thing, "__func__", thing)))):
            problems[name] = found
    assert not problems


@each_release
def test_parameters_columns_and_facts_keep_their_names(release):
    expected = expected_of(release)
    vectors = w2s.train(expected["texts"], w2s.Window(2), **expected["settings"])
    tables = {
        "compare": w2s.compare({"m": vectors}, "wordsim353"),
        "evaluate": w2s.evaluate(vectors, "wordsim353"),
        "neighbours": w2s.neighbours({"m": vectors}, ["dog"]),
        "pairs": w2s.pairs(expected["texts"], w2s.Window(1)),
    }
    for name, table in tables.items():
        assert set(expected["columns"][name]) <= set(table), name
    assert set(expected["parameters"]) <= set(Parameters.model_fields)
    assert isinstance(vectors.about, dict) and set(expected["about"]) <= set(vectors.about)


@each_release
def test_a_cache_serves_without_computing_anything(release, empty_cache, monkeypatch):
    shutil.copytree(release / "cache", empty_cache)
    monkeypatch.setattr(cache, "FileLock", None)  # building an entry would need it
    expected = expected_of(release)
    train = functools.partial(w2s.train, expected["texts"], **expected["settings"])
    models = {
        "plain": train(w2s.Window(2)),
        "subword": train(w2s.Subword(1, 3, 3)),
        "sparse": train(w2s.Dependency(), "count", reduction=None),
    }
    for name, vectors in models.items():
        np.testing.assert_allclose([vectors[word] for word in expected[name]], list(expected[name].values()), atol=1e-6)


@each_file("*.kv", "*.w2s", "plain.txt", "plain.bin")
def test_saved_vectors_open_whole(file):
    vectors = KeyedVectors.load(str(file)) if file.suffix == ".kv" else w2s.load_vectors(file)
    expected = expected_of(file.parent)[file.stem]
    np.testing.assert_allclose([vectors[word] for word in expected], list(expected.values()), atol=1e-6)
    assert len(w2s.neighbours(vectors, ["dog"], 2)) == 2
    assert w2s.Composer(vectors).similarity(["the dog"], ["dog the"]) == pytest.approx([1])
    if file.suffix in (".kv", ".w2s"):
        assert vectors.get_vecattr("dog", "count") == 3 and vectors.about["recipe"] == "thesis"


@each_file("*.pickle", "hybrid")
def test_a_pickled_or_saved_model_gives_the_similarities_that_it_gave(file):
    model = w2s.load_composer(file) if file.is_dir() else pickle.loads(file.read_bytes())
    expected = expected_of(file.parent)
    np.testing.assert_allclose(model.similarity(expected["first"], expected["second"]), expected[file.stem], atol=1e-4)


@each_release
def test_pickled_contexts_are_those_of_today(release):
    contexts = [w2s.Window(2), w2s.Subword(1, 3, 3), w2s.Dependency(), w2s.Roles()]
    assert pickle.loads((release / "contexts.pkl").read_bytes()) == contexts


@each_release
def test_a_run_opens_and_gets_a_report(release, tmp_path):
    out = shutil.copytree(release / "run", tmp_path / "run")
    np.testing.assert_allclose(outputs.scores(out)["score"], expected_of(release)["scores"], atol=1e-6)
    report.write_run_report(out, "A title")
    page = (out / "report.html").read_text("utf-8")
    assert "A stored answer." in page and "A stored table." in page
    assert set(pd.read_csv(release / "run/scores.csv")) <= set(pd.read_csv(out / "scores.csv"))
