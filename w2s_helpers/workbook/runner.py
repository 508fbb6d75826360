"""Run notebooks through papermill. Whatever can be checked is checked before the first notebook starts."""

import logging
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import papermill

from ..corpora.load import require_corpus
from ..errors import InputError, choose, unknown
from ..paths import NOTEBOOKS
from .kernels import Kernel, fresh_kernels
from .parameters import Parameters, resolve

TITLE = "From Word Vectors to Sentence Vectors"


class NotebookError(Exception):
    """A cell failed. The message says where."""


def find_notebooks(names: Sequence[str | int]) -> list[Path]:
    """By path, or one of the workbook's own as "05_word_similarity", "05", "5" or "word_similarity"."""
    own = sorted(NOTEBOOKS.glob("*.ipynb"))
    aliases = {
        alias: path for path in own for alias in (path.stem, path.name, path.stem[:2], path.stem[1], path.stem[3:])
    }
    return [
        Path(name) if name.endswith(".ipynb") and Path(name).is_file() else choose("notebook", name, aliases)
        for name in map(str, names)
    ] or own


def declared(notebook: Path) -> set[str]:
    return set(papermill.inspect_notebook(str(notebook)))


def check_names(notebooks: Sequence[Path], given: Mapping[str, Any]) -> None:
    known = set().union(*map(declared, notebooks))
    for name in given.keys() - known:
        if name in Parameters.model_fields:
            raise InputError(f"The parameter {name} is not one of {', '.join(path.stem for path in notebooks)}'s.")
        raise unknown("parameter", name, known)


def checked(given: Mapping[str, Any]) -> Parameters:
    return resolve({name: value for name, value in given.items() if name in Parameters.model_fields})


def run(notebooks: Sequence[Path], given: Mapping[str, Any], out: Path) -> None:
    check_names(notebooks, given)
    parameters = checked(given)
    require_corpus(parameters.corpus)
    if any((out / "notebooks" / path.name).resolve() == path.resolve() for path in notebooks):
        raise InputError(f"Running into {out} would overwrite the notebooks themselves: choose another --out.")

    values = {name: getattr(parameters, name, value) for name, value in given.items()} | {"out": str(out)}
    with fresh_kernels(len(notebooks)) as kernels:
        # These bring in gensim and scikit-learn, which a misspelling should not have to wait for.
        from . import outputs
        from .chapter import missing_note
        from .inputs import check_inputs
        from .report import write_report

        check_inputs(parameters)
        (out / "notebooks").mkdir(parents=True, exist_ok=True)
        try:
            for notebook, kernel in zip(notebooks, kernels, strict=True):
                started, takes = time.monotonic(), declared(notebook)
                _execute(notebook, {name: values[name] for name in values if name in takes}, out, kernel)
                print(f"{notebook.stem}: {time.monotonic() - started:.0f} s", file=sys.stderr)
        finally:
            records = outputs.records(out)
            outputs.write_scores(out)
            write_report(out, TITLE, records)
    if missing := {name: why for record in records for name, why in record["missing"].items()}:
        print(missing_note(missing), file=sys.stderr)


def _execute(notebook: Path, values: dict[str, Any], out: Path, kernel: Kernel) -> None:
    executed = out / "notebooks" / notebook.name
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        papermill.execute_notebook(
            str(notebook),
            str(executed),
            values,
            kernel_name="python3",
            progress_bar={"desc": notebook.stem, "leave": False} if sys.stderr.isatty() else False,
            request_save_on_cell_execute=False,
            km=kernel,
            start_timeout=600,  # its imports may come from a slow shared disk
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "MissingDataError"):
            raise InputError(error.evalue) from None
        raise NotebookError(
            f"{executed} failed in cell {error.exec_count} with {error.ename}: {error.evalue}"
        ) from None
    except RuntimeError as error:  # nbclient's, for a kernel that died
        raise NotebookError(f"{executed} did not finish: {error}.") from None
