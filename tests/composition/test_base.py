import numpy as np
import pytest
from sklearn.base import clone
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline

import w2s_helpers as w2s
from w2s_helpers.composition.base import SentenceEncoder


class Letters(SentenceEncoder):
    def _encode(self, texts):
        return np.array([[text.encode().count(letter) for letter in b"ab"] for text in texts], np.float32)


def test_an_encoder_takes_texts_in_any_form_and_gives_a_blank_one_zeros():
    rows = Letters().transform(text for text in ["aab", " ", ["a", "b"], "b\ud83d"])
    assert rows.tolist() == [[2, 1], [0, 0], [1, 1], [0, 1]]
    assert Letters().transform([]).shape == (0, 2)
    assert Letters().similarity(["a", "a", ""], ["ab", "b", "a"]) == pytest.approx([0.707107, 0, np.nan], nan_ok=True)


@pytest.mark.parametrize("first", ["ab", ["a", None], [["a", 1], "b"], ["a"]])
def test_an_encoder_refuses_what_is_not_two_lists_of_texts(first):
    with pytest.raises(w2s.InputError):
        Letters().similarity(first, ["a", "b"])


def test_an_encoder_goes_into_a_pipeline():
    texts = ["aaa", "aab", "bbb", "abb"]
    pipeline = clone(make_pipeline(Letters().set_output(transform="pandas"), NearestCentroid()))
    assert pipeline.fit(texts, [0, 0, 1, 1]).predict(["a", "bbbb"]).tolist() == [0, 1]
    assert list(pipeline[0].transform(texts).columns) == ["encoder0", "encoder1"]
    assert pipeline[0].similarity(["a"], ["aa"]).tolist() == [1]
