"""Vectors as a folder: arrays as npy, which can be memory-mapped, and names as JSON."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from ..cache import write_json
from ..contexts.window import Subword
from .frequency import counts_and_source
from .kinds import SubwordVectors, about, keyed, with_buckets
from .lookalikes import LookalikeVectors
from .lookup import row_products
from .sparse_kind import SparseVectors


def save(vectors: KeyedVectors, folder: Path, step: float | None = None) -> None:
    """With a `step`, each number is rounded to a multiple of that share of its row's root mean square."""
    counts, source = counts_and_source(vectors)
    facts = (
        about(vectors) | {"counts": source} | ({"lookalikes": True} if isinstance(vectors, LookalikeVectors) else {})
    )
    write_json(folder / "words.json", vectors.index_to_key)
    write_json(folder / "about.json", facts)
    np.save(folder / "counts.npy", counts)
    if isinstance(vectors, SparseVectors):
        sparse.save_npz(folder / "vectors.npz", vectors.vectors, compressed=False)
        write_json(folder / "contexts.json", vectors.contexts)
        return
    if step:
        scales = (step * np.sqrt(row_products(vectors.vectors, vectors.vectors) / vectors.vector_size)).astype(
            np.float32
        )
        np.save(folder / "scales.npy", scales)
        np.save(
            folder / "vectors.npy",
            np.round(vectors.vectors / scales.clip(1e-30)[:, None]).clip(-127, 127).astype(np.int8),
        )
    else:
        np.save(folder / "vectors.npy", vectors.vectors)
    if isinstance(vectors, FastTextKeyedVectors):
        np.save(folder / "buckets.npy", vectors.vectors_ngrams)
        write_json(folder / "buckets.json", {"min_n": vectors.min_n, "max_n": vectors.max_n})
    if isinstance(vectors, SubwordVectors):
        np.save(folder / "ngrams.npy", vectors.ngram_vectors)
        write_json(folder / "ngrams.json", {"context": vars(vectors.context), "ngrams": vectors.ngrams})


def load(folder: Path | zipfile.Path) -> KeyedVectors:
    def names(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    def array(name: str) -> np.ndarray:
        if isinstance(folder, Path):
            return np.load(folder / name, mmap_mode="c")  # a user's changes stay in their process
        with (folder / name).open("rb") as file:
            return np.lib.format.read_array(file)

    words, counts, facts = names("words.json"), np.array(array("counts.npy")), names("about.json")
    if (folder / "vectors.npz").exists():
        with (folder / "vectors.npz").open("rb") as file:
            vectors = keyed(words, sparse.load_npz(file), counts, SparseVectors)
        vectors.contexts = names("contexts.json")
    elif (folder / "ngrams.json").exists():
        vectors = keyed(words, array("vectors.npy"), counts, SubwordVectors)
        stored = names("ngrams.json")
        vectors.set_ngrams(Subword(**stored["context"]), stored["ngrams"], array("ngrams.npy"))
    else:
        vectors = keyed(
            words, array("vectors.npy"), counts, LookalikeVectors if facts.pop("lookalikes", False) else KeyedVectors
        )
    if (folder / "scales.npy").exists():
        vectors.vectors *= array("scales.npy")[:, None]
    if (folder / "buckets.json").exists():
        vectors = with_buckets(vectors, array("buckets.npy"), **names("buckets.json"))
    vectors.about = facts
    return vectors
