"""Which words typically fill a slot, such as the object of "eat", in a parsed corpus."""

import numpy as np
import pandas as pd

from .. import cache
from ..contexts.dependency import Dependency, marked_as
from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_of
from ..progress import progress
from .wordnet import lemma

_TYPICAL = 20
_SLOTS = {  # the labels that count, and the parts of speech of the predicate and of the filler
    "nsubj": ({"nsubj"}, "v", "n"),
    "dobj": ({"dobj", "obj", "nsubjpass"}, "v", "n"),
    "amod": ({"amod"}, "n", "a"),
}


def slot_fillers(corpus: Corpus, relation: str, predicates: list[str]) -> pd.DataFrame:
    """The lemmas seen in each predicate's slot, with counts. The 20 with the highest LMI are `typical`."""
    key = cache.key("fillers", corpus._fingerprint, Dependency().prepare(corpus), relation, predicates, revision=0)
    return cache.table(key, f"{corpus.name}: fillers of slots", lambda: _count(corpus, relation, predicates))


def _count(corpus: Corpus, relation: str, predicates: list[str]) -> pd.DataFrame:
    labels, predicate_kind, filler_kind = _SLOTS[relation]
    spellings, found = corpus._spellings(lowercase=True), []
    for shard in progress("Finding fillers", corpus._shards):
        parse, words = parse_of(shard), spellings.of(shard)[shard.tokens()]
        content = marked_as(parse, parse.tags, {"NN", "NNS", "JJ", "NOUN", "ADJ"})  # no pronouns or names
        fillers = np.flatnonzero(marked_as(parse, parse.labels, labels) & content)
        found.append(np.column_stack([words[parse.heads[fillers]], words[fillers]]))
    pairs = pd.DataFrame(np.concatenate(found), columns=["predicate", "filler"])
    for column, kind in (("predicate", predicate_kind), ("filler", filler_kind)):
        pairs[column] = pairs[column].map({word: lemma(spellings.names[word], kind) for word in pairs[column].unique()})

    table = pairs.value_counts().sort_index().reset_index()
    count = table["count"]
    expected = count.groupby(table["predicate"]).transform("sum") * count.groupby(table["filler"]).transform("sum")
    lmi = count * np.log(count * count.sum() / expected)
    table["typical"] = lmi.groupby(table["predicate"]).rank(ascending=False, method="first") <= _TYPICAL
    return table[table["predicate"].isin(predicates)].reset_index(drop=True)
