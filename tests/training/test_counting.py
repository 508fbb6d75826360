import numpy as np
import pytest

import w2s_helpers as w2s

LECTURE = [
    "He is reading a magazine",
    "I was reading a newspaper",
    "This magazine published my story",
    "The newspaper published an article",
    "She buys a magazine every month",
    "He buys this newspaper every day",
]
COUNTS = np.array([[4, 0, 1], [1, 2, 2]])


def counted(corpus, **settings):
    return w2s.train(corpus, w2s.Window(2), "count", min_count=1, **settings)


def test_the_lectures_magazine_and_newspaper():
    vectors = counted(LECTURE, weighting="raw", reduction=None)
    columns = [
        vectors.contexts.index(word)
        for word in ["reading", "a", "this", "published", "my", "buys", "the", "an", "every", "month", "day"]
    ]
    assert vectors["magazine"][columns].tolist() == [1, 2, 1, 1, 1, 1, 0, 0, 1, 1, 0]
    assert vectors["newspaper"][columns].tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 1, 0, 1]
    assert vectors.most_similar("magazine")[0] == ("newspaper", pytest.approx(7 / 99**0.5))


def test_the_lectures_animals_and_figure_1_1(vectors_of):
    rows = {"bear": [0.9, 0.85], "lion": [0.85, 0.9], "dog": [0.8, 0.15], "cobra": [0, 0.8]}
    near = w2s.neighbours({"": vectors_of(**rows)}, ["lion"]).set_index("neighbour")["cosine"]
    assert near.round(3).to_dict() == pytest.approx({"bear": 0.998, "dog": 0.809, "cobra": 0.727})
    figure = counted(["stove heat soup", "microwave heat pizza", "shoes wear party"], weighting="raw", reduction=None)
    assert [figure.similarity("stove", word) for word in ("microwave", "shoes")] == pytest.approx([0.5, 0])


@pytest.mark.parametrize(
    ("weighting", "options", "first_row"),
    [
        ("raw", {}, [4, 0, 1]),
        ("pmi", {}, [np.log(1.6), 0, np.log(2 / 3)]),
        ("ppmi", {}, [np.log(1.6), 0, 0]),
        ("ppmi", {"shift": 1.25}, [np.log(1.28), 0, 0]),
        ("ppmi", {"smoothing": 0.5}, [np.log(0.8 * (5**0.5 + 2**0.5 + 3**0.5) / 5**0.5), 0, 0]),
        ("lmi", {}, [4 * np.log(1.6), 0, 0]),
    ],
)
def test_weightings_by_hand(weighting, options, first_row):
    np.testing.assert_allclose(w2s.weigh(COUNTS, weighting, **options).toarray()[0], first_row, rtol=1e-5)


def test_tfidf_by_hand():
    np.testing.assert_allclose(w2s.weigh(COUNTS, "tfidf").toarray(), [[0, 0, 0], [0, 2 * np.log(2), 0]])


@pytest.mark.parametrize("exponent", [0, 0.5, 1])
def test_svd_equals_numpys(topics, exponent):
    left, values, _ = np.linalg.svd(counted(topics, reduction=None).vectors.toarray())
    expected = left[:, :4] * values[:4] ** exponent
    found = counted(topics, vector_size=4, singular_exponent=exponent, center=False).vectors
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-2)


def test_max_contexts_keeps_the_commonest():
    assert counted(["a b a c a d"], weighting="raw", reduction=None, max_contexts=1)["b"].tolist() == [2]


def test_a_users_weighting_is_known_by_what_it_gives(topics):
    def times(factor):
        return w2s.Model(w2s.Window(2), "count", weighting=lambda table: table * factor, reduction=None)

    models = w2s.train_all(topics, {"twice": times(2), "thrice": times(3)})
    raw = counted(topics, weighting="raw", reduction=None)["a1"]
    assert (models["twice"]["a1"].tolist(), models["thrice"]["a1"].tolist()) == ((2 * raw).tolist(), (3 * raw).tolist())
    assert models["twice"].about["weighting"] == "lambda"
