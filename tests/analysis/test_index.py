import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

import w2s_helpers as w2s
from w2s_helpers.analysis import index as module
from w2s_helpers.analysis.index import cut
from w2s_helpers.composition.base import SentenceEncoder
from w2s_helpers.composition.bm25 import BM25
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors.kinds import keyed


@pytest.fixture
def animals(vectors_of):
    return vectors_of(dog=[1, 0, 0], puppy=[0.9, 0.1, 0], tax=[0, 1, 0], rain=[0, 0, 1], order=[1, 1, 1])


class Topics(SentenceEncoder):
    """It knows what a text is about, and no names."""

    def _encode(self, texts):
        return np.array([[1, "dog" in text or "puppy" in text, "tax" in text] for text in texts], np.float32)


def test_unseen_words_are_not_taken_for_each_other(animals):
    hybrid = w2s.Composer(animals, "hybrid").fit(["order dog", "order tax"])
    codes = np.random.default_rng(0).choice(900_000, 2000, replace=False) + 100_000
    texts = [f"order XK{code}" for code in codes]
    assert w2s.duplicates(hybrid, [*texts, texts[7]], 0.9)[["first_row", "second_row"]].to_numpy().tolist() == [
        [7, 2000]
    ]


def test_pairs_refer_to_their_texts_and_do_not_copy_them(animals):
    texts = ["dog " + "x" * 990 + " rain"] * 200
    pairs = w2s.duplicates(w2s.Composer(animals), texts)
    assert len(pairs) == 200 * 199 // 2
    assert all(text is texts[0] for text in [*pairs["first"], *pairs["second"]])


@pytest.mark.parametrize("block", [3, 4096])
def test_the_limit_counts_each_pair_once(animals, monkeypatch, block):
    monkeypatch.setattr(module, "MOST_PAIRS", 45)
    monkeypatch.setattr(module, "_BLOCK", block)
    assert len(w2s.duplicates(animals, ["dog"] * 10 + ["tax"], 1)) == 45
    for texts in (["dog"] * 11, ["dog"] * 10 + ["Dog!"]):
        with pytest.raises(w2s.InputError, match="Over 45 pairs"):
            w2s.duplicates(animals, texts, 1)


@pytest.mark.parametrize("topn", [1, 7, np.int64(200), 10**9])
def test_hits_are_in_order_and_of_equals_the_earlier_is_first(animals, topn, monkeypatch):
    monkeypatch.setattr(module, "_BLOCK", 70)
    texts = np.random.default_rng(0).choice(["dog", "puppy", "tax"], 300).tolist()
    expected = sorted(range(300), key=lambda row: ["dog", "puppy", "tax"].index(texts[row]))
    assert w2s.search(w2s.Composer(animals), "dog", texts, topn)["text_row"].tolist() == expected[:topn]


@pytest.mark.parametrize(
    "holder",
    [list, iter, np.array, pd.Series, pd.DataFrame, lambda texts: dict(enumerate(texts)).values()],
)
def test_whatever_holds_the_texts_gives_the_same(animals, holder):
    composer = w2s.Composer(animals)
    assert w2s.search(composer, holder(["puppy"]), holder(["tax", "dog"]), 1)["text"].tolist() == ["dog"]
    assert composer.similarity(holder(["dog", "tax"]), holder(["dog", "rain"])).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"a": "dog", "b": "tax"}, "values"),
        (pd.DataFrame({"id": [1, 2], "text": ["dog", "tax"]}), "one column.*'id', 'text'"),
        ("ab", "one str|brackets"),
        (b"ab", "one bytes"),
        (None, "one NoneType"),
        (["dog", 7], "7"),
    ],
)
def test_what_would_be_misread_as_texts_is_refused(animals, texts, cause):
    composer = w2s.Composer(animals)
    with pytest.raises(w2s.InputError, match=cause):
        w2s.search(composer, "dog", texts)
    with pytest.raises(w2s.InputError, match=cause):
        w2s.duplicates(composer, texts)
    with pytest.raises(w2s.InputError, match=cause):
        composer.similarity(texts, texts)


@pytest.mark.parametrize("setting", [{"topn": 2.5}, {"topn": 0}, {"exact": 2}, {"exact": "a"}, {"passage_words": 0}])
def test_a_bad_setting_is_named(animals, setting):
    with pytest.raises(w2s.InputError, match=next(iter(setting))):
        w2s.search(animals, "dog", ["dog"], **setting)


