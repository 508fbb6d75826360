"""Paragraph vectors (Le and Mikolov 2014), by gensim's Doc2Vec: a text's vector learns to predict its words."""

from itertools import pairwise

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.doc2vec_inner import train_document_dbow

from ..errors import InputError
from ..progress import progress
from .texts import Texts

_EPOCHS, _RATE = 20, 0.05


class Paragraphs:
    def __init__(self, texts: Texts, size: int) -> None:
        if not len(texts.ids):
            raise InputError("Paragraph vectors must be fitted on some sentences first.")
        documents = [TaggedDocument(words, [number]) for number, words in enumerate(_lowered(texts))]
        self.model = Doc2Vec(documents, dm=0, vector_size=size, min_count=1, alpha=_RATE, epochs=_EPOCHS, workers=1)

    def infer(self, texts: Texts) -> np.ndarray:
        """`infer_vector`, but from zero and with fixed negatives: gensim's own differs in every process."""
        result = np.zeros((len(texts), 1, self.model.vector_size), np.float32)
        # gensim keeps only a pointer to its scratch space, so we must hold the array ourselves.
        work, unlocked = np.zeros(self.model.vector_size, np.float32), np.ones(1, np.float32)
        frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": unlocked}
        for vector, words in zip(result, progress("Inferring paragraph vectors", _lowered(texts)), strict=True):
            self.model.random.seed(0)
            for rate in np.linspace(_RATE, self.model.min_alpha, _EPOCHS):
                train_document_dbow(self.model, words, [0], rate, work, doctag_vectors=vector, **frozen)
        return result[:, 0]


def _lowered(texts: Texts) -> list[list[str]]:
    words = [texts.types[number].lower() for number in texts.ids]
    return [words[start:end] for start, end in pairwise(texts.bounds)]
