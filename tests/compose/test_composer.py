import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import w2s_helpers as w2s
from w2s_helpers.compose.phrases import observed_phrases
from w2s_helpers.vectors.lookup import cosines, unit


@pytest.fixture
def toy(vectors_of):
    return vectors_of(happy=[1, 0, 4, 7], ending=[2, 3, 0, 9])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("sum", [3, 3, 4, 16]),
        ("mean", [1.5, 1.5, 2, 8]),  # the thesis divides by 4
        ("product", [2, 0, 0, 63]),
        ("concat", [1, 0, 4, 7, 2, 3, 0, 9]),
        ("weighted", [1.6, 1.8, 1.6, 8.2]),
        ("dilation", 66 * np.array([2, 3, 0, 9]) + 65 * np.array([1, 0, 4, 7])),
    ],
)
def test_happy_ending(toy, method, expected):
    composed = w2s.Composer(toy, method).transform(["Happy ending!", ["happy", "ending"], "unknown words", ""])
    np.testing.assert_allclose(composed, [expected, expected, *np.zeros((2, len(expected)))], rtol=1e-6)


def test_the_mean_equals_gensims_without_normalising(google):
    random = np.random.default_rng(0)
    texts = [[*random.choice(google.index_to_key[:200], n).tolist(), "zzzz"] for n in range(1, 20)]
    texts = [[word for word in text if word.isalpha()] for text in texts]
    expected = [google.get_mean_vector(text, pre_normalize=False) for text in texts]
    np.testing.assert_allclose(w2s.Composer(google, "mean").transform(texts), expected, atol=1e-6)


def test_a_long_product_keeps_its_direction(vectors_of):
    composed = w2s.Composer(vectors_of(a=[0.01, -0.01]), "product").transform([["a"] * 301])
    np.testing.assert_allclose(unit(composed.astype(float)), [[0.5**0.5, -(0.5**0.5)]], rtol=1e-5)


def test_sif_by_hand_and_fitted_only_on_training_sentences(vectors_of):
    vectors = vectors_of([998, 1, 1], the=[0, 1, 0], x=[1, 0, 0], y=[0, 0, 1])
    composer = w2s.Composer(vectors, "sif")
    with pytest.raises(NotFittedError):
        composer.transform(["x"])
    composer.fit(["x", "x x"])
    np.testing.assert_allclose(composer.transform(["the x y"]), [[0, 1 / 999 / 3, 0.5 / 3]], atol=1e-7)
    np.testing.assert_array_equal(composer.transform(["the x y", "y"])[0], composer.transform(["the x y"])[0])


def test_whitening_by_hand_scales_down_the_direction_that_training_sentences_favour(vectors_of):
    vectors = vectors_of([1, 1, 1], x=[4, 0, 0], y=[0, 1, 0], z=[0, 0, 1])
    x, y, z, unknown = w2s.Composer(vectors, "whitened").fit(["x", "y"]).transform(["x", "y", "z", "zzz"])
    weight, energies = 0.001 / (0.001 + 1 / 3), np.array([16, 1, 0]) / (17 / 3)
    np.testing.assert_allclose([x, y, z], np.diag(weight * np.array([4, 1, 1]) / (energies + 0.01) ** 0.25), rtol=1e-5)
    assert not unknown.any()


def test_whitening_fitted_on_nothing_keeps_every_cosine(google):
    pairs = ["a dog barks", "the car stops"], ["the cat sleeps", "a dog barks"]
    whitened, sif = (w2s.Composer(google, method).fit([]).similarity(*pairs) for method in ("whitened", "sif"))
    np.testing.assert_allclose(whitened, sif, atol=1e-5)


def test_sparse_counts_compose_like_dense_ones(topics):
    sparse, dense = (w2s.train(topics, w2s.Window(2), "count", reduction=None, max_contexts=n) for n in (None, 100))
    pairs = ["a1 b2", "c3 c4"], ["a2 b2", "d1 zzz"]
    np.testing.assert_allclose(
        w2s.Composer(sparse).similarity(*pairs), w2s.Composer(dense).similarity(*pairs), atol=1e-5
    )


def test_it_is_a_scikit_learn_transformer(google):
    pipeline = clone(make_pipeline(w2s.Composer(google, "mean"), LogisticRegression(C=100)))
    pipeline.fit(["a dog barks", "the cat sleeps", "a car stops", "the bus turns"], [0, 0, 1, 1])
    assert pipeline.predict(["a puppy", "a truck"]).tolist() == [0, 1]
    assert pipeline[0].vectors is google


@pytest.mark.parametrize("bad", ["one string", [None], [3.5]])
def test_what_is_not_a_list_of_sentences_is_refused(toy, bad):
    with pytest.raises(w2s.InputError):
        w2s.Composer(toy).transform(bad)


def test_structure_tells_who_laughed(google):
    composer = w2s.Composer(google, "structured").fit([])
    swapped, passive = composer.similarity(
        ["John laughed at Mary."] * 2, ["Mary laughed at John.", "Mary was laughed at by John."]
    )
    assert swapped < passive
    assert w2s.evaluate(composer, "role-swaps")["score"].item() >= 0.9
    assert w2s.evaluate(w2s.Composer(google, "mean"), "role-swaps")["score"].item() == 0


def test_a_structured_vector_does_not_depend_on_its_company(google):
    composer, sentence = w2s.Composer(google, "structured").fit([]), "The dog, oddly, chased the cat."
    together = composer.transform(["", "?", "A much longer sentence comes before it.", sentence])
    np.testing.assert_allclose(together[-1], composer.transform([sentence])[0], atol=1e-6)
    assert not together[:2].any()


def test_each_learned_composition_fits_the_observed_phrases_better_than_the_last(google, brown):
    rows, observed = observed_phrases(google, brown)
    phrases = np.array(google.index_to_key)[rows].tolist()
    assert ["young", "man"] in phrases
    fits = [
        cosines(w2s.Composer(google, method, weight=weight).fit(brown).transform(phrases), observed).mean()
        for method, weight in (("sum", None), ("full-additive", 1), ("matrices", 1))
    ]
    assert fits[0] < fits[1] < fits[2]


def test_paragraph_vectors_repeat_and_find_the_topic(topics, google):
    composer = w2s.Composer(google, "paragraph").fit(topics)
    same, near, far = composer.similarity(["a1 a2 a3"] * 3, ["a1 a2 a3", "a4 a5 a6", "b1 b2 b3"])
    assert same == 1
    assert near > 0.95 > far