def test_half_an_emoji_and_missing_cells_keep_their_rows(animals):
    texts = ["tax \ud83d", pd.NA, "dog \ud83d", "dog \ud83d"]
    with pytest.warns(InputWarning, match="Left out 1 of the texts"):
        assert w2s.search(animals, "dog\ud83d", texts, 1, exact=0.5)["text_row"].tolist() == [2]
        assert w2s.duplicates(animals, texts)["second"].tolist() == ["dog \ud83d"]


def test_a_sentence_encoder_is_helped_by_shared_stems_unless_told_not_to_be():
    texts = ["the tax of Ulm", "a dog from Riga", "a puppy from Ulm that barked", "rain"]
    mixed = w2s.search(Topics(), "dogs barking in Ulm", texts)
    assert mixed["text_row"].tolist()[:2] == [2, 1]
    assert mixed["score"].is_monotonic_decreasing and mixed["score"][0] == pytest.approx(1)
    np.testing.assert_allclose(mixed["cosine"], Topics().similarity(mixed["query"], mixed["text"]), atol=1e-6)
    assert w2s.search(Topics(), "dogs barking in Ulm", texts, exact=0)["text_row"].tolist() == [1, 2, 3, 0]
    assert w2s.search(Topics(), "a hotdog", texts, 2)["text_row"].tolist() == [1, 2]  # no stem is shared
    assert w2s.duplicates(Topics(), texts)[["first_row", "second_row"]].to_numpy().tolist() == [[1, 2]]


def test_the_mixed_score_is_as_documented(vectors_of):
    rows = np.random.default_rng(0).standard_normal((9, 5)) + 1
    words = [f"w{number}" for number in range(9)]
    composer = w2s.Composer(vectors_of(**dict(zip(words, rows, strict=True))))
    hits = w2s.search(composer, "w0 w1", words, 9, exact=0.4).sort_values("text_row")

    def scaled(scores):
        return (scores - scores.mean()) / (scores.max() - scores.mean())

    by_words, by_meaning = scaled(np.array([1, 1, *[0] * 7])), scaled(cosine_similarity(rows, [rows[:2].sum(0)])[:, 0])
    first = 0.4 * by_words + 0.6 * by_meaning
    best = np.argsort(-first)[:3]
    likeness = cosine_similarity(normalize(rows) - normalize(rows).mean(0))[:, best] @ first[best].clip(0) ** 2
    np.testing.assert_allclose(hits["score"], 0.4 * by_words + 0.3 * by_meaning + 0.3 * scaled(likeness), atol=1e-5)


@pytest.mark.parametrize("texts", [["dog"], ["dog"] * 5, ["dog", "tax"], ["dog", "puppy", "puppy", "puppy", "tax"]])
def test_the_query_itself_comes_first_among_few_or_equal_texts(animals, texts):
    hits = w2s.search(w2s.Composer(animals), "dog", texts, exact=0.5)
    assert hits["text_row"].tolist() == list(range(len(texts))) and hits["score"].notna().all()


def test_a_long_text_is_found_by_its_best_passage(animals):
    texts = ["puppy tax", "", "rain " * 40 + "tax.\nThe dog, the dog. " + "tax " * 40, "rain"]
    composer = w2s.Composer(animals)
    with pytest.warns(InputWarning, match="Left out 1"):
        assert w2s.search(composer, "dog", texts, 1)["text_row"].item() == 0
        hits = w2s.search(composer, "dog", texts, passage_words=6)
    assert hits["text_row"].tolist() == [2, 0, 3]
    assert hits["passage"][0] == "The dog, the dog." and hits["text"][0] == texts[2]


@pytest.mark.parametrize("most", [1, 2, 7, 1000])
def test_passages_hold_every_word_once(most):
    words = np.random.default_rng(most).choice(["a", "b.", "c?”", "d,"], 200).tolist()
    passages = [passage.split() for passage in cut(" \n".join(words), most)]
    assert [word for passage in passages for word in passage] == words
    assert max(map(len, passages)) <= most


