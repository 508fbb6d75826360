"""Names that have moved to `reading`."""

from ..reading.folders import files_under
from ..reading.opening import readable as reading

__all__ = ["files_under", "reading"]
