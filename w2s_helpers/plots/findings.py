"""Figures of what `contrast` and `axis` find in a researcher's own text."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .style import GREY, OTHERS, canvas, colours, legend, styled


def _dots(ax: Any, table: pd.DataFrame, column: str, label: str | None, **style: Any) -> None:
    ax.hlines(
        table.index,
        table["low"].astype(float),
        table["high"].astype(float),
        color=style["color"],
        alpha=0.6,
        linewidth=2,
    )
    ax.plot(table[column], table.index, "o", label=label, **style)


def _word_rows(table: pd.DataFrame, title: str, ax: Any) -> Any:
    ax = canvas(title, 7, 1.4 + 0.26 * len(table), ax).item()
    ax.set(yticks=table.index, yticklabels=table["word"], ylim=(len(table) - 0.4, -0.6))
    ax.axvline(0, color=GREY, linewidth=0.8)
    return ax


@styled
def contrast(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """The rows of `w2s.contrast`: each word's difference and interval, against what chance would give."""
    table = table.dropna(subset="p").sort_values("difference", ascending=False, ignore_index=True)
    ax = _word_rows(table, title, ax)
    ax.barh(table.index, table["chance"], 0.6, color="#dddddd", label="95% of shuffles")
    for is_clear, rows in table.groupby(table["q"] < 0.05):
        _dots(
            ax,
            rows,
            "difference",
            "q < .05" if is_clear else "q ≥ .05",
            color=OTHERS[0],
            fillstyle="full" if is_clear else "none",
        )
    ax.set_xlabel("difference in use, 95% interval")
    legend(ax)
    return ax.figure


@styled
def axis(table: pd.DataFrame, title: str = "", *, ax: Any = None) -> Figure:
    """The rows of `w2s.axis`, in order along it."""
    first, second = table.attrs.get("poles", ("first pole", "second pole"))
    table, palette = table.sort_values("position", ignore_index=True), colours([first, second])
    ax = _word_rows(table, title, ax)
    for is_second, rows in table.groupby(table["position"] >= 0):
        _dots(ax, rows, "position", None, color=palette[second if is_second else first])
    ax.set_xlabel(f"← {first}        cosine{', 95% interval' * bool(table['low'].notna().any())}        {second} →")
    return ax.figure
