import nbformat
import pytest


@pytest.fixture
def run_appendix(tmp_path, command):
    """Run an appendix with the demo preset and any more arguments, and give the folder that it wrote."""

    def appendix(name, *arguments):
        result = command("run", name, "--preset", "demo", *arguments, "--out", tmp_path / "out")
        assert result.returncode == 0, result.stderr
        cells = nbformat.read(tmp_path / f"out/notebooks/{name}.ipynb", 4).cells
        assert not [output for cell in cells for output in cell.get("outputs", []) if output.get("name") == "stderr"]
        assert 'class="answer"' in (tmp_path / "out/report.html").read_text("utf-8")
        return tmp_path / "out"

    return appendix
