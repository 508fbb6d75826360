"""Run notebooks through papermill. Whatever can be checked is checked before the first notebook starts."""

import json
import logging
import sys
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import papermill

from ..corpora.load import require_corpus
from ..machine.errors import InputError, InputWarning, choose, unknown
from ..machine.paths import APPENDICES, NOTEBOOKS
from ..released.chapter_methods import RUN_ANYWAY, appendices_after
from .executed import cells_of, require_nothing_lost, seal
from .kernels import Kernel, fresh_kernels
from .parameters import FILE_OPTIONS, Parameters, resolve

TITLE = "From Word Vectors to Sentence Vectors"


class NotebookError(Exception):
    """A cell failed. The message says where."""


def find_notebooks(names: Sequence[str | int], given: Mapping[str, Any]) -> list[Path]:
    """By path, or one of the workbook's own as "05_word_similarity", "05", "5", "word_similarity" or "extending"."""
    chapters = sorted(NOTEBOOKS.glob("*.ipynb"))
    aliases = {
        alias: path for path in chapters for alias in (path.stem, path.name, path.stem[:2], path.stem[1], path.stem[3:])
    }
    for path in APPENDICES.glob("*.ipynb"):
        aliases |= dict.fromkeys([path.stem, path.name, f"appendices/{path.stem}", f"appendices/{path.name}"], path)
    found = [
        Path(name) if name.endswith(".ipynb") and Path(name).is_file() else choose("notebook", name, aliases)
        for name in map(str, names)
    ] or chapters
    for chapter in [path.stem for path in found if path in chapters]:
        found = [*found, *appendices_after(chapter, given)]
    return list(dict.fromkeys(found))


def _literally(path: Path) -> str:
    """papermill fills in {names} in a path."""
    return str(path).replace("{", "{{").replace("}", "}}")


def declared(notebook: Path) -> set[str]:
    """Those of its parameters cell, and those that it takes without showing them there."""
    unshown = json.loads(notebook.read_bytes())["metadata"].get("more_parameters", ())
    names = {*papermill.inspect_notebook(_literally(notebook)), *unshown}
    if "encoding" in names:  # it reads the user's texts
        names.update(FILE_OPTIONS)
    return names


def check_names(notebooks: Sequence[Path], given: Mapping[str, Any]) -> None:
    """Refuse a parameter that none of the notebooks takes."""
    known = set().union(*map(declared, notebooks))
    wrong = [name for name in given if name not in known]
    if wrong and wrong[0] in Parameters.model_fields:
        raise InputError(f"The parameter {wrong[0]} is not one of {', '.join(path.stem for path in notebooks)}'s.")
    if wrong:
        raise unknown("parameter", wrong[0], known)


def checked(given: Mapping[str, Any]) -> Parameters:
    """The workbook's parameters among those given. A notebook checks its own when it starts."""
    return resolve({name: value for name, value in given.items() if name in Parameters.model_fields})


def run(notebooks: Sequence[Path], given: Mapping[str, Any], out: Path) -> None:
    """Run the notebooks in turn, each in a fresh kernel, and write the report."""
    check_names(notebooks, given)
    parameters = checked(given)
    require_corpus(parameters.corpus)
    require_nothing_lost(notebooks, out / "notebooks")

    values = {name: getattr(parameters, name, value) for name, value in given.items()} | {"out": str(out)}
    with fresh_kernels(len(notebooks), {RUN_ANYWAY: "/".join(path.name for path in notebooks)}) as kernels:
        # These bring in gensim and scikit-learn, which a misspelling should not have to wait for.
        from . import outputs
        from .inputs import check_inputs
        from .recorder import missing_note
        from .report import write_run_report

        with warnings.catch_warnings(action="ignore", category=InputWarning):  # the notebooks will say it
            check_inputs(parameters)
        with outputs.claimed(out):
            (out / "notebooks").mkdir(exist_ok=True)
            for number, (notebook, kernel) in enumerate(zip(notebooks, kernels, strict=True)):
                started = time.monotonic()
                takes = declared(notebook)
                # Written first, since a run that is killed can write nothing after.
                problem = _unfinished(notebooks[number:])
                write_run_report(out, TITLE, problem)
                try:
                    _execute(notebook, {name: values[name] for name in values if name in takes}, out, kernel)
                except BaseException:
                    write_run_report(out, TITLE, problem)
                    raise
                print(f"{notebook.stem}: {time.monotonic() - started:.0f} s", file=sys.stderr)
            write_run_report(out, TITLE)
            records = outputs.records(out)
    for note in dict.fromkeys(note for record in records for note in record.get("notes", ())):
        print(note, file=sys.stderr)
    if missing := {name: why for record in records for name, why in record["missing"].items()}:
        print(*missing_note(missing), file=sys.stderr)


def _unfinished(waiting: Sequence[Path]) -> str:
    note = (
        f"This run did not finish: it failed, was interrupted or is still at work in {waiting[0].stem}, so the report"
        " is incomplete. Run it again, and it goes on from the cache."
    )
    if later := ", ".join(path.stem for path in waiting[1:]):
        note += f" Anything here from {later} is from an earlier run."
    return note


def _execute(notebook: Path, values: dict[str, Any], out: Path, kernel: Kernel) -> None:
    executed = out / "notebooks" / notebook.name
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        papermill.execute_notebook(
            _literally(notebook),
            _literally(executed),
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
    finally:
        seal(executed)
    # papermill passes over an interrupt that reaches it between two outputs.
    states = {cell["metadata"]["papermill"]["status"] for cell in cells_of(executed)}
    if states & {"pending", "running", "failed"} and not _ended_itself(executed):
        raise KeyboardInterrupt


def _ended_itself(executed: Path) -> bool:
    return any(output.get("ename") == "SystemExit" for cell in cells_of(executed) for output in cell.get("outputs", ()))
