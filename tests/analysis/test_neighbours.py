import tracemalloc
import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.analysis.neighbours import are_forms
from w2s_helpers.corpora.pipelines import ENGLISH
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors.kinds import keyed


@pytest.fixture(scope="module")
def subwords(topics):
    return w2s.train(topics, w2s.Subword(2, 2, 3), vector_size=8, workers=1)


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


def test_a_word_that_only_looks_like_another_gets_no_neighbours(wiki):
    with pytest.warns(InputWarning, match="“libary” is not in .* a guess from “library”"):
        table = w2s.neighbours(wiki, ["libary", "river"])
    assert set(table["word"]) == {"river"} and "guessed_from" not in table
    assert w2s.tables.side_by_side(wiki, "libary").iloc[0, 0] == "(unknown word)"


def test_a_guess_that_is_asked_for_is_marked(wiki):
    with warnings.catch_warnings(action="error"):
        table = w2s.neighbours(wiki, ["libary", "river"], 1, guess=True)
    assert table["guessed_from"][0].startswith("“library”") and table["guessed_from"][1] == ""
    assert w2s.tables.side_by_side(wiki, "libary", guess=True).iloc[0, 0].startswith("(read as “library”")


def test_ngrams_spell_an_unseen_word_and_say_so(subwords):
    with pytest.warns(InputWarning, match=r"never seen \(1\) .* n-grams: .'a123'.*guess=False"):
        table = w2s.neighbours(subwords, ["a123", "a1"], 2)
    assert table["neighbour"][:2].tolist() == list(dict(subwords.most_similar("a123", topn=2)))
    assert table["guessed_from"].tolist() == ["its n-grams", "its n-grams", "", ""]
    assert w2s.tables.side_by_side(subwords, "a123").iloc[0, 0].startswith("(spelled) ")
    with pytest.warns(InputWarning, match="left out"):
        assert w2s.neighbours(subwords, "a123", guess=False).empty


@pytest.mark.parametrize(
    "pair", ["mouse mice", "better best", "went going", "city Cities", "selfie selfies", "vlog vlogging", "dog dog's"]
)
def test_forms_of_one_word(pair):
    assert are_forms(*pair.split(), ENGLISH)


@pytest.mark.parametrize("pair", ["car carpet", "new news", "teach teacher", "corn corner", "good bad", "k king"])
def test_words_that_are_not_forms(pair):
    assert not are_forms(*pair.split(), ENGLISH)


def test_leaving_out_forms_moves_the_rest_up(vectors_of):
    vectors = vectors_of(car=[9, 0], cars=[9, 1], Car=[9, 2], carpet=[9, 3], bus=[9, 4], sky=[0, 1])
    table = w2s.neighbours(vectors, "car", 2, forms=False, reruns=[vectors])
    assert table[["rank", "neighbour", "steadiness"]].to_numpy().tolist() == [[1, "carpet", 1], [2, "bus", 1]]


def test_forms_are_those_of_the_vectors_language(vectors_of):
    vectors = vectors_of(kind=[9, 0], kinder=[9, 1], kindern=[9, 2], schule=[9, 3])
    vectors.about = {"pipeline": "blank:de"}
    with pytest.raises(w2s.MissingDataError, match="lemmatiser"):
        w2s.neighbours(vectors, "kind", 1, forms=False)
    vectors.about["pipeline"] = pytest.importorskip("de_core_news_sm").__name__
    assert w2s.neighbours(vectors, "kind", 1, forms=False)["neighbour"].item() == "schule"


def test_steadiness_is_chance_on_noise_and_one_for_a_true_neighbour():
    random, words = np.random.default_rng(0), [f"w{number}" for number in range(101)]
    tables = random.standard_normal((11, 101, 30))
    tables[:, 1] = tables[:, 0] + 0.1 * tables[:, 1]
    first, *others = (keyed(words, table, np.ones(101)) for table in tables)
    found = w2s.neighbours(first, words, 10, reruns=others)
    assert found["steadiness"][0] == 1
    assert found["steadiness"][20:].mean() == pytest.approx(10 / 100, abs=0.015)


def test_words_and_sizes_as_pandas_gives_them(subwords):
    expected = w2s.neighbours(subwords, ["a1", "b1"], 3)
    for words in (iter(["a1", "b1"]), pd.Series(["a1", "b1"], [7, 3]), np.array(["a1", "b1"])):
        pd.testing.assert_frame_equal(w2s.neighbours(subwords, words, np.int64(3)), expected)
    assert len(w2s.tables.side_by_side(subwords, ["a1\ud83d"])) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"words": ["a1", np.nan]}, "Word 2 is nan"),
        ({"words": pd.DataFrame({"a1": ["b1"]})}, "not a DataFrame"),
        ({"words": "a1", "topn": -1}, "topn is a whole number"),
        ({"words": "a1", "reruns": {"name": None}}, "reruns is a list"),
    ],
)
def test_bad_questions_are_named(subwords, arguments, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.neighbours(subwords, **arguments)


def gap_verdicts(monkeypatch, studies, advantage):
    """Two noisy views of words that differ in how well they show their part of speech, so neighbours go together."""
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in product("abcdefg", repeat=3)]
    kinds = random.integers(0, 3, len(words))
    parts = pd.Series(np.array(["noun", "verb", "adjective"])[kinds], words)

    monkeypatch.setattr("w2s_helpers.analysis.profiles._parts_of_speech", lambda corpus: parts)
    corpus = w2s.load_corpus(["ein Wort"], pipeline="blank:de")
    verdicts = []
    for _ in range(studies):
        signal = np.eye(3, 12)[kinds] * random.exponential(2, (len(words), 1))
        tables = [strength * signal + random.standard_normal(signal.shape) for strength in (1 + advantage, 1)]
        models = {number: keyed(words, table, np.ones(len(words))) for number, table in enumerate(tables)}
        verdicts.append(w2s.tables.neighbour_gap(models, corpus, 0, 1)["verdict"].iloc[0])
    return pd.Series(verdicts)


@pytest.mark.simulation
def test_a_gap_in_neighbours_is_rarely_found_where_there_is_none(monkeypatch):
    assert (gap_verdicts(monkeypatch, 100, advantage=0) != "tied").mean() <= 0.09
    assert (gap_verdicts(monkeypatch, 10, advantage=0.7) == "better").all()


def test_a_profile_has_what_the_language_allows(monkeypatch, subwords):
    with pytest.warns(InputWarning, match="no dependency parser"):
        table = w2s.tables.neighbour_profile(subwords, w2s.load_corpus(["ein Wort"], pipeline="blank:de"))
    assert table.empty and table.columns.tolist() == ["same part of speech"]
    assert (gap_verdicts(monkeypatch, 1, advantage=0.7) == "better").all()
