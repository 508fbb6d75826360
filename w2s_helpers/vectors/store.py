"""Vectors in a cache entry: arrays as npy, which can be memory-mapped, and names as JSON."""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from ..cache import read_json, write_json
from ..contexts.window import Subword
from .kinds import SubwordVectors, about, keyed, with_buckets
from .sparse_kind import SparseVectors


def save(vectors: KeyedVectors, folder: Path) -> None:
    write_json(folder / "words.json", vectors.index_to_key)
    write_json(folder / "about.json", about(vectors))
    np.save(folder / "counts.npy", vectors.expandos["count"])
    if isinstance(vectors, SparseVectors):
        sparse.save_npz(folder / "vectors.npz", vectors.vectors, compressed=False)
        write_json(folder / "contexts.json", vectors.contexts)
        return
    np.save(folder / "vectors.npy", vectors.vectors)
    if isinstance(vectors, FastTextKeyedVectors):
        np.save(folder / "buckets.npy", vectors.vectors_ngrams)
        write_json(folder / "buckets.json", {"min_n": vectors.min_n, "max_n": vectors.max_n})
    if isinstance(vectors, SubwordVectors):
        np.save(folder / "ngrams.npy", vectors.ngram_vectors)
        write_json(folder / "ngrams.json", {"context": vars(vectors.context), "ngrams": vectors.ngrams})


def load(folder: Path) -> KeyedVectors:
    words, counts = read_json(folder / "words.json"), np.load(folder / "counts.npy")

    def mapped(name: str) -> np.ndarray:
        return np.load(folder / name, mmap_mode="c")  # a user's changes stay in their process

    if (folder / "vectors.npz").exists():
        vectors = keyed(words, sparse.load_npz(folder / "vectors.npz"), counts, SparseVectors)
        vectors.contexts = read_json(folder / "contexts.json")
    elif (folder / "ngrams.json").exists():
        vectors = keyed(words, mapped("vectors.npy"), counts, SubwordVectors)
        stored = read_json(folder / "ngrams.json")
        vectors.set_ngrams(Subword(**stored["context"]), stored["ngrams"], mapped("ngrams.npy"))
    else:
        vectors = keyed(words, mapped("vectors.npy"), counts)
    if (folder / "buckets.json").exists():
        vectors = with_buckets(vectors, mapped("buckets.npy"), **read_json(folder / "buckets.json"))
    vectors.about = read_json(folder / "about.json")
    return vectors
