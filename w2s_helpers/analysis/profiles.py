"""What kind of words a model's neighbours are, by WordNet and by part of speech."""

import numpy as np
import pandas as pd

from ..contexts.dependency import Dependency
from ..corpora import pipelines
from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.parsing import docs_of, parse_of
from ..evaluation.benchmark import members_of
from ..evaluation.compare import gap_table
from ..evaluation.intervals import Estimate
from ..evaluation.metrics import resamples
from ..evaluation.wordnet import RELATIONS, relation
from ..machine import cache
from ..machine.errors import InputError, MissingDataError, choose, warn, whole_number
from ..vectors.lookup import dense, embed, rows_of, unit
from ..vectors.provenance import knows_wordnet
from .neighbours import Models, named_models

_PARTS = {  # by the Penn Treebank's tags, and by the universal ones
    "noun": "NN NNS NOUN",
    "name": "NNP NNPS PROPN",
    "verb": "VB VBD VBG VBN VBP VBZ VERB",
    "adjective": "JJ JJR JJS ADJ",
    "adverb": "RB RBR RBS ADV",
}
_SAME_PART, _CHANCE = "same part of speech", "random words"


def neighbour_profile(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """Each model's shares of neighbours: by WordNet relation, functional, and with the word's part of speech.

    Functional are synonyms, antonyms, hypernyms and co-hyponyms.
    The words are 500 common ones of `corpus`, which is parsed. WordNet's columns are for English only, and a pipeline
    with no parser gives no rows. The last row is for random words.
    """
    try:
        marks = _marks(models, corpus, topn, [*named_models(models), _CHANCE])
    except MissingDataError as no_parser:
        warn(f"Neighbours cannot be judged. {no_parser}")
        return pd.DataFrame(columns=[_SAME_PART], dtype=float)
    return marks.groupby("model", sort=False).mean()


def neighbour_gap(models: Models, corpus: Corpus, first: str, second: str, topn: int = 10) -> pd.DataFrame:
    """By how much the model named `first` exceeds `second` in its shares of `neighbour_profile`, with 95% intervals."""
    marks = _marks(models, corpus, topn, [first, second]).filter(["functional", _SAME_PART]).astype(float)
    signs = np.repeat([1, -1], len(marks) // 2)  # each model has half of the rows, hence the twos below
    pairs = marks.index.to_frame()
    gaps = {}
    for kind, marked in marks.items():
        gap = 2 * np.mean(signs * marked)
        usual = marked.groupby("word").transform("mean")  # what both models find for a word is no noise in their gap
        influence = (2 * signs * (marked - usual).to_numpy() - gap) / len(marks)
        draws = gap + resamples(np.arange(len(marks))) @ influence
        gaps[kind] = Estimate(draws, influence, members_of(pairs["word"], pairs["neighbour"]))
    return gap_table(gaps)


def neighbour_overlap(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """The share of the neighbours of `neighbour_profile` that each two models have in common."""
    found = _profiled_pairs(models, _parts_of_speech(load_corpus(corpus)), topn, list(named_models(models)))
    pairs = {name: set(table.index) for name, table in found.items()}
    return pd.DataFrame({a: {b: len(pairs[a] & pairs[b]) / len(pairs[a]) for b in pairs} for a in pairs})


def _marks(models: Models, corpus: Corpus, topn: int, names: list[str]) -> pd.DataFrame:
    """For each of the named models, each word and each neighbour, which relations hold."""
    corpus = load_corpus(corpus)
    found = _profiled_pairs(models, _parts_of_speech(corpus), topn, names)
    if pipelines.language(corpus.pipeline) == "en":
        if informed := [str(name) for name, vectors in named_models(models).items() if knows_wordnet(vectors)]:
            warn(f"{', '.join(informed)} learned from WordNet, so WordNet's relations flatter their neighbours.")
        found = {name: _with_relations(table) for name, table in found.items()}
    return pd.concat([found[name] for name in names], keys=names, names=["model"])


def _with_relations(table: pd.DataFrame) -> pd.DataFrame:
    pairs = table.index.tolist()
    found = cache.table(  # WordNet takes seconds
        cache.key("relations", pairs),
        "relations of neighbours",
        lambda: pd.DataFrame({"relation": [relation(*pair) or "" for pair in pairs]}),
    )["relation"].set_axis(table.index)
    marks = {name: found == name for name in RELATIONS}
    marks["functional"] = found.isin(["synonym", "antonym", "hypernym", "co-hyponym"])
    return pd.DataFrame(marks | dict(table))


def _profiled_pairs(models: Models, parts: pd.Series, topn: int, names: list[str]) -> dict[str, pd.DataFrame]:
    """Neighbours of the same content words, out of the same candidates, and whether each shares its word's part."""
    models, topn = named_models(models), whole_number("topn", topn)
    pool = parts[np.all([rows_of(vectors, parts.index.tolist()) >= 0 for vectors in models.values()], axis=0)]
    pool = pool[pool.index.str.isalpha()].iloc[:20_000]
    # Common enough for a reliable vector, but not the hundred commonest, which are mostly grammar.
    content = 100 + np.flatnonzero(pool.iloc[100:5000].isin(["noun", "verb", "adjective"]))
    if not len(content) or topn >= len(pool):
        raise InputError("These models share too few words to compare their neighbours.")
    random = np.random.default_rng(0)
    probes = np.sort(random.choice(content, min(500, len(content)), replace=False))
    found = {}
    for name in names:
        vectors = choose("model", name, {_CHANCE: None, **models})
        if vectors is None:  # random vectors have random neighbours
            matrix = unit(random.standard_normal((len(pool), 8)))
        else:
            matrix = unit(embed(vectors, pool.index.tolist()))
        cosines = dense(matrix[probes] @ matrix.T)
        cosines[np.arange(len(probes)), probes] = -np.inf
        words = pool.iloc[probes.repeat(topn)]
        near = pool.iloc[np.sort(np.argpartition(-cosines, topn, axis=1)[:, :topn]).ravel()]
        pairs = pd.MultiIndex.from_arrays([words.index, near.index], names=["word", "neighbour"])
        found[name] = pd.DataFrame({_SAME_PART: words.to_numpy() == near.to_numpy()}, pairs)
    return found


def _parts_of_speech(corpus: Corpus) -> pd.Series:
    """The commonest part of speech of each lower-cased word of a sample, from the commonest word down."""
    is_english = pipelines.language(corpus.pipeline) == "en"
    sample = corpus.sample(5_000_000 if is_english else 500_000)  # others are read once more, for the universal tags
    part_of = {tag: part for part, tags in _PARTS.items() for tag in tags.split()}

    def count() -> pd.DataFrame:
        found = []
        for shard in sample.shards:
            if is_english:
                parse = parse_of(shard)
                tags = np.array(parse.names, object)[parse.tags]
            else:
                tags = np.array([token.pos_ for doc in docs_of(shard, shard.types()) for token in doc])
            parts = pd.Series(tags).map(part_of).fillna("other")
            found.append(
                pd.DataFrame({"word": shard.types(lowercase=True)[shard.tokens()], "part": parts}).value_counts()
            )
        totals = pd.concat(found).groupby(["word", "part"]).sum().sort_values(ascending=False, kind="stable")
        return totals.reset_index().drop_duplicates("word")

    key = cache.key("parts of speech", sample.fingerprint, Dependency().prepare(sample))
    return cache.table(key, f"{sample.name}: parts of speech", count).set_index("word")["part"]
