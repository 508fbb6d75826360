import copy
import warnings
import zipfile

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, save_facebook_model

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors import saving
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.lookup import dense, embed, rarity, subset
from w2s_helpers.vectors.provenance import word_counts
from w2s_helpers.vectors.unseen_words import LookalikeVectors


@pytest.fixture(scope="module")
def counts(topics):
    return w2s.train(topics, w2s.Window(2), "count", reduction=None)


@pytest.fixture(scope="module")
def subwords(topics):
    return w2s.train(topics, w2s.Subword(2, 2, 3), vector_size=8, workers=1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "ask",
    [
        lambda v: v.distances("a1"),
        lambda v: v.distances(v["a1"], ["b1", "a2"]),
        lambda v: v.rank("a1", "a5"),
        lambda v: v.closer_than("a1", "a5"),
        lambda v: dict(v.similar_by_word("a1", 3)),
        lambda v: dict(v.similar_by_vector(v["a1"], 3)),
        lambda v: dict(v.most_similar_cosmul(["a1", "b1"], ["a2"], topn=3)),
        lambda v: dict(v.most_similar(["a1", "b1"], "a2", topn=2, restrict_vocab=30)),
        lambda v: v.most_similar("a1", topn=None),
    ],
)
def test_sparse_vectors_answer_as_gensims_dense_ones(counts, ask):
    assert ask(counts) == pytest.approx(
        ask(keyed(counts.index_to_key, counts.vectors.toarray(), word_counts(counts))), abs=1e-5
    )


def test_subwords_survive_saving_or_their_loss_is_told(tmp_path, subwords):
    subwords.save(str(tmp_path / "a.kv"))
    w2s.save_vectors(subwords, tmp_path / "a.w2s")
    for name in ("a.kv", "a.w2s"):
        np.testing.assert_array_equal(w2s.load_vectors(tmp_path / name)["A123"], subwords["A123"])
    with pytest.warns(InputWarning, match="n-grams"):
        w2s.save_vectors(subwords, tmp_path / "a.txt")


@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.tsv", "a.vec.gz", "a.w2s"])
@pytest.mark.parametrize("seed", range(3))
def test_what_we_write_we_read_back(tmp_path, name, seed):
    random = np.random.default_rng(seed)
    words = random.permutation(["1990", "nan", "cafe\u0301", "#", '"', "a,b", "語", "-1.5", "x\u00a0y"]).tolist()
    vectors = keyed(words, random.normal(0, 10.0**seed, (9, 1 + 2 * seed)), np.arange(9, 0, -1) ** 2)
    w2s.save_vectors(vectors, tmp_path / name)
    back = w2s.load_vectors(tmp_path / name)
    assert back.index_to_key == words
    np.testing.assert_array_equal(back.vectors, vectors.vectors)


def test_our_own_file_keeps_sparse_counts_and_refuses_damage(tmp_path, counts):
    w2s.save_vectors(counts, path := tmp_path / "a.w2s")
    back = w2s.load_vectors(path)
    assert (back.contexts, back.about, list(word_counts(back))) == (
        counts.contexts,
        counts.about,
        list(word_counts(counts)),
    )
    np.testing.assert_array_equal(dense(back.vectors), dense(counts.vectors))
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(w2s.InputError, match="not a whole"):
        w2s.load_vectors(path)


def test_rounding_errs_by_half_a_step_at_most(tmp_path, wiki):
    saving.write(some := keyed(wiki.index_to_key[:500], wiki.vectors[:500], np.ones(500)), tmp_path / "a.w2s", 0.2)
    errors = np.abs(saving.read(tmp_path / "a.w2s").vectors - some.vectors)
    assert 0 < (errors / np.sqrt((some.vectors**2).mean(axis=1, keepdims=True))).max() <= 0.1001
    assert zipfile.ZipFile(tmp_path / "a.w2s").getinfo("vectors.npy").compress_size < some.vectors.size * 5 / 8


def test_numbers_without_words_are_refused(tmp_path):
    (tmp_path / "a.tsv").write_text("0.1\t0.2\t0.3\n-0.4\t0.5\t0.6\n")
    with pytest.raises(w2s.InputError, match=r"a\.metadata\.tsv"):
        w2s.load_vectors(tmp_path / "a.tsv")


def test_a_blank_word_and_one_odd_row_cost_only_themselves(tmp_path):
    (tmp_path / "a.vec").write_text("22 2\n  1 2\nodd 1\n" + "".join(f"w{n} {n} 1\n" for n in range(20)))
    with pytest.warns(InputWarning, match="Left out 1 .* line 3"):
        assert w2s.load_vectors(tmp_path / "a.vec").index_to_key == [f"w{n}" for n in range(20)]


@pytest.mark.parametrize("order", [sorted, lambda words: sorted(words, key=hash), list])
def test_the_order_of_a_file_is_taken_for_frequency_only_if_it_is(tmp_path, google, order):
    (tmp_path / "a.txt").write_text("".join(f"{word} 1\n" for word in order(google.index_to_key[:3000])), "utf-8")
    for vectors in (
        w2s.load_vectors(tmp_path / "a.txt"),
        KeyedVectors.load_word2vec_format(tmp_path / "a.txt", no_header=True),
    ):
        the, river = rarity(vectors, ["the", "river"])
        assert the < 0.05 and river > 0.8


def test_an_alphabetical_file_in_another_language_says_that_it_has_no_weights(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"wort{n:03} 1\n" for n in range(100)))
    with pytest.warns(InputWarning, match="order of frequency"):
        assert np.ptp(rarity(w2s.load_vectors(tmp_path / "a.txt"), ["wort000", "wort099"])) == 0


