"""One look for every figure, and one colour for each model."""

import functools
import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from ..machine.errors import InputError

WIDTH = 6.5  # inches: a figure that is no wider can still be read when it is fitted to a phone
GREY = "#777777"
# Okabe and Ito's and Paul Tol's colours, which colour-blind readers can tell apart. Grey is for baselines.
OTHERS = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377", "#994F00"]
_MODELS = {"BOW2": "#56B4E9", "BOW5": "#0072B2", "BOW10": "#332288", "DEPS": "#D55E00", "Roles": "#CC79A7"}
_MODELS |= {"FastText2": "#44AA99", "FastText5": "#117733", "PPMI-SVD": "#E69F00", "Translation": "#882255"}
_MODELS |= {"wiki": "#999933", "wiki-bow5": "#0072B2", "wiki-deps": "#D55E00", "googlenews-sample": "#000000"}
MEASURES = {"spearman": "Spearman's ρ", "pearson": "Pearson's r", "f1": "F1", "auc": "AUC", "ndcg@10": "nDCG@10"}
LOOK = sns.axes_style("whitegrid", {"grid.color": "#e8e8e8"}) | {
    "axes.prop_cycle": f"cycler(color={OTHERS})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "figure.figsize": (WIDTH, 3.6),
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "legend.frameon": False,
    "legend.handlelength": 3,  # room to show dashes beside a marker
    "pdf.fonttype": 42,  # journals refuse the default, Type 3 fonts
    "ps.fonttype": 42,
}


class Picture(Figure):
    """A Figure that shows itself in a notebook, with no need for pyplot and its global state."""

    def _repr_png_(self) -> bytes:
        return png(self)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(LOOK):
            super().savefig(*arguments, **options)


def png(figure: Figure, dpi: int = 100) -> bytes:
    with warnings.catch_warnings():  # a letter that the font lacks shows as a box, which says it well enough
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image := io.BytesIO(), format="png", dpi=dpi)
    return image.getvalue()


def picture(title: str, width: float = WIDTH, height: float = 1) -> Figure:
    """An empty figure with a title. Its size is in inches."""
    figure = FigureCanvasAgg(Picture((width, height), layout="constrained")).figure
    figure.suptitle(textwrap.fill(title, int(11 * width)), fontsize=11, fontweight="bold")
    return figure


def canvas(title: str, width: float, height: float, ax: Any, rows: int = 1, columns: int = 1, **sharing: Any) -> Any:
    """A grid of axes: those of a new figure, or else the user's own."""
    if ax is None:
        return picture(title, width, height).subplots(rows, columns, squeeze=False, **sharing)
    axes = np.array(ax, object).ravel()
    if len(axes) != rows * columns:
        raise InputError(f"This figure has {rows * columns} panels, so ax must hold as many axes, not {len(axes)}.")
    if len(axes) == 1:
        axes[0].set_title(title)
    return axes.reshape(rows, columns)


def styled(plot: Callable[..., Figure]) -> Callable[..., Figure]:
    """Make a plot draw in the workbook's look, in which a word such as $x$ is a word and not mathematics."""

    @functools.wraps(plot)
    def with_style(*arguments: Any, **options: Any) -> Figure:
        with mpl.rc_context(LOOK | {"text.parse_math": False}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = plot(*arguments, **options)
            for part in [figure] if options.get("ax") is None else np.array(options["ax"], object).ravel():
                for text in part.findobj(Text):  # also makes the ticks, while the look holds
                    text.set_parse_math(False)
        return figure

    return with_style


def legend(ax: Any, loc: Any = "outside right center", **options: Any) -> None:
    """For all that was given a name. Left to itself, matplotlib leaves out a name that begins with _."""
    drawn = {str(each.get_label()): each for each in [*ax.get_children(), *ax.containers] if not isinstance(each, Axis)}
    named = {name: each for name, each in drawn.items() if not re.fullmatch(r"_(child|container)\d+|_nolegend_|", name)}
    owner, loc = (ax.figure, loc) if isinstance(ax.figure, Picture) else (ax, "best")  # a user's figure is not ours
    box = owner.legend(list(named.values()), ["-"] * len(named), loc=loc, **options)
    for text, name in zip(box.get_texts(), named, strict=True):
        text.set_text(name)


_given: dict[str, str] = {}  # so that a name keeps its colour from figure to figure


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """A colour for each name. A model always has its own, and so has a variant such as "DEPS, case kept"."""
    own = {name: _MODELS.get(re.split("[,:]", str(name))[0], "") for name in names}
    taken: list[str] = []
    for name in sorted((name for name in own if not own[name]), key=lambda name: str(name) not in _given):
        earlier = _given.get(str(name))
        own[name] = earlier if earlier and earlier not in taken else min(OTHERS, key=taken.count)
        _given.setdefault(str(name), own[name])
        taken.append(own[name])
    return own
