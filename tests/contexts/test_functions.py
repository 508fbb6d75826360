"""A user's own context or weighting is treated as ours are, and is never answered from a stale cache."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
import spacy

import w2s_helpers as w2s

SMALL = {"vector_size": 8, "min_count": 1, "workers": 1}
RAW = {"weighting": "raw", "reduction": None, "min_count": 1}


def next_to(words):
    for left, right in pairwise(words):
        yield left, right
        yield right, left


def cells(counts):
    table = counts.vectors.tocoo()
    return {(counts.index_to_key[i], counts.contexts[j]): n for i, j, n in zip(*table.coords, table.data, strict=True)}


def test_a_function_counts_what_the_same_built_in_context_does(brown):
    sample = brown.sample(5000)
    assert cells(w2s.train(sample, next_to, "count", **RAW)) == cells(w2s.train(sample, w2s.Window(1), "count", **RAW))


@pytest.mark.slow
def test_every_method_takes_a_function_and_gives_no_vector_to_a_word_in_no_pair(topics):
    def skipping(words):
        return [(word, context) for word, context in next_to(words) if word != "a1"]

    methods = {
        "skipgram": {"sample": 0},
        "gensim": {"sample": 0},
        "cbow": {"sample": 0},
        "glove": {"epochs": 100},
        "count": {},
    }
    models = w2s.train_all(topics, {name: w2s.Model(skipping, name, **more) for name, more in methods.items()}, **SMALL)
    for vectors in models.values():
        assert (len(vectors), "a1" in vectors, vectors.about["context"]) == (39, False, "skipping")
    # GloVe learns only from pairs that occur, so nothing sets two topics apart for it. It must fit those pairs.
    assert models.pop("glove").about["losses"][-1] < 0.01
    assert {vectors.most_similar("b1")[0][0][0] for vectors in models.values()} == {"b"}


def test_a_changed_global_gives_new_vectors_and_a_changed_name_does_not(empty_cache):
    def tagged(words):
        return [(word, marks[0]) for word in words]

    for mark in "xy":
        marks = [mark]
        assert w2s.train(["a b"], tagged, "count", **RAW).contexts == [mark]
    assert w2s.train(["a b"], lambda words: tagged(words), "count", **RAW).about["context"] == "lambda"
    assert len(list(empty_cache.glob("vectors/*/"))) == 2


@pytest.mark.parametrize("method", ["skipgram", "gensim"])
def test_a_subclass_is_known_by_its_links(topics, method):
    @dataclass(frozen=True)
    class OneSided(w2s.Window):
        def links(self, shard):
            positions, *others, suffixes = super().links(shard)
            kept = shard.types()[shard.tokens()[positions]] < limit
            return w2s.Links(positions[kept], *(column[kept] for column in others), suffixes)

    for limit in "bc":
        assert {word[0] for word in w2s.train(topics, OneSided(2), method, **SMALL).index_to_key} == set(
            "ab"[: "abc".index(limit)]
        )


def test_a_function_may_make_up_words():
    counts = w2s.train(["a b", "b a"], lambda words: [(f"{words[0]}/first", words[1])], "count", **RAW)
    assert cells(counts) == {("a/first", "b"): 1, ("b/first", "a"): 1}


def test_a_parsed_function_sees_what_spacy_would_show_it():
    def facts(doc):
        return [(token, f"{token.dep_} {token.head} {token.pos_} {token.lemma_} {token.n_lefts}") for token in doc]

    text = "The mice were hiding under old chairs"
    expected = [[token.text, context] for token, context in facts(spacy.load("en_core_web_sm")(text))]
    assert w2s.pairs(text, w2s.parsed(facts)).to_numpy().tolist() == expected


def off_by_one(words):
    yield words[0], words[len(words)]


@pytest.mark.parametrize(
    ("context", "message"),
    [
        (off_by_one, r"off_by_one failed on \['a', 'b'\], at line \d+ \(yield words.*IndexError"),
        (lambda words: words, "must yield pairs of strings.*gave 'a'"),
        (lambda words: None, "gave None"),
        (lambda words: [], "gives no pairs"),
        (w2s.Window, "not a context such as Window"),
    ],
)
def test_a_mistake_points_to_the_function(context, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.train(["a b"], context, **SMALL)


def test_a_weighting_is_known_by_its_result():
    def powered(counts):
        return counts.power(exponent)

    for exponent in (2, 3):
        vectors = w2s.train(["a b"] * 5, w2s.Window(1), "count", **RAW | {"weighting": powered})
        assert (cells(vectors)["a", "b"], vectors.about["weighting"]) == (5**exponent, "powered")


@pytest.mark.parametrize(
    ("weighting", "message"),
    [
        (lambda counts: counts.data, "table of shape"),
        (lambda counts: counts * np.inf, "infinity"),
        (lambda counts: counts.rows, "AttributeError"),
    ],
)
def test_a_mistake_in_a_weighting_is_named(weighting, message):
    with pytest.raises(w2s.InputError, match=f"weighting lambda.*{message}"):
        w2s.weigh(np.eye(2), weighting)
