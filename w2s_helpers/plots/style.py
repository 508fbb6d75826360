"""One look for every figure, and one colour for each model."""

import functools
import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from ..machine.errors import InputError

Arguments = ParamSpec("Arguments")

GREY = "#777777"
# Okabe and Ito's and Paul Tol's colours, which colour-blind readers can tell apart.
_MODELS = {
    "BOW2": "#56B4E9",
    "BOW5": "#0072B2",
    "BOW10": "#332288",
    "DEPS": "#D55E00",
    "FastText2": "#44AA99",
    "FastText5": "#117733",
    "Roles": "#CC79A7",
    "PPMI-SVD": "#E69F00",
    "Translation": "#882255",
    "wiki": "#999933",
    "wiki-bow5": "#0072B2",
    "wiki-deps": "#D55E00",
    "googlenews-sample": "#000000",
}
OTHERS = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377", "#555555"]
_MEASURES = {"spearman": "Spearman's ρ", "pearson": "Pearson's r", "f1": "F1", "auc": "AUC", "ndcg@10": "nDCG@10"}
_MARKERS = "osD^vP<X>*"
_DASHES = ["-", "--", "-.", ":"]
_STYLE = sns.axes_style("whitegrid", {"grid.color": "#e8e8e8"}) | {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 3,  # room to show dashes beside a marker
    "text.parse_math": False,  # a word such as $x$ is a word
}


class Picture(Figure):
    """A Figure that shows itself in a notebook, with no need for pyplot and its global state."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=100)
        return image.getvalue()

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):  # journals refuse the default, Type 3 fonts
            super().savefig(*arguments, **options)

    def draw(self, renderer: Any) -> None:
        with warnings.catch_warnings():  # a letter that the font lacks shows as a box, which says it well enough
            warnings.filterwarnings("ignore", "Glyph .* missing")
            super().draw(renderer)


def picture(title: str, width: float, height: float) -> Figure:
    """An empty figure with a title. Its size is in inches."""
    figure = Picture((width, height), layout="constrained")
    FigureCanvasAgg(figure)
    figure.suptitle(textwrap.fill(title, int(11 * width)), fontsize=11, fontweight="bold")
    return figure


def canvas(
    title: str, width: float, height: float, ax: Any, rows: int = 1, columns: int = 1, **sharing: Any
) -> np.ndarray:
    """A grid of axes: those of a new figure, or else the user's own."""
    if ax is None:
        return picture(title, width, height).subplots(rows, columns, squeeze=False, **sharing)
    axes = np.array(ax, object).ravel()
    if len(axes) != rows * columns:
        raise InputError(f"This figure has {rows * columns} panels, so ax must hold as many axes, not {len(axes)}.")
    if len(axes) == 1:
        axes[0].set_title(title)
    return axes.reshape(rows, columns)


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Make a plot draw in the workbook's style, and leave matplotlib's own settings as they were."""

    @functools.wraps(plot)
    def with_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_STYLE):
            figure = plot(*arguments, **options)
            # Of a user's own figure, only the axes that they gave us.
            ours = [figure] if options.get("ax") is None else np.array(options["ax"], object).ravel()
            for part in ours:
                for text in part.findobj(Text):  # also makes the ticks, while the style holds
                    text.set_parse_math(False)
        return figure

    return with_style


def legend(ax: Any, loc: str = "outside right center", **options: Any) -> None:
    """For all that was given a name. Left to itself, matplotlib leaves out a name that begins with _."""
    unnamed = re.compile(r"_(child|container)\d+|_nolegend_|")
    drawn = {str(each.get_label()): each for each in [*ax.get_children(), *ax.containers] if not isinstance(each, Axis)}
    named = {name: each for name, each in drawn.items() if not unnamed.fullmatch(name)}
    owner = ax.figure
    if not isinstance(owner, Picture):  # the room around a user's axes is not ours
        owner = ax
        loc = "best"
    box = owner.legend(list(named.values()), ["-"] * len(named), loc=loc, **options)
    for text, name in zip(box.get_texts(), named, strict=True):
        text.set_text(name)


_given: dict[str, str] = {}  # so that a name keeps its colour from figure to figure


def model_colour(name: Any) -> str:
    """Empty unless it is one of the workbook's models, or a variant of one."""
    return _MODELS.get(re.split("[,:]", str(name))[0], "")


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """A variant such as "DEPS, case kept" has the colour of its model. Other names differ while the colours last."""
    own = {name: model_colour(name) for name in names}
    taken: list[str] = []
    for name in sorted((name for name in own if not own[name]), key=lambda name: str(name) not in _given):
        earlier = _given.get(str(name))
        own[name] = earlier if earlier and earlier not in taken else min(OTHERS, key=taken.count)
        _given.setdefault(str(name), own[name])
        taken.append(own[name])
    return own


def line_styles(names: Iterable[Any]) -> dict[Any, dict[str, Any]]:
    """A colour and a marker for each line. Lines that share a colour differ in their dashes."""
    palette = colours(names)
    drawn = list(palette.values())
    return {
        name: {
            "color": colour,
            "linestyle": _DASHES[drawn[:number].count(colour) % len(_DASHES)],
            "marker": _MARKERS[number % len(_MARKERS)],
            "markersize": 4,
        }
        for number, (name, colour) in enumerate(palette.items())
    }


def measure_name(metric: str) -> str:
    """As prose spells it."""
    return _MEASURES.get(metric, metric)


def short_number(value: float, _: object = None) -> str:
    """300000 as 300k. It serves as a formatter of ticks, which are given their position too."""
    size, suffix = next((step for step in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if value >= step[0]), (1, ""))
    return f"{value / size:.3g}{suffix}"
