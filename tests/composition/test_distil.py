import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.training import distil as asking
from w2s_helpers.training.distil import _ridge, company, flattening, taught_rows
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.lookup import cosines, unit
from w2s_helpers.vectors.provenance import record
from w2s_helpers.vectors.unseen_words import LEAST_COSINE, MOST_ALIKE, LookalikeVectors, resemblances


def sentences(words, count, seed):
    """Each word is half as common as the one five places before it."""
    odds = 0.87 ** np.arange(len(words))
    return [" ".join(row) for row in np.random.default_rng(seed).choice(words, (count, 5), p=odds / odds.sum())]


def test_distilled_sums_point_where_the_teachers_sentences_do(tiny):
    model = tiny(slope=1)
    words = model.languages["en"]
    student = keyed(words, np.random.default_rng(1).normal(size=(15, 8)), np.arange(30, 15, -1))
    taught = w2s.distil(student, model, sentences(words, 400, 0), sentences=np.int64(300))
    unseen = sentences(words, 100, 1)
    wanted = model.transform(unseen)
    assert cosines(w2s.Composer(taught, "sum").transform(unseen), wanted - wanted.mean(axis=0)).mean() > 0.7
    assert (taught.about["track"], taught.index_to_key) == ("with a teacher", words)
    assert (taught.about["teacher_file"], taught.about["teacher_revision"]) == ("tiny/table", "slope 1")


def test_two_corpora_with_one_teacher_share_a_space(tiny):
    model = tiny()
    english, german = model.languages.values()
    corpus = w2s.load_corpus([text.title() for text in sentences(german[::-1], 300, 0)], pipeline="blank:de")
    de = w2s.distil(None, model, corpus)
    en = w2s.distil(None, model, sentences(english, 300, 1))
    assert sorted(de.index_to_key) == sorted(german)
    assert (de.about["pipeline"], de.get_vecattr("klein", "count")) == ("blank:de", corpus.counts()["Klein"])
    assert [en.most_similar([de[word]], topn=1)[0][0] for word in german] == english
    across = cosines(
        *(w2s.Composer(v).transform(sentences(words, 50, 2)) for v, words in [(en, english), (de, german)])
    )
    assert across.min() > 0.95
    assert w2s.Composer(de).similarity(["Wasserhund"], ["Wasser Hund"])[0] > 0.5


