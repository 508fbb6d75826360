"""Pairs as text, to look at."""

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Shard
from .context import Context


def pairs(text: str | Corpus, context: Context, *, pipeline: str = ENGLISH) -> pd.DataFrame:
    """Every (word, context) pair of a sentence or a small corpus, in the order of the words."""
    corpus = load_corpus([text], pipeline=pipeline) if isinstance(text, str) else text
    context.prepare(corpus)
    columns = zip(*(spelled_pairs(shard, context) for shard in corpus._shards), strict=True)
    return pd.DataFrame(dict(zip(["word", "context"], map(np.concatenate, columns), strict=True)))


def spelled_pairs(shard: Shard, context: Context, lowercase: bool = False) -> tuple[np.ndarray, np.ndarray]:
    links = context.links(shard)
    types = shard.types(lowercase)
    order = np.argsort(links.positions, kind="stable")
    contexts = types[links.fillers] + np.array(links.suffixes, object)[links.relations]
    return types[shard.tokens()[links.positions]][order], contexts[order]
