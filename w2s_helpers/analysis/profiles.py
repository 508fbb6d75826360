"""What kind of words a model's neighbours are, by WordNet and by part of speech."""

import numpy as np
import pandas as pd

from .. import cache
from ..benchmarks.benchmark import Outcome
from ..benchmarks.wordnet import RELATIONS, relation
from ..contexts.dependency import Dependency
from ..corpora.corpus import Corpus
from ..corpora.parsing import parse_of
from ..errors import InputError
from ..scoring.gaps import difference, gap_table
from ..vectors.lookup import dense, embed, fingerprint, rows_of, unit
from .neighbours import Models

_PROBES, _POOL, _WORDS_TO_TAG = 500, 20_000, 5_000_000
_FUNCTIONAL, _SAME_PART = ["synonym", "antonym", "hypernym", "co-hyponym"], "same part of speech"
_PARTS = {"NN": "noun", "NNS": "noun", "NNP": "name", "NNPS": "name", "NOUN": "noun", "PROPN": "name"}
_PARTS |= dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "VERB"], "verb")
_PARTS |= dict.fromkeys(["JJ", "JJR", "JJS", "ADJ"], "adjective") | dict.fromkeys(["RB", "RBR", "RBS", "ADV"], "adverb")


def _parts_of_speech(corpus: Corpus) -> pd.Series:
    """The commonest part of speech of each lower-cased word."""

    def count() -> pd.DataFrame:
        found = []
        for shard in corpus._shards:
            parse = parse_of(shard)
            parts = np.array([_PARTS.get(name, "other") for name in parse.names], object)[parse.tags]
            found.append(
                pd.DataFrame({"word": shard.types(lowercase=True)[shard.tokens()], "part": parts}).value_counts()
            )
        totals = pd.concat(found).groupby(["word", "part"]).sum().sort_values(ascending=False, kind="stable")
        return totals.reset_index().drop_duplicates("word")

    key = cache.digest("parts of speech", corpus._fingerprint, Dependency().prepare(corpus))
    return cache.table(key, f"{corpus.name}: parts of speech", count).set_index("word")["part"]


def _neighbour_lists(models: Models, corpus: Corpus, topn: int) -> pd.DataFrame:
    """Neighbours of the same content words, out of the same candidates, for every model and for chance."""
    sample = corpus.sample(_WORDS_TO_TAG)
    contents = [fingerprint(vectors) for vectors in models.values()]
    key = cache.digest("neighbours", contents, sample._fingerprint, Dependency().prepare(sample), topn)
    table = cache.table(key, "neighbours", lambda: _find_neighbours(models, _parts_of_speech(sample), topn))
    return table.assign(model=table["model"].map(dict(enumerate([*models, "random words"]))))


def _find_neighbours(models: Models, parts: pd.Series, topn: int) -> pd.DataFrame:
    pool = parts.index[np.all([rows_of(vectors, parts.index.tolist()) >= 0 for vectors in models.values()], axis=0)]
    pool, random = pool[pool.str.isalpha()][:_POOL], np.random.default_rng(0)
    # Common enough for a reliable vector, but not the hundred commonest, which are mostly grammar.
    content = np.flatnonzero(parts[pool].isin(["noun", "verb", "adjective"]))
    content = content[(content >= 100) & (content < 5000)]
    if not len(content):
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
    table = _neighbour_lists(models, corpus, topn)
    pairs = table[["word", "neighbour"]].to_numpy().tolist()
    found = cache.table(
        cache.digest("relations", pairs),
        "relations of neighbours",
        lambda: pd.DataFrame({"relation": [relation(*pair) or "" for pair in pairs]}),
    )
    marks = pd.DataFrame({name: found["relation"] == name for name in RELATIONS})
    marks["functional"], marks[_SAME_PART] = found["relation"].isin(_FUNCTIONAL), table["same_part"]
    return marks.set_axis(pd.MultiIndex.from_frame(table[["model", "word"]]))


def neighbour_profile(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """Each model's shares of neighbours: by WordNet relation, functional, and with the word's part of speech."""
    return _marks(models, corpus, topn).groupby("model", sort=False).mean()


def neighbour_gap(models: Models, corpus: Corpus, first: str, second: str, topn: int = 10) -> pd.DataFrame:
    """By how much two of `models` differ in their shares of functional neighbours, and of the same part of speech."""
    marks = _marks(models, corpus, topn)

    def outcome(model: str, kind: str) -> Outcome:
        found = marks.xs(model)[kind]
        return Outcome(found.to_numpy(float), np.ones(len(found)), pd.factorize(found.index)[0])

    kinds = "functional", _SAME_PART
    return gap_table({kind: difference("accuracy", [outcome(first, kind)], [outcome(second, kind)]) for kind in kinds})


def neighbour_overlap(models: Models, corpus: Corpus, topn: int = 10) -> pd.DataFrame:
    """The share of neighbours that each two models have in common."""
    table = _neighbour_lists(models, corpus, topn)
    sets = {
        name: set(map(tuple, table.loc[table["model"] == name, ["word", "neighbour"]].to_numpy())) for name in models
    }
    return pd.DataFrame({a: {b: len(sets[a] & sets[b]) / len(sets[a]) for b in sets} for a in sets})
