"""A stored parse as spaCy's own objects, for users' functions."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import pipelines
from .parsing import parse_of
from .shard import Shard

if TYPE_CHECKING:
    from spacy.tokens import Doc

_BY_RULE = ["POS", "MORPH", "LEMMA"]


def docs_of(shard: Shard, types: np.ndarray) -> Iterator["Doc"]:
    """A Doc for each sentence, with its words spelled as in `types`."""
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc

    nlp, parse, tokens = pipelines.annotator(shard.pipeline), parse_of(shard), shard.tokens()
    names = np.array(parse.names, object)
    # The pipeline's rules look at a word, its tag and its relation, so each such triple is asked about once.
    triple_of, triples = pd.MultiIndex.from_arrays([tokens, parse.tags, parse.labels]).factorize()
    words, tags, labels = (triples.get_level_values(level).to_numpy() for level in range(3))
    universal = [tag if tag in IDS else "" for tag in names[tags]]  # as in treebanks
    distinct = Doc(
        nlp.vocab, shard.types()[words].tolist(), tags=names[tags].tolist(), pos=universal, deps=names[labels].tolist()
    )
    for name in ("attribute_ruler", "lemmatizer"):
        if name in nlp.pipe_names and type(step := nlp.get_pipe(name)).__name__ != "EditTreeLemmatizer":
            step(distinct)
    columns: Any = [*_BY_RULE, "TAG", "DEP"]
    distances = (parse.heads - np.arange(len(tokens))).astype(np.int64).view(np.uint64)
    table: Any = np.column_stack([distinct.to_array(columns)[triple_of], distances])
    spelled, spaces = types[tokens].tolist(), shard.array("spaces").tolist()
    for start, end in pairwise(shard.bounds().tolist()):
        yield Doc(nlp.vocab, spelled[start:end], spaces[start:end]).from_array([*columns, "HEAD"], table[start:end])
