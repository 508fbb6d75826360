import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import w2s_helpers as w2s
from w2s_helpers.composition.composer import COMPOSITIONS
from w2s_helpers.composition.two_words import observed_phrases
from w2s_helpers.vectors.lookup import cosines, dense, unit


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


@pytest.mark.slow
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
    texts = [f"{topic}{n} {topic}{n + 1} {topic}{n + 2}" for topic in "abcd" for n in (1, 4, 7)]
    rows = composer.transform(texts)
    np.testing.assert_array_equal(rows, composer.transform(texts[::-1])[::-1])
    # All paragraph vectors share a direction. Without it, topics must be far apart, and not merely in order.
    centred, same_topic = unit(rows - rows.mean(axis=0)), np.kron(np.eye(4), np.ones((3, 3))) > 0
    assert (centred @ centred.T)[same_topic].min() > 0.9
    assert (centred @ centred.T)[~same_topic].max() < 0.1


def test_a_function_gets_the_known_words_rows_in_order(toy):
    composed = w2s.Composer(toy, lambda rows: rows[-1, :2]).transform(["ending zzz happy!", "happy ending", "zzz"])
    assert composed.tolist() == [[1, 0], [2, 3], [0, 0]]


def test_a_functions_scores_never_come_from_the_cache(google):
    def some(rows):
        return rows.mean(axis=0)[:width]

    scores = []
    for width in (3, 300):  # noqa: B007
        scores.append(w2s.evaluate(w2s.Composer(google, some), "lee")["score"][0])
    assert scores[0] != scores[1] == pytest.approx(w2s.evaluate(google, "lee")["score"][0], abs=1e-4)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: rows.max(), "axis=0"),
        (lambda rows: rows.ravel(), "one length"),
        (lambda rows: rows[1], "IndexError"),
    ],
)
def test_a_mistake_in_a_composition_is_named(toy, function, message):
    with pytest.raises(w2s.InputError, match=f"composition lambda.*{message}"):
        w2s.Composer(toy, function).transform(["happy", "happy ending"])


def test_scikit_learns_contract(toy):
    from sklearn.utils import estimator_checks as checks

    composer = w2s.Composer(toy, "sif")
    for check in (
        checks.check_no_attributes_set_in_init,
        checks.check_estimator_cloneable,
        checks.check_valid_tag_types,
        checks.check_mixin_order,
        checks.check_estimator_repr,
        checks.check_estimator_tags_renamed,
        checks.check_do_not_raise_errors_in_init_or_set_params,
        checks.check_get_params_invariance,
        checks.check_parameters_default_constructible,
        checks.check_set_params,
        checks.check_estimators_unfitted,
        checks.check_transformers_unfitted,
    ):
        check("Composer", composer)
    table = clone(composer.set_output(transform="pandas")).fit_transform(text for text in ["happy", "ending"])
    assert table.shape == (2, 4) and list(table) == [f"composer{n}" for n in range(4)]
    with pytest.raises(NotFittedError):
        composer.fit(["happy"]).set_params(method="whitened").transform(["happy"])
    with pytest.raises(w2s.InputError, match="Unknown composition"):
        composer.set_params(method="nonsense").transform(["happy"])


def test_the_hybrids_cosine_mixes_the_whitened_one_with_tf_idfs(google):
    texts = ["the qqq firm sells cars", "the zzz company sells trucks", "rain falls", "qqq qqq"]
    exact = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    whitened, hybrid = (w2s.Composer(google, method).fit(texts) for method in ("whitened", "hybrid"))
    expected = 0.3 * whitened.similarity(texts[:1], texts[1:2])[0] + 0.7 * (exact @ exact.T)[0, 1]
    assert hybrid.similarity(texts[:1], texts[1:2])[0] == pytest.approx(expected, abs=1e-5)
    assert hybrid.similarity(["xxyx"] * 2, ["Xxyx", "yyxy"]).tolist() == [1, 0]
    assert hybrid.coverage(texts[::3]).to_numpy().tolist() == [[5, 0.8, "qqq"], [2, 0, "qqq qqq"]]


@pytest.mark.parametrize("method", [name for name in COMPOSITIONS if not COMPOSITIONS[name].fits_on_corpus])
def test_a_saved_composer_gives_the_same_results(tmp_path, topics, method):
    vectors, texts = w2s.train(topics, w2s.Subword(2, 2, 3), vector_size=8, workers=1), ["a1 b2", "c3 a123", "d4"]
    (composer := w2s.Composer(vectors, method).fit(texts)).save(tmp_path / "saved")
    loaded = w2s.load_composer((tmp_path / "saved").rename(tmp_path / "moved"))
    np.testing.assert_array_equal(
        dense(loaded.transform(["a19 b2", *texts])), dense(composer.transform(["a19 b2", *texts]))
    )
    (tmp_path / "moved/learned.npz").write_bytes(b"")
    with pytest.raises(w2s.InputError, match="damaged"):
        w2s.load_composer(tmp_path / "moved")


def test_a_synonym_is_nearer_than_a_swap_of_roles(wiki):
    verbs = [
        ("phoned", "called"),
        ("hired", "employed"),
        ("feared", "dreaded"),
        ("trained", "coached"),
        ("killed", "murdered"),
    ]
    cases = [(a, b, *pair) for a, b in [("baker", "sailor"), ("queen", "poet")] for pair in verbs]
    said, reworded, swapped = (
        [form.format(*case) for case in cases]
        for form in ("The {0} {2} the {1}.", "The {0} {3} the {1}.", "The {1} {2} the {0}.")
    )
    composer = w2s.Composer(wiki, "structured").fit([])
    assert (composer.similarity(said, reworded) > composer.similarity(said, swapped)).mean() >= 0.8


@pytest.mark.parametrize("method", [name for name in COMPOSITIONS if not COMPOSITIONS[name].fits_on_corpus])
def test_odd_texts_are_composed(toy, method):
    texts = ["happy\ud83d ending", ["happy", "\ud83d", "ending"], np.array(["happy", "ending"]), " ", "\0", ()]
    rows = dense(w2s.Composer(toy, method).fit(iter(texts)).transform(iter(texts)))
    assert np.isfinite(rows).all() and not rows[3:].any()
    np.testing.assert_allclose(rows[0], rows[2], atol=1e-6)


@pytest.mark.parametrize(
    ("method", "setting", "cause"),
    [
        ("weighted", {"weight": float("nan")}, "weight is a number"),
        ("weighted", {"weight": "0.5"}, "weight is a number"),
        ("matrices", {"weight": -1}, "at least 0"),
        ("mean", {"weight": 1}, "takes no weight"),
        ("mean", {"pipeline": 7}, "spaCy pipeline"),
        ("maen", {}, "did you mean 'mean'"),
    ],
)
def test_a_bad_parameter_is_named_at_once(toy, method, setting, cause):
    with pytest.raises(w2s.InputError, match=cause):
        w2s.Composer(toy, method, **setting)


def test_what_is_not_vectors_or_words_is_named(toy):
    with pytest.raises(w2s.InputError, match="needs word vectors"):
        w2s.Composer("wiki").fit(["happy"])
    with pytest.raises(w2s.InputError, match="sentence 2 has nan"):
        w2s.Composer(toy).transform([["happy"], ["ending", float("nan")]])
