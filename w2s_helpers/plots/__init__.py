"""The workbook's figures. Each returns a matplotlib Figure with a `title`, or draws into your `ax`, one per panel."""

# ruff: noqa: F401
from .charts import bars, curves, heatmap, lines, neighbours, offsets, scores, similarities, snapshots, word_map
from .findings import axis, contrast, paths
from .style import GREY, colours
