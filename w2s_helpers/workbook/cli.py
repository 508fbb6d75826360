"""The `w2s` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from ..machine import cache
from ..machine.errors import InputError
from ..machine.paths import cache_folders
from . import runner
from .copies import copy_notebooks
from .parameters import PRESETS


def _run(options: argparse.Namespace) -> int:
    given = ({"preset": options.preset} if options.preset else {}) | dict(options.parameters)
    out = Path(given.pop("out", None) or options.out or Path("runs", runner.checked(given).preset)).expanduser()
    runner.run(runner.find_notebooks(options.notebooks, given), given, out)
    print(f"Wrote {out / 'report.html'} and {out / 'scores.csv'}")
    return 0


def _sweep(options: argparse.Namespace) -> int:
    from .sweep import sweep

    out = options.out or Path("runs", options.grid.stem)
    failures = sweep(options.grid, out)
    wrote = f"Wrote {out / 'report.html'} and {out / 'scores.csv'}"
    if failures:
        print(f"{wrote}, but {failures} of the runs failed")
        return 1
    print(wrote)
    return 0


def _new(options: argparse.Namespace) -> int:
    copy_notebooks(options.folder, answers=not options.no_answers)
    print(f"Copied the notebooks to {options.folder}. Open that folder in JupyterLab.")
    return 0


def _cache(options: argparse.Namespace) -> int:
    if options.action == "clear":
        cache.clear(options.kinds)
    table = cache.contents()
    if len(table):
        print(table.to_string(index=False, float_format="{:,.1f}".format))
    print(f"{table['megabytes'].sum():,.1f} MB in {' and '.join(map(str, cache_folders()))}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="w2s", description=runner.TITLE)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run notebooks, and write their tables, figures and a report")
    run.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a number, a name such as extending, or a path; by default all seven",
    )
    run.add_argument("--preset", help=f"one of {', '.join(PRESETS)}; by default classroom")
    run.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter",
    )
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
    stored.add_argument(
        "kinds",
        nargs="*",
        metavar="KIND",
        help=f"what to clear, of {', '.join(cache.FORMATS)}; by default all",
    )
    stored.set_defaults(command=_cache)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        return options.command(options)
    except (InputError, runner.NotebookError, OSError) as error:
        print(f"w2s: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("w2s: interrupted. What was finished is in the cache.", file=sys.stderr)
        return 130
