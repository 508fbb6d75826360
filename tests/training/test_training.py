import _thread
import signal
import warnings

import numpy as np
import pytest

import w2s_helpers as w2s
from w2s_helpers.contexts.window import WholeSentence
from w2s_helpers.machine.downloads import nltk_corpus
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.training import counting, kernel, model, skipgram
from w2s_helpers.training.recipes import RECIPES, SETTINGS, suitable_recipe
from w2s_helpers.vectors.kinds import keyed

SMALL = {"vector_size": 12, "min_count": 1}


@pytest.mark.parametrize(
    ("context", "method", "settings"),
    [
        (w2s.Window(2), "skipgram", {"sample": 0}),
        (w2s.Window(2), "skipgram", {"sample": 0, "negative": 11, "add_contexts": True}),
        (w2s.Subword(2), "skipgram", {"sample": 0}),
        (w2s.Dependency(), "skipgram", {"sample": 0}),
        (w2s.Window(2), "gensim", {"sample": 0}),
        (w2s.Subword(2), "gensim", {"sample": 0}),
        (w2s.Dependency(), "gensim", {"sample": 0}),
        (w2s.Window(2), "gensim", {"sample": 0, "hs": 1, "negative": 0}),
        (w2s.Window(2), "cbow", {"sample": 0}),
        (None, "sent2vec", {"sample": 0}),
        (None, "blend", {"sample": 0}),
        (w2s.Window(2), "count", {}),
        (w2s.Window(2), "count", {"reduction": None}),
        (w2s.Window(2), "count", {"reduction": "nmf", "vector_size": 4}),
        (w2s.Window(2), "count", {"reduction": "lda", "vector_size": 8}),
        (w2s.Dependency(), "count", {"vector_size": 4}),
        (w2s.Window(2), "glove", {"epochs": 100}),
    ],
    ids=str,
)
def test_every_method_finds_the_topics_and_returns_only_words(topics, context, method, settings):
    vectors = w2s.train(topics, context, method, workers=1, **SMALL | settings)
    assert {word: vectors.get_vecattr(word, "count") for word in vectors.index_to_key} == topics.counts().to_dict()
    near = w2s.neighbours({"model": vectors}, vectors.index_to_key, topn=3)
    assert (near["word"].str[0] == near["neighbour"].str[0]).mean() > 0.9
    if losses := vectors.about.get("losses"):
        assert 0 < losses[-1] < losses[0]  # per epoch, and not a running total


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*under-trained")
def test_with_equal_settings_our_vectors_agree_with_gensims_as_two_seeds_do(brown):
    settings = {"vector_size": 24, "min_count": 20, "alpha": 0.025, "sample": 1e-3, "epochs": 5, "add_contexts": False}
    designs = {"ours": w2s.Window(5), **{seed: w2s.Model(w2s.Window(5), "gensim", seed=seed) for seed in (1, 2)}}
    models = w2s.train_all(brown, designs, **settings)
    ours, first, second = ((m.get_normed_vectors() @ m.get_normed_vectors().T).ravel() for m in models.values())
    assert np.corrcoef(ours, first)[0, 1] > np.corrcoef(second, first)[0, 1] - 0.03


def test_one_worker_and_one_seed_give_identical_bytes(topics, tmp_path, monkeypatch):
    results = []
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        monkeypatch.setenv("W2S_CACHE", str(tmp_path / name))
        results.append(w2s.train(topics, w2s.Subword(2), workers=1, seed=seed, **SMALL).vectors.tobytes())
    assert results[0] == results[1] != results[2]


def test_a_model_comes_from_the_cache_and_editing_it_there_is_harmless(topics):
    first = w2s.train(topics, w2s.Window(3), workers=-1, **SMALL)
    original, first.vectors[:] = first.vectors.copy(), 0
    again = w2s.train(topics, w2s.Window(3), workers=-1, **SMALL)
    assert again.about["seconds"] == first.about["seconds"]
    assert again.about["workers"] == 2
    np.testing.assert_array_equal(again.vectors, original)


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_a_word_in_no_pair_gets_no_vector(method):
    assert set(w2s.train(["Dogs bark.", "Hello."] * 3000, w2s.Dependency(), method, **SMALL).index_to_key) == {
        "dogs",
        "bark",
    }


