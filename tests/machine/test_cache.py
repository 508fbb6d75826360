import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import w2s_helpers as w2s
from w2s_helpers.machine import cache, paths

BUILD = """
import os, sys, time
from w2s_helpers.machine import cache

def build(folder):
    with open(sys.argv[1], "a") as log:
        log.write("built ")
    (folder / "half").write_text("x")
    time.sleep(float(sys.argv[2]))
    (folder / "whole").write_text("x")

cache.entry("tables", cache.key(1), "label", build)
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
    assert cache.find("tables", cache.key(1)) is None
    assert builder(tmp_path / "log", 0).wait() == 0
    assert (cache.find("tables", cache.key(1)) / "whole").exists()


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
    monkeypatch.setattr(paths, "OWN_DATA", tmp_path / "own")
    monkeypatch.setattr(paths, "_is_writable", lambda folder: folder != handout)  # root may write anywhere
    assert train(1).about["seconds"] == seconds
    assert len(train(2)) == 4
    assert sorted(handout.rglob("*")) == before


def test_listing_and_clearing_touch_only_entries(empty_cache):
    w2s.train(["a b c d"] * 20, w2s.Window(1), sample=0)
    (empty_cache / "vectors" / "mine.txt").write_text("keep")
    assert "skipgram on Window(window=1)" in cache.contents().to_string()
    cache.clear(["vectors"])
    assert cache.contents()["kind"].tolist() == ["corpora"]
    assert [path.name for path in (empty_cache / "vectors").iterdir()] == ["mine.txt"]


@pytest.mark.parametrize("damage", ["lost", "cut short", "unlisted", "older"])
def test_an_entry_that_cannot_be_trusted_is_built_again(empty_cache, monkeypatch, damage):
    def stored(text):
        return cache.entry("tables", cache.key(1), "label", lambda folder: (folder / "file").write_text(text))

    folder = stored("first")
    assert (stored("second") / "file").read_text() == "first"
    if damage == "lost":
        (folder / "file").unlink()
    elif damage == "cut short":
        (folder / "file").write_text("fir")
    elif damage == "unlisted":
        (folder / "entry.json").write_text('{"label": "label"}')
    else:
        monkeypatch.setitem(cache.FORMATS, "tables", cache.FORMATS["tables"] + 1)
    assert cache.contents()["label"].tolist() == ["out of date or damaged"]
    assert (stored("second") / "file").read_text() == "second"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, w2s_helpers; print({'gensim', 'spacy', 'numba', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_folder_that_only_seems_writable_is_noticed(tmp_path, monkeypatch):
    """As on Windows, where `os.access` is true of every folder. With nowhere else, the temporary folder serves."""

    def refuse(path, **_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setenv("W2S_CACHE", str(tmp_path / "handout"))
    monkeypatch.setattr(paths, "OWN_DATA", tmp_path / "package")
    monkeypatch.setattr(paths.platformdirs, "user_cache_path", lambda _: tmp_path / "home")
    monkeypatch.setattr(paths.tempfile, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr(Path, "touch", refuse)
    handout, spare = paths.cache_folders()
    assert (handout, spare.parent.parent) == (tmp_path / "handout", tmp_path)
    assert spare.parent.name.startswith("w2s-")
