"""What kind of words a model's neighbours are, by WordNet and by part of speech."""

import numpy as np
import pandas as pd

from ..contexts.dependency import Dependency
from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus
from ..corpora.parsing import docs_of, parse_of
from ..corpora.pipelines import language
from ..corpora.shard import Shard
from ..evaluation.benchmark import members_of
from ..evaluation.compare import gap_table
from ..evaluation.intervals import Estimate
from ..evaluation.metrics import resamples
from ..evaluation.wordnet import RELATIONS, relation
from ..machine import cache
from ..machine.errors import InputError, choose, warn, whole_number
from ..vectors.lookup import dense, embed, fingerprint, rows_of, unit
from ..vectors.provenance import knows_wordnet
from .neighbours import Models, named_models

_PROBES, _POOL, _WORDS_TO_TAG = 500, 20_000, 5_000_000
_FOREIGN_WORDS_TO_TAG = 500_000  # fewer, for they are read once more
_FUNCTIONAL = ["synonym", "antonym", "hypernym", "co-hyponym"]
_SAME_PART = "same part of speech"
_CHANCE = "random words"
_PARTS = {"NN": "noun", "NNS": "noun", "NNP": "name", "NNPS": "name", "NOUN": "noun", "PROPN": "name"}
_PARTS |= dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "VERB"], "verb")
_PARTS |= dict.fromkeys(["JJ", "JJR", "JJS", "ADJ"], "adjective") | dict.fromkeys(["RB", "RBR", "RBS", "ADV"], "adverb")


def _is_english(corpus: Corpus) -> bool:
    return language(corpus.pipeline) == "en"


def _parts_in(shard: Shard) -> np.ndarray:
    """Each token's part of speech. Other languages have tags of their own, so the pipeline gives the universal ones."""
    if language(shard.pipeline) != "en":
        return np.array([_PARTS.get(token.pos_, "other") for doc in docs_of(shard, shard.types()) for token in doc])
    parse = parse_of(shard)
    return np.array([_PARTS.get(name, "other") for name in parse.names], object)[parse.tags]


def _parts_of_speech(corpus: Corpus) -> pd.Series:
    """The commonest part of speech of each lower-cased word."""

    def count() -> pd.DataFrame:
        found = []
        for shard in corpus.shards:
            words = shard.types(lowercase=True)[shard.tokens()]
            found.append(pd.DataFrame({"word": words, "part": _parts_in(shard)}).value_counts())
        totals = pd.concat(found).groupby(["word", "part"]).sum().sort_values(ascending=False, kind="stable")
        return totals.reset_index().drop_duplicates("word")

    revision = 0 if _is_english(corpus) else 1
    key = cache.key("parts of speech", corpus.fingerprint, Dependency().prepare(corpus), revision=revision)
    return cache.table(key, f"{corpus.name}: parts of speech", count).set_index("word")["part"]


def _neighbour_lists(models: Models, corpus: Corpus, topn: int) -> pd.DataFrame:
    """Neighbours of the same content words, out of the same candidates, for every model and for chance."""
    topn = whole_number("topn", topn)
    if _CHANCE in models:
        raise InputError(f"The name {_CHANCE!r} is kept for the baseline: call your model something else.")
    corpus = load_corpus(corpus)
    sample = corpus.sample(_WORDS_TO_TAG if _is_english(corpus) else _FOREIGN_WORDS_TO_TAG)
    contents = [fingerprint(vectors) for vectors in models.values()]
    revision = 0 if _is_english(corpus) else 1
    key = cache.key("neighbours", contents, sample.fingerprint, Dependency().prepare(sample), topn, revision=revision)
    table = cache.table(key, "neighbours", lambda: _find_neighbours(models, _parts_of_speech(sample), topn))
    return table.assign(model=table["model"].map(dict(enumerate([*models, _CHANCE]))))


def _find_neighbours(models: Models, parts: pd.Series, topn: int) -> pd.DataFrame:
    pool = parts.index[np.all([rows_of(vectors, parts.index.tolist()) >= 0 for vectors in models.values()], axis=0)]
    pool = pool[pool.str.isalpha()][:_POOL]
    random = np.random.default_rng(0)
    # Common enough for a reliable vector, but not the hundred commonest, which are mostly grammar.
    content = np.flatnonzero(parts[pool].isin(["noun", "verb", "adjective"]))
    content = content[(content >= 100) & (content < 5000)]
    if not len(content) or topn >= len(pool):
        raise InputError("These models share too few words to compare their neighbours.")
    probes = np.sort(random.choice(content, min(_PROBES, len(content)), replace=False))
    tables = []
    for number, vectors in enumerate([*models.values(), None]):
        matrix = unit(random.standard_normal((len(pool), 8)) if vectors is None else embed(vectors, pool.tolist()))
        cosines = dense(matrix[probes] @ matrix.T)
        cosines[np.arange(len(probes)), probes] = -np.inf
        best = np.sort(np.argpartition(-cosines, topn, axis=1)[:, :topn])
        tables.append(
            pd.DataFrame({"model": number, "word": pool[probes].repeat(topn), "neighbour": pool[best.ravel()]})
        )
    table = pd.concat(tables, ignore_index=True)
    return table.assign(same_part=table["word"].map(parts) == table["neighbour"].map(parts))


