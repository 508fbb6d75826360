import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers import detectors, explore
from w2s_helpers.composition.base import SentenceEncoder


@pytest.fixture
def shown(monkeypatch):
    pages = []
    monkeypatch.setattr(explore, "display", lambda page: pages.append(page.data))
    return pages


@pytest.fixture(scope="module")
def wiki():
    return w2s.load_vectors("wiki")


def test_a_name_does_not_get_the_neighbours_of_its_lookalike(wiki, shown):
    explore.words({"wiki": wiki}, "covid")
    explore.analogy({"wiki": wiki}, "man", "woman", "covid")
    assert all("“covid” is not in the vocabulary" in page for page in shown)
    assert "<table" not in shown[0] and "<td>?</td>" in shown[1]


def test_a_word_spelled_from_ngrams_is_marked(shown):
    from gensim.models import FastText

    subwords = FastText([["cats", "purr", "loudly"]] * 5, vector_size=4, bucket=50, workers=1).wv
    explore.words({"small": subwords}, "catss")
    explore.words({"small": subwords}, "cats")
    assert "small (a guess)" in shown[0] and "guess" not in shown[1]


def test_other_forms_can_be_left_out(vectors_of, shown):
    vectors = vectors_of(mouse=[1, 0], mice=[1, 0.1], rat=[1, 0.5])
    explore.words(vectors, "mouse", topn=np.int64(1))
    explore.words(vectors, "mouse", topn=1, forms=False)
    assert "mice" in shown[0] and "mice" not in shown[1] and "rat" in shown[1]


def test_a_guess_inside_a_sentence_shows_and_is_no_perfect_match(wiki, shown):
    explore.sentences({"mean": w2s.Composer(wiki)}, "I caught covid", "I read Ovid")
    assert "“covid” is unknown to mean, and its vector is a guess from “ovid”" in shown[0]
    assert 0 < detectors.Alignment(wiki).matrix("covid", "Ovid").iloc[0, 0] < 0.8


def test_an_encoder_goes_where_a_composer_does(shown):
    class Letters(SentenceEncoder):
        def _encode(self, texts):
            return np.array([[text.count("a"), text.count("b")] for text in texts], np.float32)

    explore.sentences({"letters": Letters()}, "aaabbbb", "a")
    assert "<td>0.6</td>" in shown[0] and "a cosine" in shown[0]


def test_what_is_no_model_or_no_text_is_refused(wiki):
    with pytest.raises(w2s.InputError, match="Composers, encoders or detectors"):
        explore.sentences({"wiki": wiki}, "a", "b")
    with pytest.raises(w2s.InputError, match="not text"):
        explore.words(wiki, float("nan"))
