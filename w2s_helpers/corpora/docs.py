"""A stored parse as spaCy's own objects, for users' functions."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import pipelines
from .parsing import brings_parse, parse_of
from .shard import Parse, Shard

if TYPE_CHECKING:
    from spacy.tokens import Doc

_ANALYSIS: list[int | str] = ["POS", "MORPH", "LEMMA"]


def docs_of(shard: Shard, types: np.ndarray) -> Iterator["Doc"]:
    """A Doc for each sentence, with its words spelled as in `types`."""
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc

    nlp = pipelines.annotator(shard.pipeline)
    parse = parse_of(shard)
    spans = [slice(start, end) for start, end in pairwise(shard.bounds().tolist())]
    written = shard.types()[shard.tokens()].tolist()
    spaces = shard.array("spaces").tolist()
    if "morphologizer" in nlp.pipe_names:  # a network, which has to read each sentence
        docs = nlp.pipe(Doc(nlp.vocab, written[span], spaces[span]) for span in spans)
        analysis = np.concatenate([doc.to_array(_ANALYSIS) for doc in docs])
    else:
        analysis = _by_rule(nlp, shard, parse)

    if brings_parse(shard):  # a treebank knows better
        own = np.array([IDS.get(name, 0) for name in parse.names], np.uint64)[parse.tags]
        analysis[:, 0] = np.where(own > 0, own, analysis[:, 0])
    lemmas: Any = shard.own_lemmas()
    if lemmas is None and pipelines.tokenizer_gives_lemmas(shard.pipeline):
        lemmas = [lemma for span in spans for lemma in pipelines.tokenizers_lemmas(written[span], shard.pipeline)]
    if lemmas is not None:
        analysis[:, 2] = [nlp.vocab.strings.add(lemma) for lemma in lemmas]

    names = np.array([nlp.vocab.strings.add(name) for name in parse.names], np.uint64)
    distances = (parse.heads - np.arange(len(written))).astype(np.int64).view(np.uint64)
    table: Any = np.column_stack([analysis, names[parse.tags], names[parse.labels], distances])
    columns: Any = [*_ANALYSIS, "TAG", "DEP", "HEAD"]
    spelled = types[shard.tokens()].tolist()
    for span in spans:
        yield Doc(nlp.vocab, spelled[span], spaces[span]).from_array(columns, table[span])


def _by_rule(nlp: Any, shard: Shard, parse: Parse) -> np.ndarray:
    """The pipeline's rules look at a word, its tag and its relation, so each such triple is asked about once."""
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc

    names = np.array(parse.names, object)
    triple_of, triples = pd.MultiIndex.from_arrays([shard.tokens(), parse.tags, parse.labels]).factorize()
    words, tags, labels = (triples.get_level_values(level).to_numpy() for level in range(3))
    universal = [tag if tag in IDS else "" for tag in names[tags]]  # as in treebanks
    distinct: Any = Doc(
        nlp.vocab, shard.types()[words].tolist(), tags=names[tags].tolist(), pos=universal, deps=names[labels].tolist()
    )
    for name in ("attribute_ruler", "lemmatizer"):
        if name in nlp.pipe_names and type(step := nlp.get_pipe(name)).__name__ != "EditTreeLemmatizer":
            step(distinct)
    return distinct.to_array(_ANALYSIS)[triple_of]