def _marks(models: Models, corpus: Corpus, topn: int) -> pd.DataFrame:
    """For each model, word and neighbour, which relations hold."""
    if informed := [str(name) for name, vectors in models.items() if knows_wordnet(vectors)]:
        warn(f"{', '.join(informed)} learned from WordNet, so WordNet's relations flatter their neighbours.")
    table = _neighbour_lists(models, corpus, topn)
    rows = pd.MultiIndex.from_frame(table[["model", "word", "neighbour"]])
    if not _is_english(load_corpus(corpus)):
        warn("WordNet is English only, so these neighbours are judged by their part of speech alone.")
        return pd.DataFrame(np.nan, rows, [*RELATIONS, "functional"]).assign(**{_SAME_PART: table["same_part"].array})
    pairs = table[["word", "neighbour"]].to_numpy().tolist()
    found = cache.table(
        cache.key("relations", pairs),
        "relations of neighbours",
        lambda: pd.DataFrame({"relation": [relation(*pair) or "" for pair in pairs]}),
    )
    marks = pd.DataFrame({name: found["relation"] == name for name in RELATIONS})
    marks["functional"] = found["relation"].isin(_FUNCTIONAL)
    marks[_SAME_PART] = table["same_part"]
    return marks.set_axis(rows)


def neighbour_profile(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """Each model's shares of neighbours: by WordNet relation, functional, and with the word's part of speech.

    Args:
        models: Word vectors by name. A row for random words is added.
        corpus: Text that is parsed to choose 500 common words and to find parts of speech. Unless it is English,
            WordNet's columns are empty.
        topn: How many neighbours of each word count.

    Example:
        models = {name: w2s.load_vectors(name) for name in ("wiki-bow5", "wiki-deps")}
        w2s.tables.neighbour_profile(models, w2s.load_corpus("brown"))
    """
    return _marks(named_models(models), corpus, topn).groupby("model", sort=False).mean()


def neighbour_gap(models: Models, corpus: Corpus, first: str, second: str, topn: int = 10) -> pd.DataFrame:
    """By how much two of `models` differ in their shares of functional neighbours, and of the same part of speech.

    The 95% interval allows for words that are in several pairs, as a word or as a neighbour. It does not cover
    other corpora.

    Args:
        models: As in `neighbour_profile`. The words are those that all of them know.
        corpus: As in `neighbour_profile`.
        first: The name of a model.
        second: The name of the model whose shares are subtracted.
        topn: How many neighbours of each word count.

    Example:
        models = {name: w2s.load_vectors(name) for name in ("wiki-bow5", "wiki-deps")}
        w2s.tables.neighbour_gap(models, w2s.load_corpus("brown"), "wiki-deps", "wiki-bow5")
    """
    models = named_models(models)
    for name in (first, second):
        choose("model", name, dict.fromkeys([*models, _CHANCE]))
    marks = _marks(models, corpus, topn)
    return gap_table({kind: _gap(marks[kind].xs(first), marks[kind].xs(second)) for kind in ("functional", _SAME_PART)})


def _gap(first: pd.Series, second: pd.Series) -> Estimate:
    """The difference between two shares of marked pairs. Pairs that have a word in common err together."""
    marks = pd.concat([first, second]).astype(float)
    signs = np.repeat([1, -1], len(first))
    gap = first.mean() - second.mean()
    usual = marks.groupby("word").transform("mean")  # what both models find for a word is no noise in their gap
    influence = (signs * (marks - usual).to_numpy() - gap / 2) / len(first)
    pairs = marks.index.to_frame()
    draws = gap + resamples(np.arange(len(marks))) @ influence
    return Estimate(draws, influence, members_of(pairs["word"], pairs["neighbour"]))


def neighbour_overlap(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """The share of neighbours that each two models have in common.

    Args:
        models: Word vectors by name.
        corpus: As in `neighbour_profile`.
        topn: How many neighbours of each word count.

    Example:
        models = {name: w2s.load_vectors(name) for name in ("wiki-bow5", "wiki-deps")}
        w2s.tables.neighbour_overlap(models, w2s.load_corpus("brown"))
    """
    models = named_models(models)
    table = _neighbour_lists(models, corpus, topn)
    sets = {
        name: set(map(tuple, table.loc[table["model"] == name, ["word", "neighbour"]].to_numpy())) for name in models
    }
    return pd.DataFrame({a: {b: len(sets[a] & sets[b]) / len(sets[a]) for b in sets} for a in sets})
