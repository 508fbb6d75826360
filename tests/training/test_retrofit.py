import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.evaluation.benchmark import RatedPairs
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.training import retrofit
from w2s_helpers.vectors.lookup import subset, unit


@pytest.fixture
def toy(vectors_of):
    return vectors_of(hot=[2, 0, 0], cold=[1, 1, 0], warm=[0, 0, 3], tea=[0, 5, 0])


@pytest.fixture(scope="module")
def common(wiki):
    return subset(wiki, slice(12_000))


@pytest.fixture(scope="module")
def informed(common):
    return w2s.retrofit(common)


def test_a_synonym_pulls_by_hand_and_lengths_stay(toy):
    result = w2s.retrofit(toy, synonyms=[("hot", "warm")])
    np.testing.assert_allclose(result["hot"], 2 * unit(np.array([[1, 0, retrofit.PULLS["synonyms"]]]))[0], rtol=1e-5)
    assert (result["tea"].tolist(), toy["hot"].tolist()) == ([0, 5, 0], [2, 0, 0])


def test_antonyms_push_and_definitions_pull(toy):
    result = w2s.retrofit(toy, antonyms={"hot": ["cold"]}, definitions={"tea": "Something warm."})
    assert result.similarity("hot", "cold") < toy.similarity("hot", "cold") - 0.1
    assert result.similarity("tea", "warm") > 0.3


@pytest.mark.parametrize("text", ["hot\twarm\n", "My list\n\nWord;Synonym\nHot;Warm\n", "hot warm\n", "hot,warm,\n"])
def test_a_file_of_pairs_in_any_form(tmp_path, toy, text):
    (tmp_path / "a.csv").write_text(text)
    expected = w2s.retrofit(toy, synonyms=[("hot", "warm")]).vectors
    np.testing.assert_array_equal(w2s.retrofit(toy, synonyms=tmp_path / "a.csv").vectors, expected)


def test_a_withheld_pair_is_linked_in_no_way(toy):
    task = RatedPairs("x", pd.DataFrame({"first": ["warm"], "second": ["hot"], "gold": [1.0]}))
    own = {"synonyms": [("hot", "warm"), ("cold", "tea")], "definitions": {"hot": "very warm"}}
    assert w2s.retrofit(toy, **own, withhold=task).similarity("hot", "warm") == 0


@pytest.mark.slow
def test_wordnet_helps_in_a_track_of_its_own(common, informed):
    scores = w2s.compare({"plain": common, "informed": informed}, "simlex999").set_index("model")
    assert scores.loc["informed", "score"] > scores.loc["plain", "score"] + 0.1
    assert scores[["track", "verdict"]].to_numpy().tolist()[:2] == [
        ["text alone", "best"],
        ["with a dictionary", "best"],
    ]
    assert informed.similarity("walked", "walk") > 0.8


@pytest.mark.slow
def test_nothing_made_from_wordnet_is_scored_on_it(common, informed):
    with pytest.raises(w2s.InputError, match="WordNet"):
        w2s.evaluate(w2s.Composer(w2s.join_vectors(informed, common)), "wordnet-phrases")
    with pytest.warns(InputWarning, match="left out"):
        assert "informed" not in set(w2s.compare({"plain": common, "informed": informed}, "wordnet-synonyms")["model"])


def test_a_dictionarys_headings_say_which_columns_to_read(tmp_path, toy):
    (tmp_path / "a.csv").write_text("No.;Definition;Word;Remarks\n1;something warm;tea;cold\n")
    expected = w2s.retrofit(toy, definitions={"tea": "something warm"}).vectors
    np.testing.assert_array_equal(w2s.retrofit(toy, definitions=tmp_path / "a.csv").vectors, expected)
