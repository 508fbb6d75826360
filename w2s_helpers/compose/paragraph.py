"""Paragraph vectors (Le and Mikolov 2014), by gensim's Doc2Vec: a text's vector learns to predict its words."""

from itertools import pairwise

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.doc2vec_inner import train_document_dbow

from ..errors import InputError
from ..progress import progress
from .setup import Learned, Setup, packed, unpacked
from .texts import Texts

_EPOCHS, _RATE = 20, 0.05


def _blank(size: int, **options: int) -> Doc2Vec:
    return Doc2Vec(dm=0, vector_size=size, min_count=1, alpha=_RATE, epochs=_EPOCHS, workers=1, **options)


def fit(texts: Texts, setup: Setup) -> Learned:
    """The words, their counts, and the output layer that new texts are inferred against."""
    if not len(texts.ids):
        raise InputError("Paragraph vectors must be fitted on some sentences first.")
    documents = [TaggedDocument(words, [number]) for number, words in enumerate(_lowered(texts))]
    model = _blank(setup.vectors.vector_size)
    model.build_vocab(documents)
    model.train(documents, total_examples=len(documents), epochs=_EPOCHS)
    words = packed(model.wv.index_to_key)
    return {"words": words, "counts": model.wv.expandos["count"], "outputs": model.syn1neg}


def infer(texts: Texts, setup: Setup) -> np.ndarray:
    """`infer_vector`, but from zero and with fixed negatives: gensim's own differs in every process."""
    model = _blank(setup.vectors.vector_size, sorted_vocab=0)
    words = unpacked(setup.learned["words"])
    model.build_vocab_from_freq(dict(zip(words, setup.learned["counts"].tolist(), strict=True)))
    model.syn1neg = setup.learned["outputs"]
    result = np.zeros((len(texts), 1, model.vector_size), np.float32)
    # gensim keeps only a pointer to its scratch space, so we must hold the array ourselves.
    work = np.zeros(model.vector_size, np.float32)
    unlocked = np.ones(1, np.float32)
    frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": unlocked}
    for vector, words in zip(result, progress("Inferring paragraph vectors", _lowered(texts)), strict=True):
        model.random.seed(0)
        for rate in np.linspace(_RATE, model.min_alpha, _EPOCHS):
            train_document_dbow(model, words, [0], rate, work, doctag_vectors=vector, **frozen)
    return result[:, 0]


def _lowered(texts: Texts) -> list[list[str]]:
    words = [texts.types[number].lower() for number in texts.ids]
    return [words[start:end] for start, end in pairwise(texts.bounds)]
