import shutil
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import spacy

import w2s_helpers as w2s
from w2s_helpers.corpora import load, sampling, shard
from w2s_helpers.corpora.load import parse_texts


def sentences(source, **options):
    return list(w2s.load_corpus(source, **options).sentences())


def test_strings_are_tokenised_and_not_read_as_letters():
    assert sentences(["The cat sat. It didn't purr!"]) == [["The", "cat", "sat"], ["It", "did", "n't", "purr"]]


def test_token_lists_generators_and_series_agree():
    expected = [["a", "b"], ["c"]]
    assert sentences(map(list, [("a", "b"), ("c",)])) == expected
    assert sentences(pd.Series(["a b", None, "c"])) == expected
    assert sentences(pd.Series([["a", "b"], [], ["c"]])) == expected


@pytest.mark.parametrize("source", [[1, 2], [["a", 3]], [["a", np.nan]], pd.DataFrame({"text": ["a"]}), {"a": "b"}, 5])
def test_what_is_not_text_is_refused(source):
    with pytest.raises(w2s.InputError):
        w2s.load_corpus(source)


def test_numpys_numbers_missing_values_and_half_an_emoji():
    texts = ["a b \ud83d", np.nan, pd.NA, pd.NaT, "c d", np.str_("e f")]
    assert (
        sentences(texts, words=np.int64(3), seed=np.int32(1)) == sentences(texts, words=3.0) == [["a", "b"], ["c", "d"]]
    )
    assert sentences(texts, phrases=(phrase for phrase in ["c d"]))[1] == ["c_d"]


@pytest.mark.parametrize(
    "wrong", [{"words": np.nan}, {"words": 5, "seed": "x"}, {"phrases": [np.nan]}, {"encoding": "x"}]
)
def test_a_wrong_argument_is_refused_before_any_text_is_read(wrong):
    texts = iter(["a b"])
    with pytest.raises(w2s.InputError):
        w2s.load_corpus(texts, **wrong)
    assert list(texts) == ["a b"]


def test_counts_keep_or_fold_case():
    corpus = w2s.load_corpus(["The cat saw the cat , the end"])
    assert corpus.words == 7
    assert corpus.counts().to_dict() == {"cat": 2, "the": 2, "The": 1, "saw": 1, "end": 1}
    assert corpus.counts(lowercase=True).head(2).to_dict() == {"the": 3, "cat": 2}


def test_counts_agree_with_the_sentences_across_shards(brown):
    assert brown.counts(True).to_dict() == Counter(word for words in brown.sentences(True) for word in words)
    assert brown.counts().sum() == brown.words


@pytest.mark.parametrize("seed", [0, 1])
def test_samples_are_nested_and_near_their_size(seed):
    small, large = (w2s.load_corpus("brown", words, seed=seed) for words in (30_000, 150_000))
    assert 30_000 <= small.words < 30_200
    first = list(small.sentences())
    assert list(large.sentences())[: len(first)] == first
    assert list(large.sample(30_000, seed).sentences()) == first


def test_quotes_and_accents_have_one_spelling():
    plain = 'She said "café" and didn\'t stop.'
    fancy = unicodedata.normalize("NFD", "She  said\u00a0“café” and didn’t stop.")
    assert sentences([fancy]) == sentences([plain])


def test_one_long_line_gives_the_same_sentences(tmp_path, monkeypatch):
    lines = [f"Sentence number {n} ends right here." for n in range(40_000)]
    (tmp_path / "long.txt").write_text(" ".join(lines))  # past spaCy's limit of a million characters
    assert sentences(tmp_path / "long.txt") == [line[:-1].split() for line in lines]


def test_text_without_full_stops_or_spaces_loses_nothing():
    assert sum(map(len, sentences(["word " * 50_000]))) == 50_000
    assert "".join(word for words in sentences(["x" * 250_000]) for word in words) == "x" * 250_000


def test_the_parse_lines_up_with_spacys_across_batches_and_shards(monkeypatch):
    monkeypatch.setattr(shard, "SHARD_CHARACTERS", 30_000)
    texts = [["Dogs", "chase", "cats"], ["The", "old", "man", "slept", "in", "the", "barn"]]
    nlp = spacy.load("en_core_web_sm")
    expected = [
        ([token.head.i for token in doc], [token.dep_ for token in doc]) for doc in map(nlp, map(" ".join, texts))
    ]
    assert [(parsed.heads, parsed.labels) for parsed in parse_texts(texts * 800)] == expected * 800


