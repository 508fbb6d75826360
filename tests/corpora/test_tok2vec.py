import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from w2s_helpers.corpora import pipelines
from w2s_helpers.corpora.parsing import _lemmatise, _places, parse_sentences, words_and_spaces
from w2s_helpers.corpora.pipelines import QuickTok2Vec, speed_up
from w2s_helpers.corpora.tokens import likely_spaces


@pytest.fixture(scope="module")
def untouched():
    return spacy.load(pipelines.ENGLISH, exclude=["ner"])


@pytest.mark.parametrize("texts", [["Hi"], ["", "Dogs bark, dogs bite.", "", "Ça va? 😀", ""], [""], ["a " * 300, "b"]])
def test_the_encoder_gives_spacys_own_numbers(untouched, texts):
    ours = pipelines.parser(pipelines.ENGLISH).get_pipe("tok2vec").predict
    assert isinstance(ours, QuickTok2Vec)
    docs = list(map(untouched.make_doc, texts))
    for found, expected in zip(ours(docs), untouched.get_pipe("tok2vec").predict(docs), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_parses_are_spacys_own(untouched, brown):
    sentences = list(words_and_spaces(brown.shards[0]))[:200]
    docs = (Doc(untouched.vocab, *each, sent_starts=[True] + [False] * (len(each[0]) - 1)) for each in sentences)
    for ours, doc in zip(parse_sentences(sentences, pipelines.ENGLISH), untouched.pipe(docs), strict=True):
        assert (ours.heads, ours.labels) == ([token.head.i for token in doc], [token.dep_ for token in doc])


def test_lemmas_are_spacys_own(untouched, brown):
    places = _places(brown.sample(3000))[1][:100]
    doc = untouched(Doc(untouched.vocab, words := places.ravel().tolist(), likely_spaces(words)))
    expected = [token.lemma_ for token in doc][3::7]
    assert _lemmatise(places, pipelines.ENGLISH) == expected != places[:, 3].tolist()


def test_another_network_is_left_alone():
    nlp = spacy.blank("en")
    speed_up(nlp)
    component = nlp.add_pipe("tok2vec")
    speed_up(nlp)
    assert not isinstance(component.predict, QuickTok2Vec)
