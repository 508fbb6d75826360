"""The tables that the notebooks are built from, beyond `evaluate` and `compare`."""

from .evaluation.fine_tuning import fine_tuning
from .evaluation.neighbours import neighbour_overlap, neighbour_profile, shared_contexts, side_by_side
from .evaluation.published import published
from .evaluation.roles import role_accuracy
from .evaluation.summaries import coverage, summary, thresholds, wide

__all__ = [
    "coverage",
    "fine_tuning",
    "neighbour_overlap",
    "neighbour_profile",
    "published",
    "role_accuracy",
    "shared_contexts",
    "side_by_side",
    "summary",
    "thresholds",
    "wide",
]
