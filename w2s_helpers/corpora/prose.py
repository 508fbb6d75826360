"""A name that has moved to `reading`."""

from ..reading.prose import without_markup

__all__ = ["without_markup"]
