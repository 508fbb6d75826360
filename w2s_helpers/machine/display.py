"""Tables as HTML in which users' words stay text: no tags, and no mathematics between dollar signs."""

import html
import traceback
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from .errors import InputError, InputWarning

PLAIN = ["tex2jax_ignore", "mathjax_ignore"]


def table_html(table: pd.DataFrame, **options: object) -> str:
    """A table whose cells stay text. `options` are those of `DataFrame.to_html`."""
    return table.to_html(escape=True, classes=PLAIN, border=0, **options)


def page_table_html(table: pd.DataFrame, named: bool = True) -> str:
    """For a page that may be narrow: one line of headings, and if the rows are `named`, each name in a single cell."""
    headings = [_joined(heading) for heading in table.columns]
    names = pd.Index([_joined(name) for name in table.index])
    corner = _joined(tuple(name for name in table.index.names if name)) if named else None
    table = table.set_axis(names).set_axis(pd.Index(headings, name=corner), axis=1)
    classes = [*PLAIN, "named"] if named else PLAIN
    return table.to_html(escape=True, classes=classes, border=0, float_format="{:.3f}".format, na_rep="", index=named)


def _joined(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " · ".join(str(part) for part in parts if str(part))


def facts_html(facts: pd.Series) -> str:
    """Names and values, as a table of one column."""
    return table_html(facts.to_frame())


def text_html(paragraphs: Iterable[str]) -> str:
    """Paragraphs that stay text."""
    body = "".join(f"<p>{html.escape(paragraph, quote=False)}</p>" for paragraph in paragraphs)
    return f'<div class="{" ".join(PLAIN)}">{body}</div>'


def note_html(message: str) -> str:
    """A warning in a coloured box."""
    return f'<div class="alert alert-warning">{text_html([message])}</div>'


def show_errors_briefly() -> None:
    """In a notebook, an `InputError` is the reader's own line and our message. A traceback would only hide those."""
    InputError._render_traceback_ = _brief_traceback  # type: ignore[attr-defined]


def _brief_traceback(error: InputError) -> list[str]:
    walk = traceback.walk_tb(error.__traceback__)
    in_cells = ((frame, line) for frame, line in walk if frame.f_globals.get("__name__") == "__main__")
    lines = [f"Line {frame.lineno}: {frame.line}" for frame in traceback.StackSummary.extract(in_cells)[-1:]]
    return [*lines, f"{type(error).__name__}: {error}"]


def show_warnings_with(show: Callable[[str], None]) -> None:
    """In a notebook, a warning about the input is a note to the reader, not a line of our source in red."""
    from IPython import get_ipython

    if not getattr(get_ipython(), "kernel", None):
        return
    others = getattr(warnings.showwarning, "others", warnings.showwarning)

    def showwarning(message: Any, category: type[Warning], *place: Any, **options: Any) -> None:
        if category is InputWarning:
            show(str(message))
        else:
            others(message, category, *place, **options)

    showwarning.others = others  # type: ignore[attr-defined]
    warnings.showwarning = showwarning  # type: ignore[assignment]
    warnings.simplefilter("always", InputWarning)
