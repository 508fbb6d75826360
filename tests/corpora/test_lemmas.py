"""Lemmas, tags and long lines in languages other than English."""

import pytest
import spacy

import w2s_helpers as w2s
from w2s_helpers.corpora import pipelines
from w2s_helpers.corpora.parsing import lemmas_of

GERMAN = ["Die Kinder gingen gestern in die alten Häuser.", "Der Hund hat zwei Knochen gefunden."]
SPANISH = [
    [("Tres", "tres", "NUM", 2), ("gatos", "gato", "NOUN", 3), ("fueron", "ir", "VERB", 0)],
    [("Tres", "tres", "NUM", 2), ("fueron", "ser", "AUX", 0), ("negros", "_", "ADJ", 2)],
    [("Tres", "tres", "NUM", 2), ("gatos", "gato", "NOUN", 3), ("fueron", "ir", "VERB", 0)],
]


def analysis(corpus):
    found = []
    w2s.pairs(corpus, w2s.parsed(lambda doc: found.extend((t.lemma_, t.pos_) for t in doc) or [("a", "b")]))
    return found


def treebank(path, sentences):
    rows = (
        "".join(
            f"{n}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\tdep\t_\t_\n"
            for n, (form, lemma, tag, head) in enumerate(words, 1)
        )
        for words in sentences
    )
    path.write_text("\n".join(rows), "utf-8")
    return path


def test_german_lemmas_and_tags_are_spacys():
    corpus = w2s.load_corpus(GERMAN, pipeline="de_core_news_sm")
    docs = spacy.load("de_core_news_sm").pipe(GERMAN)
    assert analysis(corpus) == [(token.lemma_, token.pos_) for doc in docs for token in doc]
    assert lemmas_of(corpus).items() >= {"kinder": "kind", "gefunden": "finden"}.items()


def test_a_treebank_brings_its_own_lemmas(tmp_path):
    path = treebank(tmp_path / "a.conllu", SPANISH)
    corpus = w2s.load_corpus(path)
    assert lemmas_of(corpus) == {"gatos": "gato", "fueron": "ir"}
    assert analysis(corpus)[:6] == [
        *[("tres", "NUM"), ("gato", "NOUN"), ("ir", "VERB")],
        *[("tres", "NUM"), ("ser", "AUX"), ("negros", "ADJ")],
    ]
    assert lemmas_of(w2s.load_corpus(path, phrases=["tres gatos"])) == {"fueron": "ir"}
    vectors = w2s.train(corpus, w2s.Window(1), lemmas=True, min_count=1, sample=0, vector_size=2, recipe="thesis")
    assert "ir" in vectors
    assert "tre" not in map(str.lower, vectors.index_to_key)


def test_treebanks_that_differ_only_in_lemmas_share_a_key_but_not_the_lemmas(tmp_path):
    first, second = (
        w2s.load_corpus(treebank(tmp_path / f"{lemma}.conllu", [[("fue", lemma, "VERB", 0)]]))
        for lemma in ("ir", "ser")
    )
    assert first.shards[0].key == second.shards[0].key
    assert (lemmas_of(first), lemmas_of(second)) == ({"fue": "ir"}, {"fue": "ser"})


def test_sudachi_gets_a_long_line_in_whole_sentences():
    class Sudachi:
        def tokenize(self, text):
            assert len(text.encode()) <= 49_149
            return [text]

    line = "猫が走った。" * 5000
    parts = pipelines._InParts(Sudachi()).tokenize(line)
    assert "".join(parts) == line and all(part.endswith("。") for part in parts)


def test_a_long_line_without_spaces_is_cut_between_sentences():
    with pytest.warns(UserWarning, match="without spaces"):
        words = w2s.load_corpus(["猫が走った。" * 400]).counts().index
    assert all(word.startswith("猫") for word in words)


def test_japanese():
    pytest.importorskip("sudachipy")
    corpus = w2s.load_corpus(["昨日は図書館に行きました。" * 2000], pipeline="blank:ja")
    assert set(corpus.counts()) == {2000}
    assert lemmas_of(corpus)["行き"] == "行く"


def test_only_a_spacy_pipeline_is_imported():
    with pytest.raises(w2s.InputError, match="no spaCy pipeline"):
        w2s.load_corpus(["Hello"], pipeline="pytest")
