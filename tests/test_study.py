"""The tools that build the study's text, time its run and publish it."""

import hashlib
import json
import runpy
import subprocess
from pathlib import Path

import nbformat
import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine import cache


def tool(name):
    """Its own globals, so that a test can change them."""
    found = runpy.run_path(str(Path(__file__).parents[1] / "tools" / f"{name}.py"))
    return (found.get("main") or found["copy_run"]).__globals__


def article(number, title, words):
    return f'<doc id="{number}" url="u" title="{title}">\n{title}\n\n{"word " * (words - 1)}\n</doc>\n'


def repository(folder, articles):
    (folder / "text/AA").mkdir(parents=True)
    (folder / "text/AA/wiki_00").write_text("".join(articles))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Add text"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return folder.as_uri(), subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip(), "text"


def test_the_text_is_built_from_its_sources_once_and_only_if_it_is_the_right_one(tmp_path, monkeypatch):
    kept = [article(2, "Old", 60), article(7, "New", 60), article(21, "Long", 90)]
    sources = [
        [article(1, "Stub", 20), kept[0]],
        [article(1, "Renamed", 60), kept[1], article(8, "Old", 70)],
        [article(20, "Shorter", 80), kept[2]],
    ]
    build = tool("build_corpus")
    build.update(SOURCES=[repository(tmp_path / str(n), each) for n, each in enumerate(sources)], WORDS=200, FILES=2)
    monkeypatch.setenv("W2S_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("W2S_OFFLINE", "0")
    with pytest.raises(SystemExit, match="3 articles that are not the study's text"):
        build["main"]()
    with pytest.raises(w2s.MissingDataError, match="make corpus"):
        w2s.load_corpus("wikipedia-100m")

    shuffled = [kept[0], kept[2], kept[1]]
    build["SHA256"] = hashlib.sha256("".join(shuffled).encode()).hexdigest()
    build["main"]()
    assert w2s.load_corpus("wikipedia-100m").words == 210
    build["SOURCES"] = None
    build["main"]()


def test_a_stage_adds_up_its_sittings_until_it_has_finished(tmp_path, empty_cache, monkeypatch):
    study, file, now = tool("study"), tmp_path / "times.json", [0]
    study["time"] = type("Time", (), {"monotonic": lambda: now[0]})

    def sitting(seconds, error=None):
        with study["Clock"](file, {"preset": "thesis"}).stage("parsing"):
            cache.entry("parses", cache.key("some work"), "", lambda folder: None)
            now[0] += seconds
            if error:
                raise error

    with pytest.raises(KeyboardInterrupt):
        sitting(30, KeyboardInterrupt)
    sitting(12)
    sitting(1)
    log = json.loads(file.read_bytes())
    assert (log["seconds"], log["cold"]) == ({"parsing": 42}, True)
    assert study["Clock"](file, {"preset": "thesis", "seed": "1"}).log["cold"] is False


def test_the_published_notebook_gets_the_outputs_of_its_own_code(tmp_path):
    new = nbformat.v4
    publish, source, executed = tool("publish"), tmp_path / "source.ipynb", tmp_path / "executed.ipynb"
    publish["REPLICATION"] = source
    injected = new.new_code_cell("out = 'somewhere'", metadata={"tags": ["injected-parameters"]})
    ran = new.new_code_cell("print(1)", execution_count=2, outputs=[new.new_output("stream", text="1\n")])
    nbformat.write(new.new_notebook(cells=[new.new_markdown_cell("# Title"), new.new_code_cell("print(1)")]), source)
    nbformat.write(new.new_notebook(cells=[injected, ran]), executed)
    for _ in range(2):
        publish["save_replication"](executed)
    _, note, code = nbformat.read(source, 4).cells
    assert (note.metadata.tags, code.execution_count, code.outputs[0].text) == (["published"], 1, "1\n")

    nbformat.write(new.new_notebook(cells=[new.new_code_cell("print(2)")]), source)
    with pytest.raises(SystemExit, match="has changed since the run"):
        publish["save_replication"](executed)


def test_only_better_vectors_replace_the_shipped_ones(tmp_path, google):
    words = [word for word in set(w2s.load_benchmark("simlex999").texts().stack()) if word in google]
    good = google.vectors_for_all(sorted(words))
    good.save_word2vec_format(tmp_path / "good.txt")
    good.vectors = np.random.default_rng(0).permutation(good.vectors)
    good.save_word2vec_format(tmp_path / "poor.txt")
    is_better, files = tool("ship_vectors")["is_better"], [tmp_path / "good.txt", tmp_path / "poor.txt"]
    assert is_better(*files, ["simlex999"], [])
    assert not is_better(*files[::-1], ["simlex999"], [])
