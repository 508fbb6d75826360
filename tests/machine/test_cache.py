import errno
import hashlib
import os
import shutil
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numba.core import caching

import w2s_helpers as w2s
from w2s_helpers.machine import cache, jit, paths
from w2s_helpers.training.model import Job

BUILD = """
import os, sys, time
from w2s_helpers import cache

def build(folder):
    with open(sys.argv[1], "a") as log:
        log.write("built ")
    (folder / "half").write_text("x")
    time.sleep(float(sys.argv[2]))
    (folder / "whole").write_text("x")

cache.entry("tables", cache.digest(1), "label", build)
"""


def builder(log, seconds):
    return subprocess.Popen([sys.executable, "-c", BUILD, log, str(seconds)])


def test_two_runs_do_the_work_once(empty_cache, tmp_path):
    assert [process.wait() for process in [builder(tmp_path / "log", 2) for _ in range(2)]] == [0, 0]
    assert (tmp_path / "log").read_text() == "built "


def test_a_killed_run_leaves_nothing_to_misread(empty_cache, tmp_path):
    process = builder(tmp_path / "log", 600)
    while not list(empty_cache.glob("tables/*/half")) and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    process.wait()
    assert cache.find("tables", cache.digest(1)) is None
    assert builder(tmp_path / "log", 0).wait() == 0
    assert (cache.find("tables", cache.digest(1)) / "whole").exists()


def test_a_full_disk_keeps_what_was_finished(empty_cache, monkeypatch):
    corpus = w2s.load_corpus(["a b c d"] * 20)

    def no_space(_):
        raise OSError("1134016 requested and 855008 written")

    with monkeypatch.context() as full, pytest.raises(OSError, match=r"No space is left for the cache .* W2S_CACHE"):
        full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        full.setattr(os, "fsync", no_space)
        w2s.train(corpus, w2s.Window(1), sample=0)
    assert cache.contents()["kind"].tolist() == ["corpora"]
    assert len(w2s.train(corpus, w2s.Window(1), sample=0)) == 4


def test_a_cache_works_read_only_at_another_path(empty_cache, tmp_path, monkeypatch):
    def train(window):
        return w2s.train(["a b c d"] * 20, w2s.Window(window), sample=0)

    seconds, handout = train(1).about["seconds"], shutil.move(empty_cache, tmp_path / "handout")
    before = sorted(handout.rglob("*"))
    monkeypatch.setenv("W2S_CACHE", str(handout))
    monkeypatch.setattr(paths, "_own_data", lambda: tmp_path / "own")
    monkeypatch.setattr(paths, "_writable", lambda folder: folder != handout)  # root may write anywhere
    assert train(1).about["seconds"] == seconds
    assert len(train(2)) == 4
    assert sorted(handout.rglob("*")) == before


@pytest.mark.slow
def test_listing_and_clearing_touch_only_entries(empty_cache, command):
    w2s.train(["a b c d"] * 20, w2s.Window(1), sample=0)
    (empty_cache / "vectors" / "mine.txt").write_text("keep")
    assert "skipgram on Window(window=1)" in command("cache").stdout
    left = command("cache", "clear", "vectors").stdout
    assert "corpora" in left and "skipgram" not in left
    assert [path.name for path in (empty_cache / "vectors").iterdir()] == ["mine.txt"]


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, w2s_helpers; print({'gensim', 'spacy', 'numba', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_large_table_is_known_by_its_contents_after_every_edit():
    random = np.random.default_rng(0)
    table = random.standard_normal((4001, 301), np.float32)
    edits = [np.negative, np.flipud, np.fliplr, lambda rows: np.nextafter(rows, np.inf)]
    for rows in [slice(0, 2), slice(-2, None), slice(None), (-1, slice(-2, None), None), (7, slice(2), None)]:
        for edit in edits:
            table[rows] = edit(table[rows])
            assert cache.array_digest(table) == [hashlib.sha256(table.tobytes()).hexdigest()]


@pytest.mark.parametrize(
    ("context", "method", "recipe", "key"),
    [
        (w2s.Window(2), "skipgram", "thesis", "1fcb691a1aafd5b71295014187a4ac49"),
        (w2s.Window(2), "skipgram", "tuned", "49c13d1987b810d1d8d16b6612c2e4c6"),
        (w2s.Window(2), "skipgram", "small", "242997916d99297bac7d582bc68cf62d"),
        (w2s.Subword(2), "skipgram", "small", "7a5da409f537405556c24c5aa38b5ecf"),
        (w2s.Window(2), "count", "tuned", "e02c7b8a540381537da8f09bf87f33f9"),
        (w2s.Window(2), "glove", "tuned", "9dfd9d7d9e912aa77fb92b5ba9b985d7"),
        (w2s.Window(5), "cbow", "small", "addcfc7cb66911a68f8ed64f6a03bc24"),
        (None, "sent2vec", "tuned", "3a979702317f326c0319328a2dd2271c"),
        (w2s.Window(1), "bengio", "tuned", "c29ba04f83b5d8dc4349af6956f3dbb2"),
        (lambda words: pairwise(words), "count", "tuned", "7bda1ef383f25510935f403da559027d"),
    ],
)
def test_models_have_the_keys_that_the_second_release_gave_them(context, method, recipe, key):
    corpus = w2s.load_corpus([["a", "b", "c", "d"]] * 20)
    assert Job(corpus, w2s.Model(context, method, workers=1, recipe=recipe), {}).key == key


def test_a_folder_that_only_seems_writable_is_noticed(tmp_path, monkeypatch):
    """As on Windows, where `os.access` is true of every folder. With nowhere else, the temporary folder serves."""

    def refuse(path, **_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setenv("W2S_CACHE", str(tmp_path / "handout"))
    monkeypatch.setattr(paths, "_own_data", lambda: tmp_path / "package")
    monkeypatch.setattr(paths.platformdirs, "user_cache_path", lambda _: tmp_path / "home")
    monkeypatch.setattr(paths.tempfile, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr(Path, "touch", refuse)
    handout, spare = paths.cache_folders()
    assert (handout, spare.parent.parent) == (tmp_path / "handout", tmp_path)
    assert spare.parent.name.startswith("w2s-")


def test_code_is_compiled_where_numba_can_store_nothing(monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert jit.compiled(lambda number: number + 1)(1) == 2


@pytest.mark.slow
def test_an_edit_to_lanes_compiles_the_kernel_again(tmp_path):
    kernel = tmp_path / "w2s_helpers" / "methods" / "kernel"
    shutil.copytree(Path(w2s.__file__).parent, kernel.parents[1], ignore=shutil.ignore_patterns("__pycache__"))
    (kernel / "probe.py").write_text(
        "from . import lanes, loops\n@loops.compiled\ndef edits(): return lanes.EDITS\nprint(edits())"
    )
    for edits in ("1", "2"):
        with (kernel / "lanes.py").open("a") as lanes:
            lanes.write(f"EDITS = {edits}\n")
        command = [sys.executable, "-m", "w2s_helpers.methods.kernel.probe"]
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
        assert subprocess.check_output(command, cwd=tmp_path, env=variables, text=True).strip() == edits
