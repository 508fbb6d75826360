"""Pairs as text, to look at."""

import numpy as np
import pandas as pd

from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.pipelines import ENGLISH
from ..corpora.shard import Shard
from .context import SpelledLinks
from .functions import ContextLike, as_context
from .recording import Settled, settled


def pairs(text: str | Corpus, context: ContextLike, *, pipeline: str = ENGLISH) -> pd.DataFrame:
    """Every (word, context) pair of a sentence or a small corpus, in the order of the words.

    Args:
        text: A sentence, or a corpus.
        context: Any that `train` takes.
        pipeline: The spaCy pipeline that splits and parses a sentence.

    Example:
        >>> w2s.pairs("cats purr", w2s.Window(1)).to_numpy().tolist()
        [['cats', 'purr'], ['purr', 'cats']]
    """
    corpus = load_corpus([text] if isinstance(text, str) else text, pipeline=pipeline)
    spellings = corpus._spellings(lowercase=False)
    ready, _ = settled(as_context(context), corpus, spellings)
    columns = zip(*(spelled_pairs(shard, ready, spellings.types(shard)) for shard in corpus._shards), strict=True)
    return pd.DataFrame(dict(zip(["word", "context"], map(np.concatenate, columns), strict=True)))


def spelled_pairs(shard: Shard, context: Settled, types: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A shard's words and their contexts, as strings."""
    links = context.links(shard)
    if isinstance(links, SpelledLinks):
        return np.array(links.words, object)[links.rows[:, 0]], np.array(links.contexts, object)[links.rows[:, 1]]
    order = np.argsort(links.positions, kind="stable")
    contexts = types[links.fillers] + np.array(links.suffixes, object)[links.relations]
    return types[shard.tokens()[links.positions]][order], contexts[order]