def test_the_end_of_a_very_long_line_is_trained():
    line = ["x", "y"] * 25_000 + ["late", "word", "other", "word"] * 300
    # On one thread: with five words, threads write to the same rows all the time, and no run repeats.
    vectors = w2s.train([line], w2s.Window(1), recipe="tuned", sample=0, center=False, workers=1, **SMALL)
    assert vectors.similarity("late", "other") > 0.95


def test_subword_vectors_spell_unseen_words_and_admit_it(brown):
    vectors = w2s.train(brown, w2s.Subword(2), vector_size=32, sample=1e-3, alpha=0.1)
    assert "governmentish" not in vectors
    assert "government" in dict(vectors.most_similar("Governmentish"))
    with pytest.raises(KeyError):
        vectors["☃☃"]


@pytest.mark.filterwarnings("ignore:.*under-trained")
def test_the_thesis_recipe_keeps_case_and_its_settings(brown):
    vectors = w2s.train(brown, w2s.Window(2), recipe="thesis", epochs=1)
    assert {"The", "the"} <= set(vectors.index_to_key)
    assert (vectors.vector_size, vectors.expandos["count"].min() >= 100, vectors.about["alpha"]) == (300, True, 0.025)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"min_count": 10**6}, r"highest count is \d+"),
        ({"vector_sise": 3}, "did you mean 'vector_size'"),
        ({"epochs": 0}, "epochs cannot be 0"),
        ({"workers": 0}, "-1 for every core"),
        ({"method": "skipgam"}, "did you mean 'skipgram'"),
        ({"recipe": "x"}, "choose from adapted, small, thesis, tuned"),
        ({"vector_size": 10**12}, r"would need about [\d,.]+ GB"),
        ({"alpha": 10, "sample": 0}, "diverged"),
    ],
    ids=str,
)
def test_bad_settings_are_named(topics, arguments, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.train(topics, w2s.Window(2), **arguments)


def test_joined_vectors_average_the_cosines(vectors_of):
    joined = w2s.join_vectors(vectors_of(a=[2, 0], b=[0, 3], c=[1, 1]), vectors_of(b=[5], a=[1]))
    assert joined.index_to_key == ["a", "b"]
    assert joined.similarity("a", "b") == pytest.approx(0.5)
    # a is 2/2.5 and 1/3 of the mean length, and b 3/2.5 and 5/3.
    assert np.linalg.norm(joined["a"]) / np.linalg.norm(joined["b"]) == pytest.approx((0.8 + 1 / 3) / (1.2 + 5 / 3))
    with pytest.raises(w2s.InputError, match="no word in common"):
        w2s.join_vectors(vectors_of(a=[1]), vectors_of(b=[1]))


def test_one_glove_step_by_hand():
    rows = np.float32([[1, 2, 0.5], [3, -1, 0.25]])  # the error is 3 - 2 + 0.75 - 0.75 = 1
    cell = np.int32([0]), np.int32([1]), np.float32([0.75]), np.float32([0.5])
    assert counting.glove_steps(rows, np.ones_like(rows), *cell, np.float32(0.1)) == pytest.approx(0.25)
    np.testing.assert_allclose(rows, [[0.85, 2.05, 0.45], [2.95, -1.1, 0.2]], rtol=1e-5)


def test_an_interrupt_stops_training_and_stores_nothing(empty_cache, monkeypatch):
    calls = []

    def learn(*arguments):
        if not calls:
            _thread.interrupt_main()
        calls.append(kernel.learn(*arguments))
        return calls[-1]

    monkeypatch.setattr(skipgram, "learn", learn)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            w2s.train([list("abcd")] * 2000, w2s.Window(2), epochs=5000, sample=0, workers=1)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert len(calls) < 5000
    assert not [path for path in (empty_cache / "vectors").iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    ("words", "sample"), [(5, 1e-4), (10**7, 1e-4), (30_000_030, 3e-5), (10**8, 1e-5), (10**9, 1e-5)]
)
def test_the_tuned_recipe_thins_a_larger_corpus_more(words, sample):
    assert RECIPES["tuned"]("skipgram", w2s.Window(5), words)["sample"] == sample


@pytest.mark.parametrize(
    ("context", "method"), [(w2s.Window(2), "skipgram"), (w2s.Dependency(), "count"), (None, "blend")]
)
def test_forms_share_their_lemmas_evidence_but_keep_vectors_of_their_own(context, method):
    texts = ["The mice walked home.", "A mouse can walk home.", "They paint old barns.", "We like new barns."] * 40
    settings = {"vector_size": 6, "min_count": 50 if method == "count" else 1, "workers": 1}
    vectors = w2s.train(texts, context, method, lemmas=True, **settings | ({} if method == "count" else {"sample": 0}))
    for form, lemma in (("walked", "walk"), ("mice", "mouse")):
        assert 0.7 < vectors.similarity(form, lemma) < 0.999
        assert vectors.get_vecattr(form, "count") == 40


def test_lemmas_need_a_pipeline_that_has_them():
    with pytest.raises(w2s.MissingDataError, match="no lemmatiser"):
        w2s.train(w2s.load_corpus(["a b"], pipeline="blank:fi"), w2s.Window(1), lemmas=True)


def test_adapting_is_steady_and_learns_new_words(brown, wiki):
    texts = [
        ["blorf" if word == "school" else word for word in words] for words in brown.sample(100_000).sentences(True)
    ]
    first, second = w2s.reruns(texts, w2s.Window(5), times=2, start=wiki)
    words = first.index_to_key[100:300]
    assert w2s.neighbours(first, words, 10, reruns=[second])["steadiness"].mean() > 0.75
    assert {"schools", "college", "students", "education"} & set(w2s.neighbours(first, "blorf", 10)["neighbour"])
    with pytest.raises(w2s.InputError, match="vector_size is 5"):
        w2s.train(texts, w2s.Window(5), start=wiki, vector_size=5)


def test_a_collapsed_model_says_so_and_the_defaults_avoid_it(brown):
    with pytest.warns(InputWarning, match="collapsed.*start="):
        w2s.train(brown, w2s.Window(5), vector_size=32, epochs=2, workers=1)
    with warnings.catch_warnings(action="error"):
        assert w2s.train(brown, w2s.Window(5), vector_size=32, workers=1).about["recipe"] == "small"


def test_adapting_says_which_words_it_drops_or_keeps_them(topics):
    words = [*topics.counts().index, "rare", "rarer", "A1"]
    start = keyed(words, np.random.default_rng(0).normal(size=(len(words), 8)), np.ones(len(words), int))
    with pytest.warns(InputWarning, match="lack 2 of those in start: keep_words=True"):
        dropped = w2s.train(topics, w2s.Window(2), start=start, workers=1)
    with warnings.catch_warnings(action="error"):
        quiet, kept = (
            w2s.train(topics, w2s.Window(2), start=start, workers=1, keep_words=keep) for keep in (False, True)
        )
    assert quiet.index_to_key == dropped.index_to_key
    assert kept.index_to_key == [*dropped.index_to_key, "rare", "rarer"]  # A1 would hide the adapted a1
    assert kept.similarity("rare", "rarer") == pytest.approx(start.similarity("rare", "rarer"), abs=1e-6)
    np.testing.assert_allclose(kept["a1"] - kept["b1"], dropped["a1"] - dropped["b1"], atol=1e-5)
    assert kept.get_vecattr("rare", "count") == 0


def test_numpy_integers_are_the_same_settings(topics):
    plain = w2s.train(topics, w2s.Subword(2, 2, 3), vector_size=8, workers=1)
    again = w2s.train(topics, w2s.Subword(*np.array([2, 2, 3])), vector_size=np.int64(8), workers=np.int32(1))
    assert again.about == plain.about


@pytest.mark.parametrize("settings", [{"weighting": lambda table: table * 0}, {"shift": 1e9, "reduction": None}])
def test_a_weighting_of_all_zeros_is_named(topics, settings):
    with pytest.raises(w2s.InputError, match="every pair a weight of 0"):
        w2s.train(topics, w2s.Window(2), "count", **settings)


@pytest.mark.parametrize("settings", [{"vector_size": 2.5}, {"epoch": 3}, {"recipe": "best"}, {"start": "wiki"}])
def test_bad_settings_are_refused_before_the_corpus_is_read(settings):
    texts = iter(["a b"])
    for call, models in [
        (w2s.train, w2s.Window(1)),
        (w2s.reruns, w2s.Window(1)),
        (w2s.train_all, {"a": w2s.Window(1)}),
    ]:
        with pytest.raises(w2s.InputError):
            call(texts, models, **settings)
    assert list(texts) == ["a b"]


def test_every_rerun_gets_all_of_a_generator():
    texts, phrases = iter(["a hot dog"] * 20), iter(["hot dog"])
    runs = w2s.reruns(texts, w2s.Window(1), "count", times=np.int64(2), phrases=phrases)
    assert [set(run.index_to_key) for run in runs] == [{"a", "hot_dog"}] * 2


def test_help_lists_every_method_and_setting():
    for name, settings in SETTINGS.items():
        assert f'"{name}"' in w2s.train.__doc__
        assert [field for field in settings.model_fields if f" {field}: " not in w2s.train.__doc__] == []


def test_the_default_recipe_follows_the_size_of_the_corpus():
    sizes = 10_000, 1_000_000, 2_000_000, 5_000_000, 10_000_000
    assert [suitable_recipe("skipgram", words, False) for words in sizes] == ["tuned", *["small"] * 3, "tuned"]
    assert suitable_recipe("count", 1_000_000, False) == "tuned"


@pytest.mark.parametrize(
    ("context", "method"), [(w2s.Window(2), "skipgram"), (w2s.Subword(2), "skipgram"), (None, "sent2vec")]
)
def test_a_corpus_with_no_pairs_is_named(context, method):
    with pytest.raises(w2s.InputError, match="gives no pairs"):
        w2s.train([["alone"]] * 20, context, method, **SMALL)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*under-trained")
def test_a_recipes_rate_is_halved_if_it_diverges_but_never_the_users():
    lines = nltk_corpus("comtrans").raw("alignment-de-en.txt").split("\n")[:9000:3]
    corpus = w2s.load_corpus(lines, pipeline="blank:de")
    settings = {"recipe": "tuned", "vector_size": 32, "min_count": 5, "workers": 1}
    with pytest.warns(InputWarning, match=r"trained with alpha=0\.0375"):
        lowered = w2s.train(corpus, w2s.Subword(2), **settings)
    assert lowered.about["alpha"] == 0.0375
    with pytest.raises(w2s.InputError, match=r"diverged with alpha=0\.075"):
        w2s.train(corpus, w2s.Subword(2), alpha=0.075, **settings)
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*under-trained")
        by_hand = w2s.train(corpus, w2s.Subword(2), alpha=0.0375, **settings)
    np.testing.assert_array_equal(lowered.vectors, by_hand.vectors)
    assert by_hand.about["seconds"] == lowered.about["seconds"]  # so it was not trained again


@pytest.fixture
def overflowing(monkeypatch, empty_cache):
    """Every method with a context gives NaN above a rate of 0.02. The list has the rates that were tried."""
    tried = []

    def spoilt(trainer):
        def train(vocabulary, context, settings):
            tried.append(settings.alpha)
            vectors = trainer(vocabulary, context, settings)
            if settings.alpha > 0.02 and context != WholeSentence():
                vectors.vectors[0, 0] = np.nan
            return vectors

        return train

    monkeypatch.setattr(model, "TRAINERS", {name: spoilt(trainer) for name, trainer in model.TRAINERS.items()})
    monkeypatch.setattr("w2s_helpers.training.train.run", lambda work, jobs, _: list(map(work, jobs)))
    return tried


FEW = [["cats", "purr"], ["dogs", "bark"]] * 10


@pytest.mark.parametrize("method", ["skipgram", "gensim", "glove"])
@pytest.mark.parametrize("lemmas", [False, True])
def test_vectors_that_are_not_finite_are_trained_again_and_only_once(overflowing, method, lemmas):
    settings = SMALL | {"lemmas": lemmas, "workers": 1}
    for _ in range(2):
        with pytest.warns(InputWarning, match=r"trained with alpha=0\.0125"):
            vectors = w2s.train(FEW, w2s.Window(3), method, **settings | ({} if method == "glove" else {"sample": 0}))
        assert np.isfinite(vectors.vectors).all() and vectors.about["alpha"] == 0.0125
    assert overflowing == [0.05, 0.025, 0.0125]


def test_the_blend_and_reruns_tell_of_a_halved_rate_too(overflowing):
    settings = SMALL | {"recipe": "thesis", "sample": 0}
    with pytest.warns(InputWarning, match="Run 1 diverged"):
        w2s.reruns(FEW, w2s.Window(1), times=1, **settings)
    with pytest.warns(InputWarning, match=r"trained with alpha=0\.0125"):
        w2s.train(FEW, method="blend", lemmas=False, **settings)
    with pytest.raises(w2s.InputError, match=r"diverged with alpha=0\.025"):
        w2s.train(FEW, method="blend", lemmas=False, alpha=0.025, **settings)
