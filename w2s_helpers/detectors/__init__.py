"""Ways to compare two sentences other than by the cosine of two composed vectors."""

from .models import Alignment, Classifier, SentenceTransformer, TfKld, WordOverlap
from .paraphrase import Paraphrase

__all__ = ["Alignment", "Classifier", "Paraphrase", "SentenceTransformer", "TfKld", "WordOverlap"]
