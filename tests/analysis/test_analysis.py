import tracemalloc

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import w2s_helpers as w2s
from w2s_helpers.analysis import index as search
from w2s_helpers.machine.errors import InputWarning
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


@pytest.mark.slow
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
