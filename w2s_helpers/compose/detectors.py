"""Where the first release kept these classes. Its pickles name this module, and nothing else imports it."""

from ..detectors import Alignment, Classifier, SentenceTransformer, TfKld, WordOverlap

__all__ = ["Alignment", "Classifier", "SentenceTransformer", "TfKld", "WordOverlap"]