def test_each_side_may_have_an_encoder_of_its_own(animals, vectors_of):
    german = vectors_of(hund=[1, 0.1, 0], steuer=[0, 1, 0.1], regen=[0.1, 0, 1])
    for pair in [(animals, german), [w2s.Composer(animals, "whitened"), w2s.Composer(german, "whitened")]]:
        hits = w2s.search(pair, ["rain", "puppy", "tax"], ["Hund", "Steuer", "Regen", "Hund Steuer"], 1)
        assert hits["text"].tolist() == ["Regen", "Hund", "Steuer"]
    with pytest.raises(w2s.InputError, match="have 3 and 1 dimensions"):
        w2s.search((animals, TfidfVectorizer()), "dog", ["Hund"])
    with pytest.raises(w2s.InputError, match="not 3"):
        w2s.search((animals,) * 3, "dog", ["Hund"])


@pytest.mark.filterwarnings("error::w2s_helpers.machine.errors.InputWarning")
def test_sides_in_another_script_are_not_called_foreign():
    words = ["".join(letters) for letters in itertools.product("абвгдежзи", repeat=3)]
    vectors = keyed(words, np.random.default_rng(0).standard_normal((len(words), 40)), np.ones(len(words), int))
    assert w2s.search((vectors, vectors), "бег", words, 1)["text"].item() == "бег"


def test_two_sides_that_were_trained_apart_get_a_message():
    words = [f"w{number}" for number in range(50)]
    pair = [keyed(words, np.random.default_rng(seed).standard_normal((50, 40)), np.ones(50, int)) for seed in (0, 1)]
    with pytest.warns(InputWarning, match="one space"):
        w2s.search(pair, "w1", words)


@pytest.mark.slow
def test_by_default_the_built_in_encoder_searches_cranfield_as_well_as_bm25(real_data):
    cranfield = w2s.load_benchmark("cranfield")
    with pytest.warns(InputWarning, match="Left out 2 of the texts"):  # two abstracts are empty
        hits = w2s.search(w2s.load_encoder(), cranfield.queries(), cranfield.documents, topn=10)
    places = np.zeros((len(cranfield.queries()), len(cranfield.documents)))
    places[hits["query_row"], hits["text_row"]] = 11 - hits["rank"]
    by_words = BM25(cranfield.documents.tolist()).scores(cranfield.queries())
    bm25 = cranfield.ranking_scores(lambda asked: by_words[asked]).mean()
    assert cranfield.ranking_scores(lambda asked: places[asked]).mean() >= bm25 > 0.33


@pytest.fixture(scope="module")
def prose():
    pairs = w2s.load_benchmark("plain-pairs-dev").items[:120]
    return [*pairs["first"], *pairs["second"], *pairs["first"][:5]]


@pytest.fixture
def small_blocks(monkeypatch):
    for name, size in {"_BLOCK": 64, "_TEXTS_AT_ONCE": 100, "_CELLS_AT_ONCE": 10_000, "_FEEDBACK_DEPTH": 50}.items():
        monkeypatch.setattr(module, name, size)


def assert_same_answers(index, other, queries):
    for options in [{}, {"exact": 0.5}, {"passage_words": 12}]:
        hits = [each.search(queries, **options) for each in (index, other)]
        pd.testing.assert_frame_equal(*hits, atol=1e-4)
    pairs = [
        each.duplicates(0.8).sort_values(["first_row", "second_row"], ignore_index=True) for each in (index, other)
    ]
    pd.testing.assert_frame_equal(*pairs, atol=1e-4)


@pytest.mark.parametrize("kind", ["hybrid", "mean", "tf-idf"])
def test_search_and_duplicates_equal_brute_force(prose, wiki, kind, small_blocks):
    encoder = (TfidfVectorizer() if kind == "tf-idf" else w2s.Composer(wiki, kind)).fit(prose)
    cosines = cosine_similarity(encoder.transform(prose))
    index = w2s.Index(encoder, prose)
    np.testing.assert_allclose(cosine_similarity(index.vectors), cosines, atol=1e-5)
    found = index.search(prose[:50], 3, exact=0)
    np.testing.assert_allclose(found["cosine"], -np.sort(-cosines[:50])[:, :3].ravel(), atol=2e-5)
    np.testing.assert_allclose(found["cosine"], cosines[found["query_row"], found["text_row"]], atol=1e-5)
    pairs = index.duplicates(0.8)[["first_row", "second_row"]].to_numpy().tolist()
    assert sorted(pairs) == np.argwhere(np.triu(cosines, 1) >= 0.8 - 1e-6).tolist() != []


