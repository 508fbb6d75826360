"""The workbook's figures. Each returns a matplotlib Figure with a `title`, or draws into your `ax`, one per panel."""

from .charts import bars, curves, heatmap, lines, neighbours, offsets, scores, similarities, snapshots, word_map
from .findings import axis, contrast, paths
from .style import GREY, colours

__all__ = [
    "GREY",
    "axis",
    "bars",
    "colours",
    "contrast",
    "curves",
    "heatmap",
    "lines",
    "neighbours",
    "offsets",
    "paths",
    "scores",
    "similarities",
    "snapshots",
    "word_map",
]
