import hashlib
import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers import cache, paths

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