def test_texts_with_no_known_word_are_named_and_keep_their_places(animals):
    with pytest.warns(InputWarning, match="2 of the texts"), pytest.warns(InputWarning, match="1 of the queries"):
        found = w2s.search(w2s.Composer(animals), ["qqq", "puppy"], [None, "zzz", "a dog", "a tax"], 9)
    assert found[["query_row", "text_row"]].to_numpy().tolist() == [[1, 2], [1, 3]]


@pytest.mark.parametrize("kind", ["built in", "hybrid"])
def test_adding_and_saving_give_the_answers_of_an_index_built_afresh(prose, wiki, kind, small_blocks, tmp_path):
    words = {word.lower() for text in prose for word in text.split()} & wiki.key_to_index.keys()
    few = keyed(sorted(words), wiki[sorted(words)], np.ones(len(words), int))
    encoder = w2s.load_encoder() if kind == "built in" else few
    w2s.Index(encoder, prose[:70]).add(prose[70:71]).add([]).save(tmp_path)
    grown = w2s.load_index(tmp_path)
    grown.search("the city", passage_words=12)
    grown.add(prose[71:]).save(tmp_path)
    queries = [*prose[:8], *(text[:20] for text in prose[-60::6])]
    afresh = w2s.Index(encoder, prose)
    assert_same_answers(grown, afresh, queries)
    assert_same_answers(w2s.load_index(tmp_path), afresh, queries)


def test_each_text_is_encoded_once():
    seen = []

    class Watched(Topics):
        def _encode(self, texts):
            seen.extend(texts)
            return super()._encode(texts)

    index = w2s.Index(Watched(), ["a dog", "a tax"]).add(["a puppy"])
    index.search("rain"), index.duplicates(), index.vectors
    assert seen == ["a dog", "a tax", "a puppy", "rain"]


def test_a_failed_add_and_a_later_fit_change_nothing(animals):
    class Fragile(Topics):
        def _encode(self, texts):
            return super()._encode(texts) * (np.nan if "storm" in texts else 1)

    index = w2s.Index(Fragile(), ["a dog"])
    with pytest.raises(w2s.InputError, match="NaN"):
        index.add(["rain", "storm"])
    assert index.add(["tax"]).search("tax")["text_row"].tolist() == [1, 0]

    composer = w2s.Composer(animals, "sif").fit(["dog", "puppy"])
    index = w2s.Index(composer, ["dog rain", "tax order"])
    before = index.search("puppy tax")
    composer.fit(["tax", "rain tax"])
    pd.testing.assert_frame_equal(index.search("puppy tax"), before)


@pytest.mark.parametrize(("names", "next_name"), [(["x", "y"], 2), ([7, 3], 8), ([("a", 1), ("a", 2)], 2)])
def test_a_series_names_the_rows_of_an_index_but_not_of_a_search(animals, names, next_name, tmp_path):
    texts = pd.Series(["tax", "dog \ud83d"], pd.Index(names), object)
    w2s.Index(w2s.Composer(animals), texts).save(tmp_path)
    index = w2s.load_index(tmp_path).add(["dog"])
    hits = index.search(pd.Series({"pet": "puppy"}), 1)
    assert hits[["query_row", "text_row", "text"]].to_numpy().tolist() == [["pet", names[1], "dog \ud83d"]]
    assert index.duplicates()[["first_row", "second_row"]].to_numpy().tolist() == [[names[1], next_name]]
    assert w2s.search(w2s.Composer(animals), "puppy", texts, 1)["text_row"].item() == 1
    with pytest.raises(w2s.InputError, match="already has rows named"):
        index.add(texts)


def test_two_encoders_and_passages_are_saved(animals, vectors_of, tmp_path):
    german = vectors_of(hund=[1, 0.1, 0], steuer=[0, 1, 0.1])
    w2s.Index((animals, german), ["Steuer", "Steuer Steuer. Hund Hund."], passage_words=np.int64(2)).save(tmp_path)
    assert w2s.load_index(tmp_path).search("puppy", 1)["passage"].item() == "Hund Hund."


def test_what_cannot_be_saved_leaves_the_old_index(animals, tmp_path):
    w2s.Index(animals, ["dog", "tax"]).save(tmp_path)
    with pytest.raises(w2s.InputError, match="without a pickle"):
        w2s.Index(TfidfVectorizer(), ["rain"]).save(tmp_path)
    assert w2s.load_index(tmp_path).texts.tolist() == ["dog", "tax"]


STORED = Path(__file__).parents[1] / "stored" / "index-v1"


