"""Run notebooks through papermill. Whatever can be checked is checked before the first notebook starts."""

import json
import logging
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from ..corpora.load import require_corpus
from ..machine import cache
from ..machine.errors import InputError, choose, unknown
from ..machine.jobs import GC_THRESHOLD
from ..machine.paths import APPENDICES, NOTEBOOKS
from .parameters import Notebook, Parameters, resolve, with_own

TITLE = "From Word Vectors to Sentence Vectors"
_SLOW_IMPORTS = ["w2s_helpers.workbook.run", "w2s_helpers.explore", "w2s_helpers.tables", "nltk", "spacy"]
_KERNEL_ARGUMENTS = [
    "--log-level=CRITICAL",  # a kernel may log the signal that shuts it down as an error
    "--HistoryManager.hist_file=:memory:",
    f"--IPKernelApp.exec_lines=__import__('gc').set_threshold({GC_THRESHOLD})",
    *(f"--IPKernelApp.exec_lines=__import__({module!r});" for module in _SLOW_IMPORTS),
    "--IPKernelApp.exec_lines=__import__('gc').freeze()",  # or every collection would search all that was imported
]


class NotebookError(Exception):
    """A cell failed. The message says where."""


class Kernel(KernelManager):
    """One that does Python's slow imports while the notebook before it still runs."""

    def __init__(self) -> None:
        super().__init__(kernel_name="python3", client_factory=AsyncKernelClient)
        self.connections = ExitStack()
        self.start_kernel(extra_arguments=_KERNEL_ARGUMENTS)

    @property
    def kernel_spec(self) -> KernelSpec:
        """Our own Python. The kernel that a user has registered as python3 may be any other."""
        return KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])

    def client(self, **options: Any) -> Any:
        """papermill leaves a kernel that it is given connected."""
        client = super().client(**options)
        self.connections.callback(client.stop_channels)
        return client


def find_notebooks(names: Sequence[str], preset: Any = None) -> list[Path]:
    """By path, or one of the workbook's own as "05_word_similarity", "05", "5", "word_similarity" or "extending"."""
    chapters = sorted(NOTEBOOKS.glob("*.ipynb"))
    aliases = {alias: path for path in chapters for alias in (path.stem, path.stem[:2], path.stem[1], path.stem[3:])}
    aliases |= {path.stem: path for path in APPENDICES.glob("*.ipynb")}
    found = [
        Path(name)
        if name.endswith(".ipynb") and Path(name).is_file()
        else choose("notebook", name.removeprefix("appendices/").removesuffix(".ipynb"), aliases)
        for name in names
    ]
    whole_study = [aliases["replication"], aliases["lecture"]] if preset == "thesis" else []
    return list(dict.fromkeys(found)) or chapters + whole_study


def declared(notebook: Path) -> set[str]:
    """The names of the parameters that it takes."""
    return Notebook(notebook).takes


def checked(notebooks: Sequence[Notebook], given: Mapping[str, Any]) -> Parameters:
    """Refuse a parameter that none of the notebooks takes, and a value that is not of its type."""
    known = {name for notebook in notebooks for name in notebook.takes}
    for name in sorted(given.keys() - known):
        if others := [path.stem for path in sorted(NOTEBOOKS.rglob("*.ipynb")) if name in declared(path)]:
            raise InputError(f"No notebook of this run has the parameter {name}. These do: {', '.join(others)}.")
        raise unknown("parameter", name, known)
    fields = with_own({name: kind for notebook in notebooks for name, kind in notebook.own_types.items()})
    return resolve({name: value for name, value in given.items() if name in fields.model_fields}, fields)


