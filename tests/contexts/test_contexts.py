from collections import Counter

import numpy as np
import pytest
from gensim.models.fasttext import compute_ngrams

import w2s_helpers as w2s
from w2s_helpers.contexts.pairs import Pairs, Vocabulary

TABLE_4_1 = [
    ("Australian", "scientist/amod-1"),
    ("scientist", "Australian/amod"),
    ("scientist", "discovers/nsubj-1"),
    ("discovers", "scientist/nsubj"),
    ("discovers", "star/dobj"),
    ("discovers", "telescope/prep_with"),
    ("star", "discovers/dobj-1"),
    ("telescope", "discovers/prep_with-1"),
]
CONLLU = """# text = Kim's dog sleeps on mats.
1-2 Kim's _ _ _ _ _ _ _ _
1 Kim _ PROPN _ _ 3 nmod:poss _ _
2 's _ PART _ _ 1 case _ _
3 dog _ NOUN _ _ 4 nsubj _ _
4 sleeps _ VERB _ _ 0 root _ _
4.1 lies _ VERB _ _ _ _ _ _
5 On _ ADP _ _ 6 case _ _
6 mats _ NOUN _ _ 4 obl:loc _ _
7 . _ PUNCT _ _ 4 punct _ _
""".replace(" ", "\t")


def listed(text, context):
    return list(w2s.pairs(text, context).itertuples(index=False, name=None))


def test_table_4_1():
    assert listed("Australian scientist discovers star with telescope", w2s.Dependency()) == TABLE_4_1


def test_a_passive_agent_is_collapsed_too():
    assert ("discovered", "scientists/prep_by") in listed("The star was discovered by scientists.", w2s.Dependency())


def test_conllu_brings_its_own_parse_with_prepositions_collapsed(tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU + "\n" + CONLLU)
    corpus = w2s.load_corpus(tmp_path / "a.conllu")
    forwards = [pair for pair in listed(corpus, w2s.Dependency()) if not pair[1].endswith("-1")]
    expected = [("Kim", "'s/case"), ("dog", "Kim/nmod:poss"), ("sleeps", "dog/nsubj"), ("sleeps", "mats/prep_on")]
    assert forwards == expected * 2
    with pytest.raises(w2s.MissingDataError, match="spaCy's English trees"):
        w2s.pairs(corpus, w2s.Roles())


def test_windows_skip_punctuation_and_stop_at_the_sentence():
    pairs = listed("I know, my dog likes chasing cats. Cats run.", w2s.Window(2))
    assert [context for word, context in pairs if word == "my"] == ["I", "know", "dog", "likes"]
    assert [context for word, context in pairs if word == "Cats"] == ["run"]


@pytest.mark.parametrize("window", [1, 3, 12])
def test_numbered_pairs_equal_a_plain_loop(window):
    random = np.random.default_rng(window)
    texts = [[f"w{n}" for n in random.zipf(1.5, random.integers(1, 9))] for _ in range(300)]
    corpus, counts = w2s.load_corpus(texts), Counter(word for text in texts for word in text)
    expected = Counter(
        (word, other)
        for text in texts
        for i, word in enumerate(text)
        for j, other in enumerate(text)
        if 0 < abs(i - j) <= window and min(counts[word], counts[other]) >= 12
    )
    pairs = Pairs(vocabulary := Vocabulary(corpus, 12, corpus.spellings(False)), w2s.Window(window))
    names = pairs.context_names()
    found = Counter((vocabulary.words[w], names[c]) for w, c in zip(*pairs.of(corpus.shards[0]), strict=True))
    assert found == expected


def test_pairs_are_the_same_whether_or_not_they_stay_in_memory(brown, monkeypatch):
    vocabulary = Vocabulary(brown, 5, brown.spellings(True))
    kept = Pairs(vocabulary, w2s.Window(1))
    monkeypatch.setattr("w2s_helpers.contexts.pairs._MOST_PAIRS_KEPT", 0)
    streamed = Pairs(vocabulary, w2s.Window(1))
    assert kept._kept and not streamed._kept
    assert all(np.array_equal(kept.of(shard), streamed.of(shard)) for shard in brown.shards)


@pytest.mark.parametrize("word", ["a", "funny", "naïveté"])
def test_ngrams_are_gensims(word):
    assert w2s.Subword().ngrams(word) == compute_ngrams(word, 3, 6)


@pytest.mark.parametrize("window", [0, -1, 2.5, "2", 101])
def test_a_bad_window_is_refused(window):
    with pytest.raises(w2s.InputError, match="whole number"):
        w2s.Window(window)


def parallel(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return w2s.load_parallel(*(folder / name for name in files), language="fr")


def test_pharaoh_alignments(tmp_path):
    corpus = parallel(tmp_path, en="black cat .\n\nyes\n\n", fr="chat noir .\nnon\noui", links="0-1 1-0 2-2\n\n0-0")
    assert listed(corpus, w2s.Translation()) == [("black", "noir/fr"), ("cat", "chat/fr"), ("yes", "oui/fr")]


def test_the_ibm_model_aligns_when_there_are_none(tmp_path):
    corpus = parallel(
        tmp_path, en="black cat\nblack dog\nwhite cat\nwhite dog", fr="chat noir\nchien noir\nchat blanc\nchien blanc"
    )
    assert set(listed(corpus, w2s.Translation())) == {
        ("black", "noir/fr"),
        ("white", "blanc/fr"),
        ("cat", "chat/fr"),
        ("dog", "chien/fr"),
    }


def test_parallel_files_that_do_not_line_up_are_refused(tmp_path):
    with pytest.raises(w2s.InputError, match="fr has no line 2"):
        parallel(tmp_path, en="a\nb", fr="a")
    with pytest.raises(w2s.InputError, match="line 1: '1-1' is not a link"):
        parallel(tmp_path, en="a", fr="a", links="1-1")
    with pytest.raises(w2s.InputError, match="no translations"):
        w2s.pairs("Just English.", w2s.Translation())


@pytest.mark.slow
def test_comtrans_gives_both_languages_the_right_way_round():
    pairs = w2s.pairs(w2s.load_corpus("comtrans", 50_000), w2s.Translation())
    assert set(pairs.query("word == 'and'")["context"].value_counts().index[:2]) == {"et/fr", "und/de"}


def test_a_german_preposition_becomes_the_relation():
    pipeline = pytest.importorskip("de_core_news_sm").__name__
    contexts = set(w2s.pairs("Sie wartet auf den Bus.", w2s.Dependency(), pipeline=pipeline)["context"])
    assert {"Sie/sb", "Bus/prep_auf"} <= contexts


def test_a_french_passive_has_dependencies_and_no_roles(tmp_path):
    rows = [("Chat", "NOUN", 3, "nsubj:pass"), ("est", "AUX", 3, "aux:pass"), ("vu", "VERB", 0, "root")]
    rows += [("par", "ADP", 5, "case"), ("Marie", "PROPN", 3, "obl:agent")]
    lines = [
        f"{at}\t{word}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n" for at, (word, tag, head, label) in enumerate(rows, 1)
    ]
    (tmp_path / "a.conllu").write_text("".join(lines))
    corpus = w2s.load_corpus(tmp_path / "a.conllu", pipeline="blank:fr")
    assert {"Marie/prep_par", "Chat/nsubj:pass"} <= set(w2s.pairs(corpus, w2s.Dependency())["context"])
    with pytest.raises(w2s.MissingDataError, match="English trees"):
        w2s.pairs(corpus, w2s.Roles())