def test_format_1_opens(tmp_path):
    index = w2s.load_index(shutil.copytree(STORED, tmp_path / "index"))
    hits = index.search("puppy", 2)
    assert hits["text_row"].tolist() == ["b", "c"]
    assert hits["cosine"].tolist() == pytest.approx([1.4 / 2**0.5, 0.8], abs=1e-3)
    assert index.add(["puppy"]).search("puppy", 1)["text_row"].item() == 3


@pytest.mark.parametrize("lost", ["index.json", "texts.json", "vectors-000000.npy", "encoder"])
def test_a_damaged_or_newer_index_is_refused(lost, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "index")
    (folder / lost).rename(tmp_path / lost)
    with pytest.raises(w2s.InputError, match="damaged"):
        w2s.load_index(folder)
    (folder / "index.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(w2s.InputError, match="newer release"):
        w2s.load_index(folder)


LONG_WAY_ROUND = "My neighbour kindly took in the boxes while we were abroad, and she says that {} is what they said."
DECOYS = ["ok", "see QT17", "ref 55", "I write C code", "C is hard", "my refund", "refund please", "who is it?", "TR"]


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("TR5520", "TR5520"),
        ("tr5520", "ref:TR5520/2"),
        ("90417", "#90417"),
        ("INV-77-B", "inv-77-b"),
        ("C#", "C#"),
        ("C++", "(c++)"),
        ("The Who", "the Who"),
        ("Zbigniew", "Zbigniew's"),
        ("my refund for TR5520", "TR5520"),
        ("write C# code", "C#"),
    ],
)
def test_a_text_that_holds_the_query_or_its_code_comes_first(query, written):
    texts = [*DECOYS, "TR55201 and 904170", LONG_WAY_ROUND.format(written)]
    hits = w2s.search(w2s.load_encoder(), query, texts)
    assert hits["text"][0] == texts[-1] and hits["score"].is_monotonic_decreasing


def test_a_code_is_found_even_if_the_vectors_know_no_word_of_it(animals):
    assert w2s.search(w2s.Composer(animals), "TR5520", ["dog", "tax TR5520"])["text_row"].tolist() == [1]


def test_a_phrase_runs_across_passages_but_not_across_texts():
    texts = ["old red", "barn red", "x y z old red barn"]
    hits = w2s.search(Topics(), "red barn", texts, passage_words=5)
    assert hits["text_row"][0] == 2 and hits["score"][1] <= 1


def test_foreign_rows_are_counted():
    texts = [
        "The kettle leaks at the base.",
        "La mesa tiene una pata rota y nadie contesta.",
        "Los libros son para una amiga.",
    ]
    with pytest.warns(InputWarning, match="2 of 12 texts"):
        w2s.Index(w2s.load_encoder(), texts[:1] * 10 + texts[1:])


def test_long_texts_are_duplicates_only_if_they_share_their_wording():
    speeches = [text.split()[:1500] for text in w2s.load_table("speeches")["text"][:12]]
    edited = ["marmalade" if at % 100 == 50 else word for at, word in enumerate(speeches[3])]
    index = w2s.Index(w2s.load_encoder(), map(" ".join, [*speeches, edited]))
    assert (np.triu(cosine_similarity(index.vectors), 1) > 0.8).sum() > 5
    assert index.duplicates(0.8)[["first_row", "second_row"]].to_numpy().tolist() == [[3, 12]]


def test_a_name_that_the_vectors_lack_is_found_word_for_word(animals):
    texts = ["dog", "tax for Okonkwo", "rain"]
    assert w2s.search(w2s.Composer(animals), "okonkwo", texts)["text_row"].tolist() == [1]


def test_words_that_differ_in_a_vowel_sign_are_not_the_same_word(animals):
    texts = ["dog कम", "tax काम।", "rain कमी", "dog कामना"]
    assert w2s.search(w2s.Composer(animals, guess=False), "काम", texts)["text_row"].tolist() == [1]


def test_an_index_of_one_encoder_replaces_one_of_two(animals, tmp_path):
    w2s.Index((animals, animals), ["dog"]).save(tmp_path)
    w2s.load_index(tmp_path)
    w2s.Index(animals, ["tax", "dog"]).save(tmp_path)
    assert w2s.load_index(tmp_path).search("puppy", 1)["text"].item() == "dog"


def test_a_folder_without_an_index_is_called_that(tmp_path):
    with pytest.raises(w2s.InputError, match="is not a saved index"):
        w2s.load_index(tmp_path / "nowhere")
