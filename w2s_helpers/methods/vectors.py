"""Where the first release kept these classes. Files saved with gensim's `save` name this module."""

from ..vectors.kinds import SubwordVectors, keyed
from ..vectors.sparse_kind import SparseVectors

__all__ = ["SparseVectors", "SubwordVectors", "keyed"]
