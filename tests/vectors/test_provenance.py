import json
import zipfile

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors

import w2s_helpers as w2s
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.lookup import embed, guesses, subset
from w2s_helpers.vectors.provenance import TEACHER, Provenance, provenance, record

WORDS = ["the", "cat", "dog", "hot_dog"]


def made(seed=0, **facts):
    vectors = keyed(WORDS, np.random.default_rng(seed).normal(size=(4, 5)), np.array([9000, 30, 20, 10]))
    record(vectors, **facts)
    return vectors


def test_gensims_vectors_are_english_and_from_text_alone():
    found = provenance(KeyedVectors(3))
    assert (found.pipeline, found.track, found.weighted) == ("en_core_web_sm", "text alone", False)


def test_about_is_a_dict_that_a_user_may_write():
    vectors = made()
    vectors.about["pipeline"] = "blank:fr"
    vectors.about["note"] = "mine"
    assert provenance(vectors) == Provenance(pipeline="blank:fr")
    with pytest.raises(TypeError, match="pipline"):
        record(vectors, pipline="blank:de")


def test_training_records_how_the_corpus_was_split(tmp_path):
    corpus = w2s.load_corpus(["l'homme mange un pain perdu"] * 20, pipeline="blank:fr", phrases=["pain perdu"])
    w2s.save_vectors(w2s.train(corpus, w2s.Window(2), "count"), tmp_path / "a.w2s")
    found = provenance(w2s.load_vectors(tmp_path / "a.w2s"))
    assert (found.pipeline, found.phrases) == ("blank:fr", ["pain_perdu"])


@pytest.mark.parametrize(
    "change",
    [
        lambda vectors: subset(vectors, slice(1, None)),
        lambda vectors: w2s.retrofit(vectors, synonyms={"cat": "dog"}),
        lambda vectors: w2s.join_vectors(vectors, vectors),
    ],
)
def test_every_fact_goes_along_and_the_source_is_untouched(change):
    facts = {"corpus": "mine", "pipeline": "blank:de", "phrases": ["hot_dog"], "wordnet": True, "weighted": True}
    facts |= {"track": TEACHER, "teacher": "big", "teacher_file": "model.onnx", "teacher_revision": "abc"}
    source = made(**facts)
    result = change(source)
    assert provenance(result) == Provenance(**facts)

    result.add_vectors(["new"], np.ones((1, result.vector_size)))
    result.set_vecattr("cat", "count", 1)
    result.about["phrases"].append("new")
    assert (source.index_to_key, len(source.key_to_index), source.get_vecattr("cat", "count")) == (WORDS, 4, 30)
    assert source.about["phrases"] == ["hot_dog"]


def test_several_parents_give_what_is_true_of_the_whole():
    first = made(corpus="a", recipe="tuned")
    first.about["epochs"] = 5
    other = made(corpus="b", recipe="tuned", track=TEACHER, teacher="big")
    expected = {"counts": "counted", "recipe": "tuned", "track": TEACHER, "teacher": "big", "weighted": False}
    assert w2s.join_vectors(first, other).about == expected


@pytest.mark.parametrize("other", [made(1), made(1, weighted=True)])
def test_joined_vectors_are_weighed_once(other):
    taught = made(weighted=True)
    joined = w2s.join_vectors(other, taught)
    sums = [w2s.Composer(joined, method).fit([]).transform(["the cat"])[0] for method in ("sif", "mean")]
    assert np.corrcoef(sums)[0, 1] == pytest.approx(1)
    if not provenance(other).weighted:
        assert np.ptp(np.linalg.norm(joined.vectors, axis=1) / np.linalg.norm(taught.vectors, axis=1)) < 1e-5


@pytest.mark.parametrize(
    ("name", "context", "settings"),
    [
        ("words.json", w2s.Window(1), {"method": "count"}),
        ("contexts.json", w2s.Window(1), {"method": "count", "reduction": None}),
        ("ngrams.json", w2s.Subword(1, 2, 3), {"vector_size": 4, "sample": 0}),
    ],
)
def test_a_file_with_a_name_edited_out_is_refused(tmp_path, name, context, settings):
    w2s.save_vectors(w2s.train(["ab cd ef gh"] * 20, context, **settings), tmp_path / "a.w2s")
    with zipfile.ZipFile(tmp_path / "a.w2s") as whole, zipfile.ZipFile(tmp_path / "b.w2s", "w") as edited:
        names = json.loads(whole.read(name))
        del (names["ngrams"] if isinstance(names, dict) else names)[1]
        for file in whole.namelist():
            edited.writestr(file, json.dumps(names) if file == name else whole.read(file))
    with pytest.raises(w2s.InputError, match=r"not a whole .* it has \d+ (words|contexts|n-grams) and"):
        w2s.load_vectors(tmp_path / "b.w2s")


def test_numpy_numbers_and_half_an_emoji_are_stored(tmp_path):
    vectors = keyed(["a\ud83d", "b"], np.eye(2), np.ones(2, int))
    vectors.about["year"] = np.int64(1990)
    w2s.save_vectors(vectors, tmp_path / "a.w2s")
    back = w2s.load_vectors(tmp_path / "a.w2s")
    assert (back.index_to_key, back.about["year"]) == (["a\ud83d", "b"], 1990)


def test_fasttext_without_ngrams_guesses_nothing():
    with_ngrams, without = (FastText([WORDS], vector_size=4, min_count=1, bucket=50, max_n=n).wv for n in (4, 0))
    assert guesses(with_ngrams, ["cat", "cats", "x\ud83d"]) == {"cats": "its n-grams", "x\ud83d": "its n-grams"}
    assert guesses(without, ["cat", "cats"]) == {}
    assert embed(without, ["cat", "cats"]).any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("name", ["a.w2s", "a.kv"])
def test_a_word_that_a_user_added_is_saved_too(tmp_path, name):
    vectors = made()
    vectors.add_vectors(["new"], np.ones((1, 5)))
    w2s.save_vectors(vectors, tmp_path / name) if name == "a.w2s" else vectors.save(str(tmp_path / name))
    assert w2s.load_vectors(tmp_path / name).expandos["count"].tolist() == [9000, 30, 20, 10, 0]
