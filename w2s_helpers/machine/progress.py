"""One progress bar for every setting: HTML in JupyterLab, text in a terminal and under papermill."""

import html
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tqdm

_STYLE: dict[str, Any] = {
    "bar_format": "{desc}: {percentage:3.0f}%|{bar}| {elapsed} done, {remaining} left",
    "smoothing": 0,
    "miniters": 0,  # redraw by the clock, however uneven the steps
    "delay": 1,  # quick steps show nothing
}

report_to: Path | None = None  # set in a worker, whose caller draws the bar


class _Reporter(tqdm.tqdm):
    def display(self, *_: Any, **__: Any) -> None:
        if report_to and self.total:
            report_to.write_text(str(self.n / self.total))


class _InNotebook(tqdm.tqdm):
    """Not a widget, which a saved notebook would show as an error when it is opened again."""

    _place: Any = None

    def display(self, msg: str | None = None, *_: Any, **__: Any) -> None:
        from IPython.display import HTML, display

        share = f'value="{self.n / self.total:.3f}"' if self.total else ""
        times = self.format_meter(**self.format_dict | {"bar_format": "{elapsed} done, {remaining} left"})
        shown = HTML("" if msg == "" else f"{html.escape(self.desc)} <progress {share}></progress> {times}")
        if self._place:
            self._place.update(shown)
        elif msg != "":
            self._place = display(shown, display_id=True)


def is_interactive() -> bool:
    """Only a front end with a person at it lets the kernel ask for input."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return bool(getattr(getattr(shell, "kernel", None), "_allow_stdin", False))


def progress(description: str, items: Iterable[Any] | None = None, total: float | None = None) -> tqdm.tqdm:
    """A bar for wherever we are: a notebook, a terminal, a log or a worker."""
    style = {"iterable": items, "desc": description, "total": total, **_STYLE}
    if report_to:
        return _Reporter(leave=False, mininterval=0.5, **style)
    if is_interactive():
        return _InNotebook(leave=False, file=io.StringIO(), mininterval=0.3, **style)
    # A headless kernel's stderr goes into the notebook. The descriptor that it replaced is the terminal.
    descriptor = getattr(sys.stderr, "_original_stdstream_copy", None)
    original = sys.__stderr__ or sys.stderr  # a kernel does not always capture the descriptor
    terminal = os.fdopen(descriptor, "w", closefd=False, encoding="utf-8") if descriptor else original
    return tqdm.tqdm(file=terminal, leave=False, mininterval=0.2 if terminal.isatty() else 15, **style)
