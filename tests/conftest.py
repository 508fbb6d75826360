import os
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers.vectors.kinds import keyed

REAL_DATA = os.environ.get("W2S_DATA") and os.path.abspath(os.environ["W2S_DATA"])  # noqa: PTH100


@pytest.fixture(scope="session", autouse=True)
def sealed_off(tmp_path_factory):
    """No test sees the user's cache, their downloads or the network."""
    folder = tmp_path_factory.mktemp("home")
    os.environ.update(W2S_CACHE=str(folder / "cache"), W2S_DATA=str(folder / "data"), W2S_OFFLINE="1")
    os.environ.update(W2S_SCHEDULER="", W2S_WORKERS="2")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("W2S_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def real_data(monkeypatch):
    if not REAL_DATA:
        pytest.skip("W2S_DATA is not set")
    monkeypatch.setenv("W2S_DATA", REAL_DATA)


@pytest.fixture
def any_data(monkeypatch):
    if REAL_DATA:
        monkeypatch.setenv("W2S_DATA", REAL_DATA)


@pytest.fixture(scope="session")
def brown():
    return w2s.load_corpus("brown", 200_000)


@pytest.fixture(scope="session")
def google():
    return w2s.load_vectors("googlenews-sample")


@pytest.fixture(scope="session")
def wiki():
    return w2s.load_vectors("wiki")


@pytest.fixture(scope="session")
def topics():
    """Sentences that each keep to one of four topics, so the right neighbours are known."""
    random = np.random.default_rng(0)
    return w2s.load_corpus([[f"{topic}{n}" for n in random.integers(0, 10, 8)] for topic in "abcd" * 500])


@pytest.fixture
def vectors_of():
    def make(counts=None, **rows):
        counts = np.array(counts or [10] * len(rows))
        return keyed(list(rows), np.array(list(rows.values()), np.float32), counts)

    return make


@pytest.fixture(scope="session")
def command():
    def run(*arguments, cwd=None):
        code = "import sys; from w2s_helpers.workbook.cli import main; sys.exit(main())"
        return subprocess.run(
            [sys.executable, "-c", code, *map(str, arguments)], cwd=cwd, capture_output=True, text=True
        )

    return run


@pytest.fixture
def run_appendix(tmp_path, command):
    """Run an appendix, or a copy of one, with the demo preset and any more arguments. Gives the folder of the run."""

    def appendix(name, *arguments):
        result = command("run", name, "--preset", "demo", *arguments, "--out", tmp_path / "out")
        assert result.returncode == 0, result.stderr
        cells = nbformat.read(tmp_path / f"out/notebooks/{Path(name).stem}.ipynb", 4).cells
        assert not [output for cell in cells for output in cell.get("outputs", []) if output.get("name") == "stderr"]
        assert 'class="answer"' in (tmp_path / "out/report.html").read_text("utf-8")
        return tmp_path / "out"

    return appendix
