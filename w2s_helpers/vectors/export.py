"""Write vectors for other tools."""

import os
import re
import tempfile
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from ..errors import InputError, choose, warn
from . import archive
from .frequency import word_counts
from .kinds import SpellingVectors, keyed


def save_vectors(vectors: KeyedVectors, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write "text" (which `spacy init vectors` takes too), "binary", "projector" or "w2s".

    By default the name decides: .w2s is our own, which alone keeps counts, subwords and `about`. .bin is binary, .tsv
    is for TensorBoard's projector, with the words in a second file that ends in .metadata.tsv, and anything else is
    text. A further .gz, .bz2 or .xz compresses.
    """
    path = Path(path).expanduser()
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    by_name = [
        name for suffix, name in ((".w2s", "w2s"), (".bin", "binary"), (".tsv", "projector")) if suffix in suffixes
    ]
    format = format or [*by_name, "text"][0]
    write = choose("format", format, {"text": _text, "binary": _binary, "projector": _projector, "w2s": archive.write})
    if format != "w2s":
        vectors = _plain(vectors, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # so that a failure leaves an older file whole
        write(vectors, Path(folder, path.name))
        for written in Path(folder).iterdir():
            written.replace(path.with_name(written.name))


def _plain(vectors: KeyedVectors, path: Path) -> KeyedVectors:
    """As other tools' formats can hold them."""
    if sparse.issparse(vectors.vectors):
        raise InputError("Sparse counts are too wide to write out: train with a reduction or with max_contexts.")
    if isinstance(vectors, SpellingVectors | FastTextKeyedVectors):
        warn(f"{path.name} cannot hold n-grams, so unseen words will have no vectors: save a .w2s file for that.")
    # They end a word at its first space.
    words = [re.sub(r"[ \t\r\n]", "_", word) for word in vectors.index_to_key]
    if len(set(words)) < len(words):
        raise InputError("Two words differ only by a space and an underscore, and a file cannot tell them apart.")
    if words != vectors.index_to_key:
        warn("Spaces inside words were written as underscores.")
    return keyed(words, vectors.vectors, word_counts(vectors))


def _text(vectors: KeyedVectors, path: Path) -> None:
    vectors.save_word2vec_format(str(path))


def _binary(vectors: KeyedVectors, path: Path) -> None:
    vectors.save_word2vec_format(str(path), binary=True)


def _projector(vectors: KeyedVectors, path: Path) -> None:
    np.savetxt(path, vectors.vectors, fmt="%.9g", delimiter="\t")
    # With a single column, the projector wants no header.
    path.with_suffix(".metadata.tsv").write_text("".join(f"{word}\n" for word in vectors.index_to_key), "utf-8")
