"""Text is split, and its roles are found, as the vectors' language and corpus require."""

import warnings

import numpy as np
import pytest
import spacy

import w2s_helpers as w2s
from w2s_helpers.composition.structured import DOER, UNDERGOER, participants
from w2s_helpers.composition.two_words import observed_phrases
from w2s_helpers.corpora.shard import Sentence
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.provenance import record

GERMAN = "de_core_news_sm"
needs_german = pytest.mark.skipif(not spacy.util.is_package(GERMAN), reason=f"{GERMAN} is not installed")


def random_vectors(words, **facts):
    words = list(dict.fromkeys(words))
    vectors = keyed(words, np.random.default_rng(0).standard_normal((len(words), 50)), np.full(len(words), 10))
    record(vectors, **facts)
    return vectors


def test_text_is_split_by_the_vectors_pipeline_unless_another_is_named(tmp_path):
    vectors = random_vectors(["l'", "homme", "boit", "eau"], pipeline="blank:fr")
    w2s.Composer(vectors).save(tmp_path)
    for composer in (w2s.Composer(vectors), w2s.load_composer(tmp_path)):
        assert composer.coverage(["l'homme boit l'eau"])["known"].item() == 1
    assert w2s.Composer(vectors, pipeline="blank:en").coverage(["l'homme boit l'eau"])["known"].item() == 1 / 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a Hot dog", ["a", "hot_dog"]),
        ("hot-dog", ["hot_dog"]),
        (["hot", "dog"], ["hot_dog"]),
        ("hot dog stand", ["hot_dog_stand"]),
        ("a dog stand", ["a", "dog_stand"]),
        ("hot, dog", ["hot", "dog"]),
        ("hot hot dog hot", ["hot", "hot_dog", "hot"]),
    ],
)
def test_known_phrases_are_used_whole(text, words):
    vectors = random_vectors("a hot dog stand hot_dog dog_stand hot_dog_stand".split())
    before, composed, after = w2s.Composer(vectors, "sum").transform(["hot", text, "dog"])
    np.testing.assert_allclose(composed, vectors[words].sum(axis=0), atol=1e-6)
    np.testing.assert_allclose([before, after], vectors[["hot", "dog"]])


@pytest.mark.slow
def test_the_phrases_of_a_corpus_are_found_again():
    corpus = w2s.load_corpus(["the Prime Minister spoke of well-being"] * 20, phrases=["prime minister", "well-being"])
    vectors = w2s.train(corpus, w2s.Window(1), vector_size=4)
    assert w2s.Composer(vectors).coverage(["Prime Minister of well-being"]).to_numpy().tolist() == [[3, 1, ""]]


def test_a_phrase_has_a_role():
    composer = w2s.Composer(random_vectors("the police_officer followed thief by was".split()), "structured").fit([])
    said = "The police officer followed the thief."
    others = ["The thief was followed by the police officer.", "The thief followed the police officer."]
    roles = composer.transform([said, *others])[:, 50:1074]
    assert roles[0] @ roles[1] == pytest.approx(0.26, abs=0.01)
    assert roles[0] @ roles[2] < 0.1


@pytest.mark.parametrize(
    "texts",
    [
        ["Der Zug nach Hamburg ist heute nicht pünktlich."],
        ["Nous avons perdu les clés dans une rue sombre."],
        ["Los niños no quieren comer porque están muy cansados."],
        ["Поезд сегодня опаздывает."],
        ["今天的火车晚点了。"],
    ],
)
def test_another_language_gets_a_message(wiki, texts):
    with pytest.warns(InputWarning, match="another language"):
        w2s.search(wiki, "the train is late", [*texts, *texts, "the end"])
    with pytest.warns(InputWarning, match="another language"):
        w2s.Composer(wiki).similarity(["The train to the city is late again, and it will be all week."], texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["Ludwig Mies van der Rohe designed it."],
        ["ibuprofen", "amoxicillin 500mg", "metformin hydrochloride"] * 100,
        ["omg lol wtf brb"],
        ["Order AB123456", "😀😀😀"],
        [],
    ],
)
def test_names_and_jargon_get_none(wiki, texts):
    with warnings.catch_warnings(action="error", category=InputWarning):
        w2s.Composer(wiki).transform(texts)


def test_a_few_foreign_texts_among_many_are_all_counted(wiki):
    texts = ["The train to the city is late again."] * 49 + ["Los niños no quieren comer porque están muy cansados."]
    with pytest.warns(InputWarning, match="40 of 2,000 texts"):
        w2s.Composer(wiki).transform(texts * 40)


def test_vectors_of_the_texts_own_language_get_none_but_an_english_parser_does():
    text = "Der Zug ist nicht hier und wir sind auch nicht dort"
    vectors = random_vectors([*text.lower().split(), *(f"wort{number}" for number in range(600))])
    with warnings.catch_warnings(action="error", category=InputWarning):
        w2s.Composer(vectors).transform([text])
    with pytest.warns(InputWarning, match="English parser"):
        w2s.Composer(vectors, "structured").fit_transform([text])


def test_a_passive_under_universal_dependencies():
    tokens = "Le chat est poursuivi par le chien".split()
    labels = ["det", "nsubj:pass", "aux:pass", "ROOT", "case", "det", "obl:agent"]
    sentence = Sentence(tokens, [1, 3, 3, 3, 6, 6, 3], labels, ["X"] * 7)
    assert list(participants(sentence)) == [(3, 1, UNDERGOER), (3, 6, DOER)]


@needs_german
@pytest.mark.slow
def test_german_roles_follow_case_and_voice_and_not_order():
    said = "Der Lehrer hat den Schüler gelobt."
    same = [
        "Der Schüler wurde von dem Lehrer gelobt.",
        "Der Schüler ist vom Lehrer gelobt worden.",
        "Den Schüler hat der Lehrer gelobt.",
        "Der Lehrer wird den Schüler gelobt haben.",
    ]
    vectors = random_vectors(" ".join([said, *same]).lower().replace(".", "").split(), pipeline=GERMAN)
    rows = w2s.Composer(vectors, "structured").fit([]).transform([said, *same, "Der Schüler hat den Lehrer gelobt."])
    *kept, swapped = rows[1:, 50:1074] @ rows[0, 50:1074] / 0.26
    assert min(kept) > 0.99 and swapped < 0.4


@needs_german
@pytest.mark.slow
def test_german_phrases_are_learned():
    texts = ["Der alte Mann liest ein Buch.", "Das kleine Kind trinkt die Milch."] * 6
    vectors = random_vectors(" ".join(texts).lower().replace(".", "").split())
    rows, _ = observed_phrases(vectors, w2s.load_corpus(texts, pipeline=GERMAN))
    assert sorted(map(" ".join, np.array(vectors.index_to_key)[rows])) == [
        "alte mann",
        "kleine kind",
        "liest buch",
        "trinkt milch",
    ]


@pytest.mark.parametrize("method", ["structured", "full-additive"])
def test_a_pipeline_that_can_find_no_roles_says_so_before_the_work(method, tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("parser").add_label("satzglied")
    nlp.initialize()
    nlp.to_disk(tmp_path)
    for pipeline, cause in [("blank:de", "no dependency parser"), (str(tmp_path), "labels subjects and objects")]:
        with pytest.raises(w2s.MissingDataError, match=cause):
            w2s.Composer(random_vectors(["hund"], pipeline=pipeline), method).fit(["Der Hund bellt."])
