"""Ways to compare two sentences other than by the cosine of two composed vectors."""

from .models import Alignment, Classifier, SentenceTransformer, TfKld, WordOverlap

__all__ = ["Alignment", "Classifier", "SentenceTransformer", "TfKld", "WordOverlap"]
