"""A table as a reader sees it, on a page or in LaTeX: each score first, and its interval quietly beside it."""

import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

# LaTeX's widths are counted in digits. They only choose the layout, since LaTeX itself shrinks what is still too wide.
_COLUMN, _PAGE, _LINES_ON_A_PAGE = 50, 104, 42
_QUIET = r"(?: \[[-\d.]+, [-\d.]+\])?(?: <?\d+%)?(?:, transductive)?"
_NUMBER = re.compile(rf"(-?\d[\d,]*|-?(?=\.\d))(\.\d+|)(%?)({_QUIET})( \*|)")
_BLANKS = str.maketrans(dict.fromkeys("-0123456789", "\N{FIGURE SPACE}") | dict.fromkeys(".,", "\N{PUNCTUATION SPACE}"))
_LEGEND = {
    "[": "Brackets give the 95% interval.",
    "%": "A percentage is the share of the items that could be scored, where that is not all.",
    ", shared items": "Shared items are those that every model could score.",
    "*": "A star marks the best of a track, and those that a paired test cannot tell from it, if they clearly beat any"
    " baselines.",
}
_ESCAPES = {sign: "\\" + sign for sign in "&%$#_{}"} | {'"': "''", "−": r"\phantom{0}\llap{$-$}"}
_NAMED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_ESCAPES |= {sign: rf"\text{name}{{}}" for sign, name in (_NAMED | {"`": "asciigrave"}).items()}
_ESCAPES |= {"\N{FIGURE SPACE}": r"\phantom{0}", "\N{PUNCTUATION SPACE}": r"\phantom{.}"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho varsigma sigma tau"
_MATHS = f"{_GREEK} upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega leq geq neq approx"
_SYMBOLS = dict(zip("αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈", _MATHS.split(), strict=True))


class Table(pd.DataFrame):
    """A DataFrame that typesets itself, in a notebook and with `to_latex`."""

    _constructor = property(lambda self: Table)

    def _repr_html_(self) -> str:
        return as_html(self)

    def to_latex(self, buf: Any = None, *, caption: str = "", label: str = "", **options: Any) -> Any:
        """A table for a paper, written to the file `buf` or else returned. The `caption` is plain text.

        With any of pandas' other `options`, it is pandas' own bare table.
        """
        if options or hasattr(buf, "write"):
            return super().to_latex(buf, caption=_escaped(caption) or None, label=label, **{"escape": True} | options)
        latex = as_latex(self, caption or "Scores of the models.", Path(buf or "scores").stem, label)
        if buf is None:
            return latex
        Path(buf).expanduser().write_text(latex, encoding="utf-8")
        return None


@dataclass
class _Column:
    group: str  # the heading over it and its neighbours
    name: str
    cells: list[tuple[str, str, str]]  # the number or text, its star, and what stands quietly beside it
    is_numbers: bool = False

    def width(self, room: int, stacked: bool) -> float:
        """If text is wrapped to the `room`, and intervals are `stacked` under their scores or else beside them."""
        join: Any = max if stacked else sum
        cells = (join([min(len(text + star), room), 0.65 * len(quiet)]) for text, star, quiet in self.cells)
        words = (len(word) + 1 for word in re.split("[-/ ]", self.name))
        return 2 + max(*cells, *words, min(len(self.name), 8), len(self.name) / 2.5)


def _wrapped(text: str, room: int) -> list[str]:
    """Unlike textwrap, this also breaks after the hyphen of wordsim353-sim, and after a slash."""
    return re.findall(rf"\S.{{0,{room - 1}}}(?:(?<=\w[-/])|(?= )|$)|\S{{{room}}}", text)


def has_row_names(table: pd.DataFrame) -> bool:
    return table.index.names != [None] or not pd.api.types.is_integer_dtype(table.index)


def _spelled(cell: Any, decimals: str = ".3f") -> str:
    if pd.isna(cell) is True:
        return ""
    return format(cell, decimals) if pd.api.types.is_float(cell) else " ".join(str(cell).split())


def _column(heading: tuple[Any, ...], values: Any) -> _Column:
    """Numbers are padded to one width with blanks as wide as digits, so their points line up with no style sheet."""
    *groups, name = [*filter(None, (_spelled(level, "") for level in heading))] or [""]
    texts = list(map(_spelled, values))
    numbers = {text: found.groups() for text in texts if (found := _NUMBER.fullmatch(text))}
    cells = {text: (text, "", "") for text in texts}
    if is_numbers := 2 * sum(text in numbers for text in texts) > sum(map(bool, texts)):
        left, right, _, _, slot = (
            max(part, key=len).translate(_BLANKS) for part in zip(*numbers.values(), strict=True)
        )
        for text, (whole, decimals, percent, quiet, star) in numbers.items():
            number = left[: len(left) - len(whole)] + whole + decimals + percent + right[len(decimals) :]
            mark = "*" if star else "\N{FIGURE SPACE}" * bool(slot)
            cells[text] = number.replace("-", "−"), mark, quiet.strip(", ").replace("-", "−")
    return _Column(", ".join(groups), name, [cells[text] for text in texts], is_numbers)


def _layout(table: pd.DataFrame) -> dict[str, Any]:
    """What both templates show."""
    index, tracks = table.index, [""] * len(table)
    if "track" in index.names and index.nlevels > 1:
        index, tracks = index.droplevel("track"), list(index.get_level_values("track"))
    names = [
        _Column("", _spelled(name), [(_spelled(key, ""), "", "") for key in index.get_level_values(level)])
        for level, name in enumerate(index.names if has_row_names(table) else [])
    ]
    over = None if table.columns.name in ("benchmark", "model") else table.columns.name  # these speak for themselves
    columns = [_column(name if isinstance(name, tuple) else (over, name), values) for name, values in table.items()]
    marks = "".join(star + quiet for column in columns for _, star, quiet in column.cells)
    marks += "".join(re.findall(", shared items", str(list(table.columns))))
    sentences = [table.attrs.get("measures", ""), *(sentence for mark, sentence in _LEGEND.items() if mark in marks)]
    intervals = sum(any(quiet for *_, quiet in column.cells) for column in columns)
    stacked = intervals > 1 and sum(column.width(34, False) for column in names + columns) > _PAGE
    legend = " ".join(sentences).strip()
    return {"names": names, "columns": columns, "tracks": tracks, "stacked": stacked, "legend": legend}


def _groups(columns: list[_Column]) -> list[list[_Column]]:
    return [list(group) for _, group in groupby(columns, lambda column: column.group)]


def as_html(table: pd.DataFrame) -> str:
    return _HTML.get_template("table.html.j2").render(_layout(table), groups=_groups)


def as_latex(table: pd.DataFrame, caption: str, name: str, label: str = "") -> str:
    """A float with its legend. What is too wide or too long for a page goes on in further floats."""
    layout = _layout(table)
    label = label or "tab:" + re.sub("[^A-Za-z0-9_-]", lambda sign: f"-{ord(sign[0]):x}", name)
    names, columns, stacked = layout["names"], layout["columns"], layout["stacked"]

    def width(some: list[_Column], room: int) -> float:
        return sum(column.width(room, stacked) for column in some)

    room = next((room for room in range(80, 22, -2) if width(names + columns, room) <= _PAGE), 22)
    units = [unit for group in _groups(columns) for unit in ([group] if len(group) < 4 else [[one] for one in group])]
    blocks = _evenly(units, [width(unit, room) for unit in units], max(1.2 * _PAGE - width(names, room), _COLUMN))
    heights = [
        max(len(_wrapped(text, room)) + (stacked and bool(quiet)) or 1 for text, _, quiet in row) * 1.15
        for row in zip(*(column.cells for column in names + columns), strict=True)
    ]
    pages = _evenly([[row] for row in range(len(table))], heights, _LINES_ON_A_PAGE)
    parts = [(names + block, rows) for block in blocks for rows in pages]
    layout |= {"parts": parts, "room": room, "is_wide": width(names + columns, room) > _COLUMN}
    latex = _LATEX.get_template("table.tex.j2").render(
        layout, caption=_spelled(caption), label=label, is_tall=max(heights, default=0) > 2, groups=_groups
    )
    return _LATEX.get_template("letters.tex").render() * (r"\wsLetter" in latex) + latex


def _evenly(units: list[list[Any]], sizes: list[float], most: float) -> list[list[Any]]:
    """The `units`, joined into as few runs of about one size as keep to about the `most`."""
    share = sum(sizes) / math.ceil(sum(sizes) / most) if any(sizes) else 1
    runs: dict[float, list[Any]] = {}
    for unit, size, end in zip(units, sizes, accumulate(sizes), strict=True):
        runs.setdefault((end - size / 2) // share, []).extend(unit)
    return list(runs.values())


def _escaped(text: str, letter: str = r"\wsLetter{%s}{%s}") -> str:
    """A `letter` that the paper's font may lack comes with a stand-in: its sign in mathematics, or else its code."""

    def escape(sign: str) -> str:
        if sign in _ESCAPES or re.fullmatch("[ -~À-ÏÑ-Ýß-ïñ-ýÿ–—‘’“”…]", sign):
            return _ESCAPES.get(sign, sign)
        symbol = _SYMBOLS.get(unicodedata.normalize("NFD", sign)[0] if sign.isalpha() else sign)
        stand_in = f"$\\{symbol}$" if symbol else rf"{{\tiny[{ord(sign):04X}]}}\allowbreak{{}}"
        return stand_in if unicodedata.category(sign) in ("Cc", "Cs") else letter % (sign, stand_in)

    latex = re.sub("-(?=-)", "-{}", "".join(map(escape, unicodedata.normalize("NFC", str(text)))))
    return "{}" * latex.startswith(("[", "*")) + latex  # or the end of the row above takes them as options


_FOLDER = jinja2.FileSystemLoader(Path(__file__).parent)
_HTML = jinja2.Environment(loader=_FOLDER, autoescape=True, trim_blocks=True)
_LATEX = jinja2.Environment(
    "<%", "%>", "<<", ">>", "<#", "#>", loader=_FOLDER, trim_blocks=True, keep_trailing_newline=True
)
_LATEX.filters |= {"tex": _escaped, "wrap": _wrapped}