def test_the_shipped_vectors_are_whole_and_sensible(wiki):
    assert len(wiki) >= 80_000 and wiki.vector_size == 300 and wiki.about["words"] > 99_000_000
    assert word_counts(wiki)[0] / word_counts(wiki).sum() == pytest.approx(0.07, abs=0.015)
    assert "walk" in dict(wiki.most_similar("walked", topn=5)) and wiki.similarity("walked", "walk") < 0.9
    rivals = (w2s.load_vectors(name, limit=15_000) for name in ("wiki", "wiki-bow5"))
    assert w2s.tables.gap(*rivals, "google-analogies").loc["mean", "verdict"] == "better"
    assert w2s.evaluate(wiki, "simlex999")["score"].item() > 0.42
    with warnings.catch_warnings(action="error"):
        for name in ("wiki-bow5", "wiki-deps"):
            assert len(other := w2s.load_vectors(name)) >= 30_000
            assert len(w2s.neighbours(other, ["Hogwarts", "Turing", "Batman"])) == 15


@pytest.mark.parametrize(
    ("unseen", "meant"),
    [
        ("libary", "library"),
        ("tomatoe", "tomato"),
        ("accomodattion", "accommodation"),
        ("Hte", "the"),
        ("penguinlike", "penguin"),
        ("unhobbitish", "hobbit"),
    ],
)
def test_an_unseen_word_is_near_the_one_that_was_meant(wiki, unseen, meant):
    assert unseen not in wiki and wiki.similarity(unseen, meant) > 0.6


def test_gibberish_gets_no_vector(wiki):
    with pytest.raises(KeyError):
        wiki["qzxwvk"]


def test_a_subset_forgets_its_guesses_from_words_that_it_lost(wiki):
    assert wiki.spell("xylophonne") is not None
    assert subset(wiki, slice(100)).spell("xylophonne") is None


@pytest.fixture(scope="module")
def every_kind(topics, counts, subwords, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    plain = w2s.train(topics, w2s.Window(2), "count", vector_size=8)
    w2s.save_vectors(plain, folder / "a.txt")
    plain.save(str(folder / "a.kv"))
    fasttext = FastText(list(topics.sample(2000).sentences()), vector_size=8, bucket=99, epochs=1, workers=1)
    save_facebook_model(fasttext, str(folder / "a.bin"))
    return {
        "plain": plain,
        "sparse": counts,
        "subwords": subwords,
        "lookalikes": keyed(plain.index_to_key, plain.vectors, word_counts(plain), LookalikeVectors),
        "joined": w2s.join_vectors(plain, subwords),
        "retrofitted": w2s.retrofit(KeyedVectors.load(str(folder / "a.kv")), synonyms={"a1": "b1"}),
        **{name: w2s.load_vectors(folder / name) for name in ("a.txt", "a.kv", "a.bin")},
    }


def test_fasttext_composes_in_lower_case_only_if_it_records_that(every_kind):
    new, stored = every_kind["a.bin"], copy.deepcopy(every_kind["a.bin"])
    del stored.about["lowercase"]  # as within a Composer that an earlier release saved
    np.testing.assert_array_equal(*embed(new, ["Zq77", "zq77"]))
    np.testing.assert_array_equal(embed(stored, ["Zq77"])[0], FastTextKeyedVectors.get_vector(new, "Zq77"))
    assert not np.allclose(*embed(stored, ["Zq77", "zq77"]))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "ask",
    [
        lambda v, a, b, c: v.most_similar(a),
        lambda v, a, b, c: v.most_similar([(a, 2.0), b], negative=[c], topn=40),
        lambda v, a, b, c: v.most_similar_cosmul(a),
        lambda v, a, b, c: v.most_similar_cosmul(positive=[a, b], negative=c, topn=40),
        lambda v, a, b, c: v.similar_by_word(a),
        lambda v, a, b, c: v.similar_by_key(a, restrict_vocab=30),
        lambda v, a, b, c: v.closer_than(a, b),
        lambda v, a, b, c: v.rank(a, b),
        lambda v, a, b, c: v.doesnt_match([a, b, c]).lower(),
        lambda v, a, b, c: v.most_similar_to_given(a, [b, c]).lower(),
        lambda v, a, b, c: v.relative_cosine_similarity(a, b),
        lambda v, a, b, c: v.n_similarity([a, b], [c]),
        lambda v, a, b, c: v.distances(a, [b, c]).tolist(),
        lambda v, a, b, c: (a in v, v[a].tolist(), v.get_vecattr(a, "count")),
    ],
)
def test_capitals_change_nothing_in_lower_case_vectors(every_kind, ask):
    for kind, vectors in every_kind.items():
        assert ask(vectors, "A1", "B2", "A3") == ask(vectors, "a1", "b2", "a3"), kind


def test_nor_do_they_in_an_unseen_word(every_kind, wiki):
    for vectors in (every_kind["subwords"], every_kind["a.bin"]):
        assert vectors.most_similar("A1B2") == vectors.most_similar("a1b2")
    assert wiki.most_similar(["King", "WOMAN"], "Man")[0][0] == "queen"


def test_the_spelling_that_is_written_wins_and_turkish_keeps_its_dots(vectors_of):
    vectors = vectors_of(**{"Apple": [1, 0], "apple": [1, 1], "kir": [0, 1], "kır": [0, 2]})
    assert vectors.most_similar("Apple")[0][0] == "apple"
    vectors.about["pipeline"] = "blank:tr"
    assert (vectors.get_index("KİR"), vectors.get_index("KIR")) == (2, 3)
