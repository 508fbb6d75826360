"""The package as pip installs it, outside the checkout. The environment that runs the tests lends its libraries."""

import os
import subprocess
import sys
import venv

import pandas as pd
import pytest

from w2s_helpers.machine.paths import PROJECT

pytestmark = pytest.mark.wheel


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_and_leaves_site_packages_alone(tmp_path, source):
    def run(*command):
        environment = {name: value for name, value in os.environ.items() if name not in ("W2S_CACHE", "W2S_DATA")}
        # Python's own bytecode is not our doing. NLTK looks for its data under the running environment only.
        environment |= {"XDG_CACHE_HOME": str(tmp_path / "home"), "PYTHONDONTWRITEBYTECODE": "1"}
        environment |= {"NLTK_DATA": f"{sys.prefix}/lib/nltk_data"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    venv.create(tmp_path / "env", system_site_packages=True, symlinks=True)
    python, offline = tmp_path / "env/bin/python", ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        run(python, "-m", "pip", "wheel", *offline, PROJECT)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{PROJECT.as_uri()}"
    run(python, "-m", "pip", "install", "--ignore-installed", *offline, package)
    assert run(python, "-c", "import w2s_helpers; print(w2s_helpers.__file__)").startswith(str(tmp_path))

    installed = sorted((tmp_path / "env").rglob("*"))
    code = "import w2s_helpers as w; print(w.load_vectors('wiki').most_similar('violin')[0][0])"
    code += "; print(*w.detectors.Paraphrase().similarity(['Hi'], ['Hi']) > 0.5)"
    assert run(python, "-c", code).split() in (["cello", "True"], ["viola", "True"])
    run(tmp_path / "env/bin/w2s", "new", "copy")
    assert (tmp_path / "copy/appendices/replication.ipynb").exists()
    run(tmp_path / "env/bin/w2s", "run", "02", "--preset", "demo")
    assert "PPMI-SVD" in set(pd.read_csv(tmp_path / "runs/demo/scores.csv")["model"])
    assert list(tmp_path.glob("home/w2s/numba/*/*.nbi"))  # so the kernel ran the installed copy
    assert sorted((tmp_path / "env").rglob("*")) == installed