def test_an_interrupted_run_asks_only_what_is_left(tiny, monkeypatch, empty_cache):
    model = tiny()
    teacher, texts = model, list(dict.fromkeys(sentences(model.languages["en"], 60, 0)))[:50]
    asked, run = [], tiny._encode

    def interrupted_once(self, part):
        asked.append(len(part))
        if len(asked) == 2:
            raise KeyboardInterrupt
        return run(self, part)

    monkeypatch.setattr(asking, "_TEXTS_AT_ONCE", 20)
    monkeypatch.setattr(tiny, "_encode", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        asking.answers(teacher, texts, "sentences")
    rows = asking.answers(teacher, texts, "sentences")
    assert asked == [20, 20, 20, 10]
    np.testing.assert_allclose(rows, unit(np.array([model.rows(text).sum(axis=0) for text in texts])), atol=1e-3)


def test_an_english_teacher_of_another_language_says_so(tiny):
    teacher = tiny()
    teacher.language = "en"
    with pytest.warns(InputWarning, match="only English"):
        w2s.distil(None, teacher, w2s.load_corpus(["Der Hund sieht Brot."], pipeline="blank:de"))


def test_bad_input_is_named_before_the_teacher_reads(tiny):
    teacher, text = tiny(), ["The dog sees bread."]
    with pytest.raises(w2s.MissingDataError, match="nobody/nothing cannot be had"):
        w2s.distil(None, "nobody/nothing", text)
    with pytest.raises(w2s.InputError, match="word vectors first"):
        w2s.distil(text, teacher)
    with pytest.raises(w2s.InputError, match="whole number"):
        w2s.distil(None, teacher, text, sentences=0.5)
    with pytest.raises(w2s.InputError, match="no sentences"):
        w2s.distil(keyed(["dog"], np.ones((1, 2)), np.ones(1)), teacher, ["dog"])


def test_the_student_finds_the_rows_and_weights_of_a_teacher_that_is_a_sum():
    random = np.random.default_rng(0)
    truth = unit(random.normal(size=(60, 12))) * random.uniform(0.3, 2, (60, 1))
    bags = sparse.csr_array(random.multinomial(4, np.full(60, 1 / 60), 2200).astype(np.float32))
    targets = unit(bags @ truth).astype(np.float32)
    start = unit(unit(truth) + random.normal(0, 0.3, truth.shape)).astype(np.float32)
    rows = taught_rows(bags[:2000], targets[:2000], start, np.ones(60, np.float32))
    assert cosines(bags[2000:] @ start, targets[2000:]).mean() < 0.75
    assert cosines(bags[2000:] @ rows, targets[2000:]).mean() > 0.95


def test_rare_words_get_their_turn_in_excerpts():
    common = sentences(list("abcdefgh"), 2000, 0)
    corpus = w2s.load_corpus([*common, "one two three four zebra five six seven eight"])
    counts = corpus.counts().filter([*"abcdefgh", "zebra"])
    assert "three four zebra five six" in asking.excerpts(corpus, counts, 300)


def test_short_rare_words_are_taught_before_long_ones():
    corpus = w2s.load_corpus(["Haus Haus haus Haus Haustürschlüssel Haustürschlüssel rennt 12"], pipeline="blank:de")
    assert asking.words_to_teach(corpus, 1, 1).to_numpy().tolist() == [["Haus", 4], ["rennt", 1]]


def test_outside_english_a_long_compound_is_read_from_the_words_within_it():
    vectors = keyed(["arbeit", "markt", "politik"], np.eye(3), np.ones(3), LookalikeVectors)
    assert not vectors.lookalikes("Arbeitsmarktpolitik")
    record(vectors, pipeline="blank:de")
    assert set(vectors.lookalikes("Arbeitsmarktpolitik")) == {"arbeit", "markt", "politik"}
    assert not vectors.lookalikes("Wochenendbesucher")


@pytest.mark.parametrize(
    ("pipeline", "known", "unseen"),
    [
        ("blank:fi", ["kirjastossa", "kaupungissa", "koirat"], "kirjastoissamme"),
        ("blank:ru", ["библиотека", "городами", "собака"], "Библиотеками"),
        ("blank:hi", ["किताब", "लड़का", "पानी"], "किताबों"),
        ("blank:tr", ["ırmak", "irmik", "kitap"], "IRMAKLARIMIZDA"),
    ],
)
def test_an_unseen_form_is_read_as_another_of_the_same_word(pipeline, known, unseen):
    vectors = keyed(known, np.eye(3), np.ones(3), LookalikeVectors)
    record(vectors, pipeline=pipeline)
    assert vectors.spell(unseen).argmax() == 0


def test_resemblances_are_the_highest_cosines_in_tf_idf():
    random = np.random.default_rng(0)
    known, unseen = (["".join(row) for row in random.choice(list("abc"), (count, 7))] for count in (60, 20))
    known = sorted(set(known))
    reference = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    reference.set_params(vocabulary=sorted(TfidfVectorizer(**reference.get_params()).fit(known + unseen).vocabulary_))
    wanted = (reference.fit(known).transform(unseen) @ reference.transform(known).T).toarray()
    wanted[wanted < LEAST_COSINE] = 0
    found = resemblances(keyed(known, np.ones((len(known), 1)), np.ones(len(known))), unseen).toarray()
    assert (found > 0).sum(axis=1).max() == MOST_ALIKE
    np.testing.assert_allclose(np.sort(found)[:, -MOST_ALIKE:], np.sort(wanted)[:, -MOST_ALIKE:], atol=1e-5)
    np.testing.assert_allclose(found[found > 0], wanted[found > 0], atol=1e-5)


def test_a_words_company_is_its_sentences_without_itself():
    corpus = w2s.load_corpus(["Red wine.", "Red red house unknown."])
    rows = np.diag([3, 4, 4, 1]).astype(np.float32)
    around = company(rows, pd.Index(["red", "wine", "house", "absent"]), corpus)
    np.testing.assert_allclose(around, [[0, 0.4, 0.4, 0], [0.6, 0, 0, 0], [0.6, 0, 0, 0], [0, 0, 0, 0]], atol=1e-6)


def test_flattening_by_a_half_whitens_and_turns_nothing():
    random = np.random.default_rng(0)
    rows = random.normal(size=(500, 3)) @ [[2, 1, 0], [0, 1, 0], [0, 1, 2]]
    flat = flattening(rows, 0.5)
    np.testing.assert_allclose(flat, flat.T, atol=1e-9)
    np.testing.assert_allclose((rows @ flat).T @ (rows @ flat), np.eye(3) * (rows**2).sum() / 3, atol=1e-6)


def test_the_ridge_regression_is_scikit_learns():
    random = np.random.default_rng(0)
    table, targets = random.random((50, 4), np.float32), random.random((50, 3), np.float32)
    wanted = Ridge(1.5, fit_intercept=False).fit(table, targets).coef_.T
    np.testing.assert_allclose(_ridge(sparse.csr_array(table), targets, 1.5), wanted, atol=1e-4)
