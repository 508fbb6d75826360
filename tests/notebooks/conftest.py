from itertools import pairwise

import nbformat
import pytest

from w2s_helpers.machine.paths import APPENDICES


@pytest.fixture
def run_solved(tmp_path, run_appendix):
    """Run an appendix with the demo preset, and check that each exercise passes with its folded answer.

    `tries` are wrong ones, by the start of their exercise's cell. They come first, so they must not spoil the answer.
    Gives the run's folder, and what each wrong try was told.
    """

    def appendix(name, *arguments, tries=()):
        notebook = nbformat.read(APPENDICES / f"{name}.ipynb", 4)
        for cell, answer in pairwise(notebook.cells):
            if "exercise" in cell.metadata.get("tags", []):
                solution = answer.source.partition("```python\n")[2].partition("```")[0]
                wrong = [code for opening, code in tries if cell.source.startswith(opening)]
                check = cell.source.splitlines()[-1]
                cell.source += "".join(f"\n{code}\n{check}" for code in [*wrong, solution])
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
        out = run_appendix(tmp_path / f"{name}.ipynb", *arguments)

        told = []
        for cell in nbformat.read(out / f"notebooks/{name}.ipynb", 4).cells:
            if "exercise" in cell.metadata.get("tags", []):
                untried, *others, solved = "".join(output.get("text", "") for output in cell.outputs).splitlines()
                assert untried.startswith("Not tried yet") and solved == "Right.", cell.source
                told += others
        return out, told

    return appendix
