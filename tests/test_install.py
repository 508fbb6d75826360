"""The package as pip installs it, outside the checkout."""

import functools
import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import threading
import venv
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import nltk
import pandas as pd
import pytest

from w2s_helpers.machine.downloads import nltk_path, registry
from w2s_helpers.machine.paths import NOTEBOOKS, PROJECT

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
# Colab's versions in October 2026, from its repository backend-info. A running kernel cannot change them.
COLAB = """
    ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jupyter_client==7.4.9 matplotlib==3.10.0 nbclient==0.10.4
    nltk==3.9.1 numba==0.61.2 numpy==2.1.3 pandas==2.2.3 psutil==5.9.5 pyarrow==23.0.1 requests==2.32.4
    scikit-learn==1.6.1 scipy==1.16.3 seaborn==0.13.2 traitlets==5.7.1
""".split()


def runner_in(folder, **variables):
    """Runs commands in the virtual environment `folder`/env, with none of the workbook's settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("W2S_", "PYTHONPATH"))}

    def run(program, *arguments):
        command = [folder / "env" / SCRIPTS / program, *arguments]
        environment = inherited | {"XDG_CACHE_HOME": str(folder / "home")} | variables
        return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")

    return run


@pytest.mark.wheel
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_and_leaves_site_packages_alone(tmp_path, source):
    """The environment that runs the tests lends its libraries and its data."""
    lent = {"NLTK_DATA": os.pathsep.join(nltk.data.path), "W2S_OFFLINE": "1"}
    run = runner_in(tmp_path, PYTHONDONTWRITEBYTECODE="1", **lent)  # Python's own bytecode is not our doing
    venv.create(tmp_path / "env", system_site_packages=True, symlinks=os.name != "nt")
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        run("python", "-m", "pip", "wheel", *offline, PROJECT)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{PROJECT.as_uri()}"
    run("python", "-m", "pip", "install", "--ignore-installed", *offline, package)
    assert run("python", "-c", "import w2s_helpers; print(w2s_helpers.__file__)").startswith(str(tmp_path))

    installed = sorted((tmp_path / "env").rglob("*"))
    code = "import w2s_helpers as w; print(w.load_vectors('wiki').most_similar('violin')[0][0])"
    code += "; print(*w.detectors.Paraphrase().similarity(['Hi'], ['Hi']) > 0.5)"
    assert run("python", "-c", code).split() in (["cello", "True"], ["viola", "True"])
    run("w2s", "new", "copy")
    assert (tmp_path / "copy/appendices/replication.ipynb").exists()
    run("w2s", "run", "02", "--preset", "demo")
    assert "PPMI-SVD" in set(pd.read_csv(tmp_path / "runs/demo/scores.csv")["model"])
    assert list(tmp_path.glob("home/w2s/numba/*/*.nbi"))  # so the kernel ran the installed copy
    assert sorted((tmp_path / "env").rglob("*")) == installed


@pytest.fixture
def stand_in(tmp_path):
    """A loopback server in the place of every download. It zips this machine's copy of each piece of NLTK's data."""
    (served := tmp_path / "served").mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            name = Path(path).name
            if (piece := re.search(r"/packages/(\w+/\w+)\.zip$", path)) and not (served / name).exists():
                folder = Path(nltk_path(piece[1]))
                shutil.make_archive(served / folder.name, "zip", folder.parent, folder.name)
            return str(served / name)

    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=served))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}", served
    server.shutdown()
    server.server_close()


@pytest.mark.hosted
def test_after_one_pip_line_a_chapter_fetches_what_it_needs(tmp_path, stand_in):
    address, served = stand_in
    (tmp_path / "nltk_data").mkdir()
    home = {"HOME": str(tmp_path), "NLTK_DATA": str(tmp_path / "nltk_data")}
    not_utf8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}  # as on Windows
    own_cpp = {"LD_LIBRARY_PATH": f"{sys.base_prefix}/lib"}  # conda's Python needs it, and wheels load the system's
    install, run = runner_in(tmp_path), runner_in(tmp_path, **home, **not_utf8, **own_cpp)
    venv.create(tmp_path / "env", with_pip=True)
    install("pip", "install", "--quiet", "--no-compile", *COLAB)
    before = set(install("pip", "freeze").splitlines())
    install("pip", "install", "--quiet", "--no-compile", f"w2s-helpers @ git+{PROJECT.as_uri()}")
    assert before < set(install("pip", "freeze").splitlines())

    # The installed copy gets the server's address for every host, and the checksum of the wheel that is made here.
    model = next(name for name in registry() if name.startswith("spacy/"))
    libraries = importlib.metadata.distribution("en_core_web_sm").locate_file("")
    wheel = Path(shutil.make_archive(served / "model", "zip", libraries, "en_core_web_sm"))
    checksum = hashlib.sha256(wheel.rename(served / Path(model).name).read_bytes()).hexdigest()
    package = next((tmp_path / "env").rglob("site-packages/w2s_helpers"))
    for file in (package / "machine/downloads.py", package / "bundled/data/registry.toml"):
        text = re.sub(r'"https?://[^/]+', f'"{address}', file.read_text("utf-8"))
        file.write_text(text.replace(registry()[model]["sha256"], checksum), "utf-8")

    # Chapter 4 reads the most kinds of data, and needs nothing that an earlier one made.
    shutil.copyfile(NOTEBOOKS / "04_contexts.ipynb", tmp_path / "chapter.ipynb")
    run("w2s", "run", "chapter.ipynb", "--preset", "demo", "--out", "out")
    cells = nbformat.read(tmp_path / "out/notebooks/chapter.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert "telescope/prep_with" in str(outputs) and "could not be had" not in str(outputs)
    assert {"DEPS", "Roles"} <= set(pd.read_csv(tmp_path / "out/tables/relation_profile.csv").iloc[:, 0])
    fetched = {path.name for path in tmp_path.glob("nltk_data/*/*")}
    assert {"brown", "propbank", "wordnet"} <= fetched and "reuters" not in fetched
