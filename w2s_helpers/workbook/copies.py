"""A copy of the notebooks for someone to work in."""

from pathlib import Path

import nbformat

from ..errors import InputError
from ..paths import NOTEBOOKS


def copy_notebooks(folder: Path, answers: bool) -> None:
    originals = sorted(NOTEBOOKS.glob("*.ipynb"))
    for original in originals:
        if (folder / original.name).exists():
            raise InputError(
                f"{folder / original.name} exists already, and may hold someone's work: name a new folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for original in originals:
        notebook = nbformat.read(original, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if answers or "answer" not in cell.metadata.get("tags", [])]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        nbformat.write(notebook, folder / original.name)
