import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers import detectors


def test_word_overlap_is_jaccard():
    np.testing.assert_array_equal(
        detectors.WordOverlap().similarity(["The cat sat.", "..."], ["the cat ran", "a"]), [0.5, np.nan]
    )


def test_alignment_by_hand(vectors_of):
    aligner = detectors.Alignment(vectors_of(cat=[1, 0], kitten=[0.8, 0.6], car=[0, 1]))
    np.testing.assert_allclose(aligner.matrix("cat Zed", "kitten car Zed"), [[0.8, 0, 0], [0, 0, 1]], atol=1e-6)
    assert aligner.similarity(["cat"], ["kitten car"])[0] == pytest.approx(0.8 / 2)
    assert aligner.similarity(["cat car"], ["kitten kitten"])[0] == pytest.approx((0.8 + 0.6) / 2)


def test_two_very_long_texts_are_refused(vectors_of):
    with pytest.raises(w2s.InputError, match="at most 4,000 words"):
        detectors.Alignment(vectors_of(word=[1, 0])).similarity(["word " * 5000], ["word " * 5000])


@pytest.mark.parametrize("first", ["one text", {"a": "dict"}, ["too", "many"], [float("nan")]])
def test_what_is_no_list_of_texts_is_refused(vectors_of, first):
    for detector in (detectors.WordOverlap(), detectors.Alignment(vectors_of(word=[1, 0]))):
        with pytest.raises(w2s.InputError):
            detector.similarity(first, ["a text"])


def test_word_overlap_splits_as_its_pipeline_does():
    assert detectors.WordOverlap("blank:fr").similarity(["l'eau"], ["eau"])[0] == 0.5


def test_overlap_by_hand_in_either_order():
    pair = ["Then Ann paid 5 dollars."], ["Then Bob paid 5 euros today."]
    (measures,) = detectors.overlap(*pair)
    assert measures[:4].tolist() == [3 / 6, 3 / 5, 1 / 5, 1 / 4]  # words, and pairs of words
    assert measures[15:].tolist() == [5, 6, 1, 0, 0, 1, 1, 1]  # lengths, numbers and names
    assert measures.tolist() == detectors.overlap(*pair[::-1])[0].tolist()
