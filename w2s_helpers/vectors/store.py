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
from .kinds import SubwordVectors, keyed, with_buckets
from .lookalikes import LookalikeVectors
from .lookup import row_products
from .provenance import about
from .sparse_kind import SparseVectors


def save(vectors: KeyedVectors, folder: Path, step: float | None = None) -> None:
    """With a `step`, each number is rounded to a multiple of that share of its row's root mean square."""
    counts, source = counts_and_source(vectors)
    facts = about(vectors) | {"counts": source}
    if isinstance(vectors, LookalikeVectors):
        facts["lookalikes"] = True
    write_json(folder / "words.json", vectors.index_to_key)
    write_json(folder / "about.json", facts)
    np.save(folder / "counts.npy", counts)
    if isinstance(vectors, SparseVectors):
        sparse.save_npz(folder / "vectors.npz", vectors.vectors, compressed=False)
        write_json(folder / "contexts.json", vectors.contexts)
        return
    if step:
        mean_squares = row_products(vectors.vectors, vectors.vectors) / vectors.vector_size
        scales = (step * np.sqrt(mean_squares)).astype(np.float32)
        multiples = np.round(vectors.vectors / scales.clip(1e-30)[:, None])
        np.save(folder / "scales.npy", scales)
        np.save(folder / "vectors.npy", multiples.clip(-127, 127).astype(np.int8))
    else:
        np.save(folder / "vectors.npy", vectors.vectors)
    if isinstance(vectors, FastTextKeyedVectors):
        np.save(folder / "buckets.npy", vectors.vectors_ngrams)
        write_json(folder / "buckets.json", {"min_n": vectors.min_n, "max_n": vectors.max_n})
    if isinstance(vectors, SubwordVectors):
        np.save(folder / "ngrams.npy", vectors.ngram_vectors)
        write_json(folder / "ngrams.json", {"context": vars(vectors.context), "ngrams": vectors.ngrams})


def load(folder: Path | zipfile.Path) -> KeyedVectors:
    """The vectors that `save` wrote. Names and rows that do not match in number are a ValueError."""

    def names(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    def array(name: str) -> np.ndarray:
        if isinstance(folder, Path):
            return np.load(folder / name, mmap_mode="c")  # a user's changes stay in their process
        with (folder / name).open("rb") as file:
            return np.lib.format.read_array(file)

    words = names("words.json")
    counts = np.array(array("counts.npy"))
    facts = dict(names("about.json"))
    if (folder / "vectors.npz").exists():
        with (folder / "vectors.npz").open("rb") as file:
            vectors = keyed(words, sparse.load_npz(file), counts, SparseVectors)
        vectors.contexts = names("contexts.json")
        _require_one_each(vectors.contexts, "contexts", vectors.vector_size, "columns")
    elif (folder / "ngrams.json").exists():
        vectors = keyed(words, array("vectors.npy"), counts, SubwordVectors)
        stored = names("ngrams.json")
        vectors.set_ngrams(Subword(**stored["context"]), stored["ngrams"], array("ngrams.npy"))
        _require_one_each(vectors.ngrams, "n-grams", len(vectors.ngram_vectors), "vectors for them")
    else:
        kind = LookalikeVectors if facts.pop("lookalikes", False) else KeyedVectors
        vectors = keyed(words, array("vectors.npy"), counts, kind)
    _require_one_each(words, "words", vectors.vectors.shape[0], "vectors")
    _require_one_each(words, "words", len(counts), "counts")
    if (folder / "scales.npy").exists():
        vectors.vectors *= array("scales.npy")[:, None]
    if (folder / "buckets.json").exists():
        vectors = with_buckets(vectors, array("buckets.npy"), **names("buckets.json"))
    vectors.about = facts
    return vectors


def _require_one_each(names: list[str], kind: str, number: int, of_what: str) -> None:
    """With one name edited out, each later one would get its neighbour's row."""
    if len(names) != number:
        raise ValueError(f"it has {len(names):,} {kind} and {number:,} {of_what}")
