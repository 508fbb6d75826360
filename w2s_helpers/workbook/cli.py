"""The `w2s` command."""

import argparse
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat

from .. import __version__
from ..machine import cache
from ..machine.errors import InputError
from ..machine.paths import APPENDICES, NOTEBOOKS, cache_folders
from . import runner
from .parameters import PRESETS


def _run(options: argparse.Namespace) -> None:
    given = ({"preset": options.preset} if options.preset else {}) | dict(options.p)
    out = Path(given.pop("out", None) or options.out or f"runs/{given.get('preset', 'classroom')}").expanduser()
    runner.run(runner.find_notebooks(options.notebooks, given.get("preset")), given, out)
    print(f"Wrote {out / 'report.html'} and {out / 'scores.csv'}")


def _sweep(options: argparse.Namespace) -> None:
    from .sweep import sweep  # it brings in gensim, which the other commands should not have to wait for

    out = options.out or Path("runs", options.grid.stem)
    failures = sweep(options.grid, out)
    print(f"Wrote {out / 'report.html'} and {out / 'scores.csv'}")
    if failures:
        raise runner.NotebookError(f"{failures} of the runs failed.")


def _new(options: argparse.Namespace) -> None:
    originals = [*NOTEBOOKS.glob("*.ipynb"), *APPENDICES.glob("*.ipynb")]
    copies = {options.folder / path.relative_to(NOTEBOOKS): path for path in originals}
    if existing := list(filter(Path.exists, copies)):
        raise InputError(f"{existing[0]} exists already, and may hold someone's work: name a new folder.")
    (options.folder / APPENDICES.name).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(NOTEBOOKS / "slides.html.j2", options.folder / "slides.html.j2")
    for copy, original in copies.items():
        notebook = nbformat.read(original, as_version=4)
        if options.no_answers:
            notebook.cells = [cell for cell in notebook.cells if "answer" not in cell.metadata.get("tags", [])]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
            else:  # the manual is not copied, so a link to it would be dead
                cell.source = re.sub(
                    r"\[([^]]+)\]\([./]+([\w/-]+\.md)[^)]*\)", r"\1 (the workbook's `\2`)", cell.source
                )
        nbformat.write(notebook, copy)
    print(f"Copied the notebooks to {options.folder}. Open that folder in JupyterLab.")


def _cache(options: argparse.Namespace) -> None:
    if options.action == "clear":
        cache.clear(options.kinds)
    if len(table := cache.contents()):
        print(table.to_string(index=False, float_format="{:,.1f}".format))
    print(f"{table['megabytes'].sum():,.1f} MB in {' and '.join(map(str, cache_folders()))}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="w2s", description=runner.TITLE)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run notebooks, and write their tables, figures and a report")
    run.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="a number, a name or a path; by default all seven"
    )
    run.add_argument("--preset", help=f"one of {', '.join(PRESETS)}; by default classroom")
    run.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")
    run.add_argument("--out", metavar="DIR", help="by default runs/PRESET")
    run.set_defaults(command=_run)

    sweep = commands.add_parser("sweep", help="run notebooks over a grid of parameters")
    sweep.add_argument("grid", type=Path, metavar="GRID.yml")
    sweep.add_argument("--out", type=Path, metavar="DIR", help="by default runs/GRID")
    sweep.set_defaults(command=_sweep)

    new = commands.add_parser("new", help="make a copy of the notebooks to work in")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.add_argument("--no-answers", action="store_true", help="leave out the answers to the exercises")
    new.set_defaults(command=_new)

    stored = commands.add_parser("cache", help="list the cache with sizes, or clear it")
    stored.add_argument("action", nargs="?", choices=["list", "clear"], default="list")
    stored.add_argument("kinds", nargs="*", metavar="KIND", help=f"of {', '.join(cache.FORMATS)}; by default all")
    stored.set_defaults(command=_cache)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except (InputError, runner.NotebookError, OSError) as error:
        print(f"w2s: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("w2s: interrupted. What was finished is in the cache.", file=sys.stderr)
        return 130
    return 0
