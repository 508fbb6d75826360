import tracemalloc
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import w2s_helpers as w2s
from w2s_helpers.analysis import search
from w2s_helpers.analysis.contrast import differences
from w2s_helpers.errors import InputWarning
from w2s_helpers.vectors.kinds import keyed


def test_neighbours_are_gensims_and_an_unknown_word_is_named(google):
    with pytest.warns(InputWarning, match="hosre.*Near spellings: horse"):
        table = w2s.neighbours(google, ["horse", "hosre"])
    assert dict(zip(table["neighbour"], table["cosine"], strict=True)) == pytest.approx(
        dict(google.most_similar("horse", topn=5)), abs=1e-5
    )


def test_neighbours_of_many_words_take_flat_memory():
    vectors = keyed(
        list(map(str, range(100_000))), np.random.default_rng(0).normal(size=(100_000, 4)), np.ones(100_000)
    )
    tracemalloc.start()
    w2s.neighbours(vectors, vectors.index_to_key[:1200], 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1200 * 100_000 * 4 / 2


def test_counts_and_steadiness_by_hand(vectors_of):
    first, other = vectors_of([9, 7, 5], a=[1, 0], b=[1, 0.1], c=[0, 1]), vectors_of(a=[1, 0], b=[0, 1], c=[1, 0.1])
    row = w2s.neighbours(first, "a", 1, counts=True, reruns=[first, first, first, other]).iloc[0]
    assert row[["neighbour", "word count", "count", "steadiness"]].tolist() == ["b", 9, 7, 0.75]


def test_an_axis_by_hand_and_in_ones_own_panel(vectors_of):
    vectors = vectors_of(cold=[1, 0], hot=[0, 1], ice=[3, 0], tea=[3, 4])
    with pytest.warns(InputWarning, match="zzz"):
        table = w2s.axis(vectors, [("cold", "hot")], ["ice", "tea", "zzz"])
    assert table["position"].tolist() == pytest.approx([-(0.5**0.5), 0.2 * 0.5**0.5])
    assert table["nearer"].tolist() == ["cold", "hot"]
    left, right = (figure := Figure()).subplots(1, 2)
    assert w2s.plots.axis(table, ax=right) is figure and right.lines and not left.lines
    with pytest.raises(w2s.InputError, match="No pair of poles"):
        w2s.axis(vectors, [("cold", "zzz")], ["ice"])


def test_the_difference_is_its_definition():
    random = np.random.default_rng(0)
    means, weights, labels = random.normal(size=(10, 3)), random.random(10), np.arange(10) % 3

    def product(a, b):
        pairs = [(i, j) for i, j in permutations(range(10), 2) if (labels[i], labels[j]) == (a, b)]
        return np.average([means[i] @ means[j] for i, j in pairs], weights=[weights[i] * weights[j] for i, j in pairs])

    expected = np.mean([product(a, a) + product(b, b) - 2 * product(a, b) for a, b in combinations(range(3), 2)])
    assert differences(means, weights, labels[None])[0] == pytest.approx(expected)


@pytest.fixture(scope="module")
def documents(brown):
    sentences = [" ".join(words) + "." for words in brown.sentences(lowercase=True)]
    texts = [" ".join(sentences[start : start + 80]) for start in range(0, len(sentences), 80)]
    return pd.DataFrame(
        {"text": texts, "side": np.random.default_rng(0).choice(["big", "small"], len(texts), p=[0.75, 0.25])}
    )


def test_unequal_random_groups_differ_only_by_chance(documents, brown, wiki):
    found = w2s.contrast(documents, brown.counts(lowercase=True).index[20:170], "side", vectors=wiki).dropna(subset="p")
    assert len(found) > 130 and (found["p"] < 0.05).mean() < 0.11
    assert 0.35 < found["p"].median() < 0.65 and abs(found["difference"].mean()) < found["chance"].mean() / 4


def test_a_planted_change_is_found_and_shown(documents, wiki):
    planted = documents["text"].str.replace(r"\b(money|tax|cost|business)\b", "water", regex=True)
    table = documents.assign(text=documents["text"].where(documents["side"] == "big", planted))
    table.loc[0, "text"] = None
    with (
        pytest.warns(InputWarning, match="Too rare to judge: zebra"),
        pytest.warns(InputWarning, match="Left out 1 of"),
    ):
        water, zebra = w2s.contrast(table, ["Water", "zebra"], "Side", vectors=wiki).to_dict("records")
    assert water["p"] < 0.01 and water["difference"] > water["chance"] and "water" in water["example small"]
    assert np.isnan(zebra["p"]) and "too rare" in zebra["note"]


@pytest.mark.parametrize(("by", "message"), [("party", "Unknown column"), ("one", "has 1"), ("year", "make periods")])
def test_groups_that_cannot_be_compared_are_named(documents, by, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.contrast(documents.assign(one="x", year=documents.index), ["water"], by)


@pytest.mark.parametrize("kind", ["hybrid", "mean", "tf-idf"])
def test_search_and_duplicates_equal_brute_force(brown, google, kind, monkeypatch):
    monkeypatch.setattr(search, "_CELLS_AT_ONCE", 10_000)
    monkeypatch.setattr(search, "_TEXTS_AT_ONCE", 100)
    texts = [" ".join(words) for words in brown.sample(8000).sentences() if len(words) > 8]
    texts += [text.rpartition(" ")[0] for text in texts[:20]]
    encoder = (TfidfVectorizer() if kind == "tf-idf" else w2s.Composer(google, kind)).fit(texts)
    cosines = cosine_similarity(encoder.transform(texts))
    found = w2s.search(encoder, texts[:50], texts, 3)
    np.testing.assert_allclose(found["cosine"], -np.sort(-cosines[:50])[:, :3].ravel(), atol=1e-5)
    np.testing.assert_allclose(found["cosine"], cosines[found["query_row"], found["text_row"]], atol=1e-5)
    twins = w2s.duplicates(encoder, texts, 0.8)
    assert (
        sorted(twins[["first_row", "second_row"]].to_numpy().tolist())
        == np.argwhere(np.triu(cosines, 1) >= 0.8 - 1e-6).tolist()
        != []
    )


def test_texts_with_no_known_word_are_named_and_keep_their_places(google):
    with (
        pytest.warns(InputWarning, match="Left out 2 of the texts"),
        pytest.warns(InputWarning, match="1 of the queries"),
    ):
        found = w2s.search(w2s.Composer(google), ["qqq", "puppy"], [None, "zzz", "a dog", "a tax"], 9)
    assert found[["query_row", "text_row"]].to_numpy().tolist() == [[1, 2], [1, 3]]
