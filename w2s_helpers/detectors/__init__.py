"""Ways to compare two sentences other than by the cosine of two composed vectors."""

from .paraphrase import Paraphrase
from .simple import Alignment, SentenceTransformer, WordOverlap, overlap

__all__ = ["Alignment", "Paraphrase", "SentenceTransformer", "WordOverlap", "overlap"]