def test_another_language_is_tokenised_by_its_own_rules(tmp_path):
    spacy.blank("fr").to_disk(tmp_path / "french")
    corpus = w2s.load_corpus(["L'homme dort."], pipeline=str(tmp_path / "french"))
    assert list(corpus.sentences()) == [["L'", "homme", "dort"]]
    with pytest.raises(w2s.InputError, match="no dependency parser"):
        corpus.parse()
    with pytest.raises(w2s.MissingDataError, match="python -m spacy download xx_no_such_sm"):
        w2s.load_corpus(["Hallo"], pipeline="xx_no_such_sm")


def test_the_display_escapes_words():
    assert "<script>" not in w2s.load_corpus([["<script>", "x"]])._repr_html_()


def test_shards_keep_the_keys_that_decide_every_sample():
    assert w2s.load_corpus(["The dog chased the cat.", "The cat chased the dog."]).shards[0].key == (
        "fdc6268077c91ff79b70a645891b991d"  # as in tests/stored/cache-v1
    )


def test_a_shard_that_was_deleted_is_tokenised_again(empty_cache):
    shutil.rmtree(w2s.load_corpus(["One two.", "Three."]).shards[0].folder)
    assert sentences(["One two.", "Three."]) == [["One", "two"], ["Three"]]


def test_emoji_are_mentioned_also_when_the_corpus_comes_from_the_cache():
    for _ in range(2):
        with pytest.warns(UserWarning, match="Emoji such as 😀"):
            w2s.load_corpus(["so glad 😀"])


@pytest.fixture
def large_folder(tmp_path, monkeypatch):
    """A function that writes files of so many lines, at a scale where a hundred lines are a large file."""
    for module in (shard, load):
        monkeypatch.setattr(module, "SHARD_CHARACTERS", 400)
    for module in (sampling, load):
        monkeypatch.setattr(module, "PART_BYTES", 400)
        monkeypatch.setattr(module, "POOL_BYTES", 5000)
    monkeypatch.setenv("W2S_WORKERS", "1")

    def write(lengths, word="of"):
        (tmp_path / "texts").mkdir()
        for file, length in enumerate(lengths):
            lines = (f"file{file} line{line} {word} text\n" for line in range(length))
            (tmp_path / f"texts/{file:03}.txt").write_text("".join(lines))
        return tmp_path / "texts"

    return write


@pytest.mark.filterwarnings("ignore:This sample")
@pytest.mark.parametrize(
    ("lengths", "word"),
    [([100] * 10, "of"), ([4] * 250, "of"), ([1000], "of"), ([600, 0, *[10] * 40], "of"), ([25] * 10, "long" * 12)],
    ids=["large files", "small files", "one file", "unequal files", "long words"],
)
def test_a_sample_is_the_same_whether_or_not_the_rest_was_read(large_folder, empty_cache, lengths, word):
    folder = large_folder(lengths, word)
    small, large, other = (w2s.load_corpus(folder, words, seed=seed) for words, seed in [(200, 0), (900, 0), (200, 1)])
    assert 200 <= small.words < 204
    assert list(large.sentences())[:50] == list(small.sentences()) != list(other.sentences())

    whole = w2s.load_corpus(folder)
    in_order = [[f"file{file}", f"line{line}"] for file, length in enumerate(lengths) for line in range(length)]
    assert [words[:2] for words in whole.sentences()] == in_order
    for again in (whole.sample(200), large.sample(200), w2s.load_corpus(folder, 200)):
        assert again.fingerprint == small.fingerprint
        assert list(again.counts().items()) == list(small.counts().items())


def test_a_small_sample_opens_a_few_files_and_says_so(large_folder, empty_cache, monkeypatch):
    folder, opened, read = large_folder([100] * 10), [], load.texts_by_file
    monkeypatch.setattr(load, "texts_by_file", lambda *given: opened.append(given[1]) or read(*given))
    with pytest.warns(UserWarning, match="only a few of its large files"):
        sample = w2s.load_corpus(folder, 600)
    assert len(opened) == 3
    assert len({words[0] for words in sample.sentences()}) > 1


@pytest.mark.filterwarnings("ignore:This sample")
def test_over_many_seeds_every_file_and_every_place_in_it_is_drawn_alike(large_folder):
    whole = w2s.load_corpus(large_folder([100] * 10))
    firsts = [sampling.shuffled(whole.shards, whole.part_sizes, seed)[0] for seed in range(1000)]
    assert scipy.stats.chisquare([firsts.count(each) for each in whole.shards]).pvalue > 0.001