def run(paths: Sequence[Path], given: Mapping[str, Any], out: Path) -> None:
    """Run the notebooks in turn, each in a fresh kernel, and write the report."""
    notebooks = [Notebook(path) for path in paths]
    parameters = checked(notebooks, given)
    require_corpus(parameters.corpus)
    _require_nothing_lost(paths, out / "notebooks")
    values = {**given, **parameters.model_dump(mode="json", include={*given}), "out": str(out)}

    with ThreadPoolExecutor() as background, ExitStack() as stack:
        kernels = [Kernel()]
        stack.callback(lambda: [kernel.shutdown_kernel(now=True) for kernel in kernels])
        # These bring in gensim and scikit-learn, which a misspelling should not have to wait for.
        from . import outputs, report
        from .run import check_inputs

        check_inputs(parameters)
        stack.enter_context(outputs.claimed(out))
        for at, (path, notebook) in enumerate(zip(paths, notebooks, strict=True)):
            started = time.monotonic()
            if at + 1 < len(paths):
                kernels.append(Kernel())
            problem = _unfinished(paths[at:])
            report.write_run_report(out, TITLE, problem)  # now, since a run that is killed can write nothing after
            try:
                _execute(path, {name: values[name] for name in values if name in notebook.takes}, out, kernels[0])
            except BaseException:
                report.write_run_report(out, TITLE, problem)
                raise
            finally:
                background.submit(kernels.pop(0).shutdown_kernel)  # one that has had workers takes seconds
            print(f"{path.stem}: {time.monotonic() - started:.0f} s", file=sys.stderr)
        report.write_run_report(out, TITLE)
        records = outputs.records(out)
    for note in dict.fromkeys(note for record in records for note in record.get("notes", ())):
        print(note, file=sys.stderr)
    if missing := {name: why for record in records for name, why in record["missing"].items()}:
        print(*report.missing_note(missing), file=sys.stderr)


def _unfinished(waiting: Sequence[Path]) -> str:
    note = (
        f"This run did not finish: it failed, was interrupted or is still at work in {waiting[0].stem}, so the report"
        " is incomplete. Run it again, and it goes on from the cache."
    )
    later = ", ".join(path.stem for path in waiting[1:])
    return f"{note} Anything here from {later} is from an earlier run." if later else note


def _execute(notebook: Path, values: dict[str, Any], out: Path, kernel: Kernel) -> None:
    executed = out / "notebooks" / notebook.name
    executed.parent.mkdir(exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    source, target = (str(path).replace("{", "{{").replace("}", "}}") for path in (notebook, executed))  # no templates
    try:
        cells = papermill.execute_notebook(
            source,
            target,
            values,
            kernel_name="python3",
            progress_bar={"desc": notebook.stem, "leave": False} if sys.stderr.isatty() else False,
            request_save_on_cell_execute=False,
            km=kernel,
            start_timeout=600,  # its imports may come from a slow shared disk
        ).cells
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "MissingDataError"):
            raise InputError(error.evalue) from None
        raise NotebookError(f"{executed} failed in cell {error.exec_count}: {error.ename}: {error.evalue}") from None
    except RuntimeError as error:  # nbclient's, for a kernel that died
        raise NotebookError(f"{executed} did not finish: {error}.") from None
    finally:
        kernel.connections.close()
        with suppress(OSError, ValueError):  # a digest of the cells goes in the notebook, so that a later edit shows
            content = json.loads(executed.read_bytes())
            content["metadata"]["w2s"] = {"sources": _digest(content)}
            executed.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    # papermill passes over an interrupt that reaches it between two outputs.
    has_stopped_itself = any(
        output.get("ename") == "SystemExit" for cell in cells for output in cell.get("outputs", ())
    )
    if not has_stopped_itself and any(cell.metadata.papermill.status != "completed" for cell in cells):
        raise KeyboardInterrupt


def _digest(content: dict[str, Any]) -> str:
    return cache.key(["".join(cell["source"]) for cell in content["cells"]])


def _is_unedited(executed: Path) -> bool:
    try:
        content = json.loads(executed.read_bytes())
        if "w2s" in content["metadata"]:
            return content["metadata"]["w2s"]["sources"] == _digest(content)
        # A killed run leaves no digest.
        marks = [{*cell["metadata"], *cell["metadata"].get("tags", ())} for cell in content["cells"]]
        return all(mark & {"papermill", "papermill-error-cell-tag"} for mark in marks)
    except (ValueError, LookupError, TypeError):
        return not executed.stat().st_size


def _require_nothing_lost(notebooks: Sequence[Path], folder: Path) -> None:
    names = [path.name for path in notebooks]
    for notebook in notebooks:
        if names.count(notebook.name) > 1:
            raise InputError(f"Two notebooks are called {notebook.name}, and would share their results: rename one.")
        if (target := folder / notebook.name).exists() and (target.samefile(notebook) or not _is_unedited(target)):
            raise InputError(f"The run would overwrite {target}, which holds someone's work: choose another --out.")
