"""Each relation gets its own pairs from a user's table."""

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.training.retrofit import own_lexicon

THESAURUS = pd.DataFrame(
    {"Antonyms": ["cold", None], "Word": ["hot", "fast"], "Part": ["adj", "adj"], "Synonyms": ["warm", "quick; rapid"]}
)
SYNONYMS = [("hot", "warm"), ("fast", "quick"), ("fast", "rapid")]


def pairs(table):
    return list(zip(table["word"], table["other"], strict=True))[::2]


@pytest.mark.parametrize("form", ["DataFrame", "indexed", "long", "csv", "xlsx", "sheets"])
def test_one_table_serves_both_relations(tmp_path, form):
    long = pd.DataFrame([*((*pair, "synonym") for pair in SYNONYMS), ("hot", "cold", "antonym")])
    THESAURUS.to_csv(tmp_path / "csv", sep=";")
    THESAURUS.to_excel(tmp_path / "a.xlsx", startrow=2)
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        for name, rows in long.groupby(2):
            rows[[0, 1]].to_excel(book, sheet_name=name, header=False, index=False)
    forms = {"DataFrame": THESAURUS, "indexed": THESAURUS.set_index("Word"), "long": long, "csv": tmp_path / "csv"}
    table = (forms | {"xlsx": tmp_path / "a.xlsx", "sheets": tmp_path / "b.xlsx"})[form]
    lexicon = own_lexicon(None, table, table)
    assert (pairs(lexicon.synonyms), pairs(lexicon.antonyms)) == (SYNONYMS, [("hot", "cold")])


@pytest.mark.parametrize(
    "table",
    [
        {"hot": "warm", "fast": "quick, rapid", "slow": np.nan},
        pd.Series({"hot": np.array(["warm"]), "fast": ("quick", "rapid")}),
        (pair for pair in SYNONYMS),
        np.array(SYNONYMS),
        pd.DataFrame({"de": ["hot", "fast"], "en": [["warm"], ["quick", "rapid"]]}),
    ],
)
def test_words_may_be_listed_in_any_way(table):
    assert pairs(own_lexicon(None, table, None).synonyms) == SYNONYMS


def test_lines_with_numbers_are_skipped_and_counted(tmp_path):
    (tmp_path / "a.txt").write_text("2 two deuce\nhot warm\nten 10\nfast quick rapid\nhalf 0.5\n")
    with pytest.warns(UserWarning, match=r"hold a number \(3\)"):
        assert pairs(own_lexicon(None, tmp_path / "a.txt", None).synonyms) == SYNONYMS


@pytest.mark.parametrize(
    ("synonyms", "antonyms", "message"),
    [
        (THESAURUS[["Word", "Antonyms"]], None, "be headed synonyms"),
        (None, THESAURUS[["Word", "Synonyms"]], "be headed antonyms"),
        (pd.DataFrame({"a": ["hot"], "b": ["warm"], "c": ["cold"]}), None, "give just two columns"),
        ([("hot", "warm", "cold")], [("hot", "warm", "cold")], "also the antonyms"),
        ([("hot", "warm", 0.9)], None, "without numbers"),
        (["hot", "warm"], None, "expected a word and what goes with it"),
    ],
)
def test_what_is_unclear_is_refused(synonyms, antonyms, message):
    with pytest.raises(w2s.InputError, match=message):
        own_lexicon(None, synonyms, antonyms)


@pytest.mark.parametrize(
    "text",
    [
        "null\tzero\nEis\tice cream\nHund\tdog\nHund\thound\n",
        '"null","zero"\r\n"Eis","ice cream"\r\n\r\n"Hund","dog, hound"\r\n',
        "null;zero\nEis;ice cream\nHund;dog;hound\n",
        "Translation,Word,Remarks\nzero,null,\nice cream,Eis,sweet\ndog,Hund,\nhound,Hund,old\n",
    ],
)
def test_translations_keep_phrases_whole_and_null_as_a_word(text, tmp_path):
    (tmp_path / "a.txt").write_text(text, "utf-8-sig")
    expected = [("null", "zero"), ("Eis", "ice cream"), ("Hund", "dog"), ("Hund", "hound")]
    assert w2s.load_dictionary(tmp_path / "a.txt") == expected


def test_a_translation_that_is_left_out_is_told(tmp_path):
    (tmp_path / "a.txt").write_text("hund dog\n1990 1990\nkatze cat\n")
    with pytest.warns(UserWarning, match=r"translations that hold a number \(1\)"):
        assert w2s.load_dictionary(tmp_path / "a.txt") == [("hund", "dog"), ("katze", "cat")]


def test_words_without_vectors_are_counted(vectors_of):
    vectors = vectors_of(car=[1, 0], bus=[0, 1])
    with pytest.warns(UserWarning, match="2 of the dictionary's 4 words.*lorry.*tram"):
        moved = w2s.retrofit(vectors, synonyms={"car": "bus, lorry", "tram": "bus"})
    assert moved.similarity("car", "bus") > 0.3


def test_a_dictionary_may_have_a_title_empty_columns_and_decomposed_accents(tmp_path):
    (tmp_path / "a.csv").write_text("My words\n\n,cafe\u0301,,coffee\n,first,,second\n", "utf-16")
    assert w2s.load_dictionary(tmp_path / "a.csv", encoding="utf-16") == [("café", "coffee"), ("first", "second")]
