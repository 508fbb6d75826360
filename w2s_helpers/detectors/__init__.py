"""Ways to compare two sentences other than by the cosine of two composed vectors."""

from .paraphrase import Paraphrase
from .simple import Alignment, Classifier, SentenceTransformer, TfKld, WordOverlap

__all__ = ["Alignment", "Classifier", "Paraphrase", "SentenceTransformer", "TfKld", "WordOverlap"]
