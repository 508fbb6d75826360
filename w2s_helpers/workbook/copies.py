"""A copy of the notebooks for someone to work in."""

from pathlib import Path

import nbformat

from ..machine.errors import InputError
from ..machine.paths import APPENDICES, NOTEBOOKS


def copy_notebooks(folder: Path, answers: bool) -> None:
    """Copy the chapters and appendices without their outputs, and with or without the folded answers."""
    originals = [path.relative_to(NOTEBOOKS) for path in [*NOTEBOOKS.glob("*.ipynb"), *APPENDICES.glob("*.ipynb")]]
    for original in originals:
        if (folder / original).exists():
            raise InputError(f"{folder / original} exists already, and may hold someone's work: name a new folder.")
    (folder / APPENDICES.name).mkdir(parents=True, exist_ok=True)
    for original in originals:
        notebook = nbformat.read(NOTEBOOKS / original, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if answers or "answer" not in cell.metadata.get("tags", [])]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = []
                cell.execution_count = None
        nbformat.write(notebook, folder / original)
