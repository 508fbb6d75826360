import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers import detectors
from w2s_helpers.detectors import measures as features


def test_word_overlap_is_jaccard():
    np.testing.assert_array_equal(
        detectors.WordOverlap().similarity(["The cat sat.", "..."], ["the cat ran", "a"]), [0.5, np.nan]
    )


def test_alignment_by_hand(vectors_of):
    aligner = detectors.Alignment(vectors_of(cat=[1, 0], kitten=[0.8, 0.6], car=[0, 1]))
    np.testing.assert_allclose(aligner.matrix("cat Zed", "kitten car Zed"), [[0.8, 0, 0], [0, 0, 1]], atol=1e-6)
    assert aligner.similarity(["cat"], ["kitten car"])[0] == pytest.approx(0.8 / 2)
    assert aligner.similarity(["cat car"], ["kitten kitten"])[0] == pytest.approx((0.8 + 0.6) / 2)


def test_tf_kld_by_hand(monkeypatch):
    monkeypatch.setattr(detectors.TfKld, "_PRIOR", 1e-6)
    first, second = ["key the"] * 8, ["key the"] * 3 + ["the"] + ["key the"] + ["the"] * 3
    weights = detectors.TfKld().fit(first, second, [1] * 4 + [0] * 4).weights_
    p, q = 6 / 7, 2 / 5  # the share of the word's occurrences that are shared, in paraphrases and in other pairs
    assert weights["key"] == pytest.approx(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)), rel=1e-4)
    assert weights["the"] == pytest.approx(0, abs=1e-4)


def test_only_the_vectors_can_see_a_synonym(google):
    same = [
        ("car", "automobile"),
        ("big", "large"),
        ("buy", "purchase"),
        ("doctor", "physician"),
        ("boat", "ship"),
        ("film", "movie"),
    ]
    first, second = ([f"we saw it {pair[side]}" for pair in same] for side in (0, 1))
    classifier = detectors.Classifier(google, ["vectors"]).fit(
        first * 2, second + second[1:] + second[:1], [1] * 6 + [0] * 6
    )
    yes, no = classifier.similarity(["we saw it kids"] * 2, ["we saw it children", "we saw it cement"])
    assert yes > classifier.threshold > no


def test_only_the_words_can_tell_which_addition_matters(google):
    first = [f"the {noun} was sold" for noun in "house car shop farm boat land".split()]
    second = [text.replace("was", f"was {word}") for word in ("now", "not") for text in first]
    asked = ["the mill was sold"] * 2, ["the mill was now sold", "the mill was not sold"]
    yes, no = detectors.Classifier(google, ["words"]).fit(first * 2, second, [1] * 6 + [0] * 6).similarity(*asked)
    assert yes > 0 > no


@pytest.mark.parametrize("groups", [[], "overlap", ["overlap", "colour"]])
def test_the_classifier_needs_known_groups(google, groups):
    with pytest.raises(w2s.InputError, match=r"groups? of features"):
        detectors.Classifier(google, groups)


def test_features_do_not_depend_on_the_order_of_the_pair(google):
    pair = ["Ann paid 5 dollars to Bob in May."], ["In June, Bob was paid 6 dollars."]
    for group in features.MEASURES.values():
        np.testing.assert_allclose(group(google, *pair), group(google, *pair[::-1]), atol=1e-6)


def test_a_supervised_detector_needs_labels(google):
    with pytest.raises(w2s.InputError, match="labelled 0 and 1"):
        w2s.evaluate(detectors.TfKld(), "lee")


def test_two_very_long_texts_are_refused(google):
    with pytest.raises(w2s.InputError, match="at most 4,000 words"):
        detectors.Alignment(google).similarity(["word " * 5000], ["word " * 5000])


@pytest.mark.parametrize("first", ["one text", {"a": "dict"}, ["too", "many"], [float("nan")]])
def test_what_is_no_list_of_texts_is_refused(google, first):
    for detector in (detectors.WordOverlap(), detectors.Alignment(google)):
        with pytest.raises(w2s.InputError):
            detector.similarity(first, ["a text"])


def test_word_overlap_splits_as_its_pipeline_does():
    assert detectors.WordOverlap("blank:fr").similarity(["l'eau"], ["eau"])[0] == 0.5
