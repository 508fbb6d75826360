import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath
from scipy import stats
from sklearn import metrics as sklearn

import w2s_helpers as w2s
from w2s_helpers import detectors
from w2s_helpers.evaluation import metrics, wordnet
from w2s_helpers.evaluation.benchmark import LabelledPairs, RatedPairs, best_threshold
from w2s_helpers.evaluation.catalogue import CATALOGUE
from w2s_helpers.evaluation.word_tasks import Analogies, Categories, Preferences
from w2s_helpers.machine.downloads import fetch
from w2s_helpers.vectors.kinds import keyed

REFERENCES = {
    "spearman": lambda x, y: stats.spearmanr(x, y)[0],
    "pearson": lambda x, y: stats.pearsonr(x, y)[0],
    "auc": lambda x, y: sklearn.roc_auc_score(y, x),
    "accuracy": sklearn.accuracy_score,
    "f1": sklearn.f1_score,
}


def pairs(*rows):
    return pd.DataFrame(rows, columns=["first", "second", "gold"])


@pytest.mark.parametrize("name", REFERENCES)
def test_weighted_metrics_equal_scipys_on_repeated_items(name):
    random = np.random.default_rng(0)
    x = random.integers(0, 2 if name in ("accuracy", "f1") else 9, 60).astype(float)
    y = random.integers(0, 5 if name in ("spearman", "pearson") else 2, 60).astype(float)
    weights = metrics.resamples(np.arange(60))[:20]
    expected = [REFERENCES[name](np.repeat(x, row), np.repeat(y, row)) for row in weights]
    np.testing.assert_allclose(metrics.METRICS[name](x, y, weights)[0], expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_beats_the_searched_one(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 8, 30) / 7, random.integers(0, 2, 30)
    assert ((x > best_threshold(x, y)) == y).mean() == max(((x > cut) == y).mean() for cut in [-1, *x])


def test_the_score_and_interval_are_scipys(google):
    items = w2s.load_benchmark("simlex999").items
    items = items[items["first"].isin(google.key_to_index) & items["second"].isin(google.key_to_index)]
    data = [google.similarity(a, b) for a, b in zip(items["first"], items["second"], strict=True)], items["gold"]
    row = w2s.evaluate(google, RatedPairs("known", items)).iloc[0]
    interval = stats.bootstrap(data, REFERENCES["spearman"], paired=True, n_resamples=500, method="percentile", rng=0)
    assert row["score"] == pytest.approx(REFERENCES["spearman"](*data), abs=1e-5)
    assert (row["low"], row["high"]) == pytest.approx(interval.confidence_interval, abs=0.015)
    assert list(row.index) == ["benchmark", "metric", "score", "low", "high", "scored", "total"]


def test_repeated_ratings_of_a_pair_do_not_narrow_the_interval(google):
    items = w2s.load_benchmark("wordsim353").items.drop_duplicates(["first", "second"])
    once, often = (w2s.evaluate(google, RatedPairs("", pd.concat([items] * n))) for n in (1, 10))
    np.testing.assert_allclose(once[["low", "high"]], often[["low", "high"]])


def test_the_exact_spelling_wins_and_unknown_words_are_counted(vectors_of):
    vectors = vectors_of(Apple=[0, 1], apple=[1, 0], pear=[1, 0.1], Paris=[1, 1], null=[0.1, 1])
    task = RatedPairs("", pairs(("apple", "PEAR", 9), ("apple", "paris", 5), ("apple", "null", 1), ("apple", "zzz", 3)))
    assert w2s.evaluate(vectors, task).iloc[0][["score", "scored", "total"]].tolist() == [pytest.approx(1), 3, 4]


@pytest.mark.slow
def test_no_coverage_gives_no_score_and_no_crash(vectors_of):
    for name in ("simlex999", "rte", "google-analogies", "wordnet-categories", "wordnet-phrases"):
        rows = w2s.evaluate(vectors_of(zzzz=[1, 0]), name)
        assert rows["score"].isna().all() and not rows["scored"].any()


def test_a_phrase_needs_all_its_words_and_a_sentence_only_one(vectors_of):
    vectors, items = vectors_of(a=[1, 0], b=[1, 1]), pairs(("a b", "b b", 1), ("a zzz", "b b", 2), ("zzz", "b", 3))
    assert [w2s.evaluate(vectors, RatedPairs("", items, level))["scored"][0] for level in ("phrase", "sentence")] == [
        1,
        2,
    ]


def test_the_paired_test_uses_shared_items(google):
    half = keyed(google.index_to_key[:3000], google.vectors[:3000], np.ones(3000))
    rows = w2s.compare({"all": google, "common words": half}, "simlex999").set_index("model")
    assert sorted(rows["verdict"][:2]) == ["best", "tied"] and rows.loc["spelling", "verdict"] == "worse"
    assert rows.loc["common words", "gap"] == pytest.approx(0, abs=1e-3)
    assert rows.loc["all", "scored"] > rows.loc["all", "shared"] == rows.loc["common words", "scored"]
    assert "cannot tell it from" in w2s.tables.summary(rows.reset_index())[0]


def test_the_threshold_comes_from_the_training_pairs():
    train = pairs(("a b", "a b", 1), ("a b c d", "a b c", 0))  # overlaps of 1 and 0.75
    test = pairs(("a b", "a", 1), ("a", "a", 1), ("a", "b", 0))
    task = LabelledPairs("", test, "sentence", train)
    assert w2s.evaluate(detectors.WordOverlap(), task)["score"].tolist() == pytest.approx([2 / 3, 2 / 3, 1])
    assert set(task.verdicts(detectors.WordOverlap())["threshold"]) == {0.875}


@pytest.fixture(scope="module")
def lower(google):
    words = [word for word in google.index_to_key if word.islower()][:6000]
    return keyed(words, google[words], np.ones(len(words)))


@pytest.mark.slow
def test_analogy_accuracy_equals_gensims(lower):
    expected, sections = lower.evaluate_word_analogies(datapath("questions-words.txt"))
    row = w2s.evaluate(lower, "google-analogies").iloc[0]
    assert (row["score"], row["scored"]) == (
        pytest.approx(expected),
        len(sections[-1]["correct"] + sections[-1]["incorrect"]),
    )


def test_the_other_two_analogy_formulas(lower):
    questions = np.random.default_rng(0).choice(lower.index_to_key, (20, 3))
    items, units = pd.DataFrame(questions, columns=list("abc")), lower.get_normed_vectors()
    assert Analogies("", items, "3cosmul").solve(lower).tolist() == [
        lower.most_similar_cosmul([b, c], [a])[0][0] for a, b, c in questions.tolist()
    ]
    for question, answer in zip(questions, Analogies("", items, "direction").solve(lower), strict=True):
        a, b, c = rows = [lower.key_to_index[word] for word in question]
        parallel = sklearn.pairwise.cosine_similarity(units - units[c], [units[b] - units[a]])[:, 0]
        parallel[rows] = -1
        assert answer == lower.index_to_key[parallel.argmax()]


def test_purity_by_hand(vectors_of):
    vectors = vectors_of(cat=[1, 0], dog=[1, 0.1], bat=[0, 1], car=[0.1, 1], bus=[0.2, 1])
    items = pd.DataFrame({"word": vectors.index_to_key, "category": ["animal"] * 3 + ["vehicle"] * 2})
    assert w2s.evaluate(vectors, Categories("", items))["score"].item() == pytest.approx(0.8)


def test_preference_is_the_cosine_to_the_other_typical_fillers(vectors_of):
    vectors = vectors_of(bread=[1, 0], soup=[0, 1], cake=[1, 1])
    fillers = pd.DataFrame({"predicate": "eat", "filler": ["bread", "soup", "cake"], "typical": [True, True, False]})
    items = pd.DataFrame({"predicate": ["eat", "eat", "fly"], "argument": ["cake", "bread", "cake"], "gold": 1})
    np.testing.assert_allclose(Preferences("", items, fillers).outcomes(vectors)["spearman"].predicted, [1, 0, np.nan])


@pytest.mark.parametrize(
    "line",
    [
        "car automobile synonym",
        "hot cold antonym",
        "oak tree hypernym",
        "oak elm co-hyponym",
        "finger hand meronym",
        "drove driving inflection",
        "cloud spoon None",
    ],
)
def test_wordnet_relations(line):
    first, second, expected = line.split()
    assert str(wordnet.relation(first, second)) == str(wordnet.relation(second, first)) == expected


@pytest.mark.parametrize(
    ("name", "other"), [("synonyms", None), ("antonyms", "antonym"), ("cohyponyms", "co-hyponym"), ("phrases", None)]
)
def test_the_tables_that_were_drawn_from_wordnet_agree_with_it(name, other):
    for row in w2s.load_benchmark(f"wordnet-{name}").items[::7].itertuples():
        assert wordnet.relation(row.first.replace(" ", "_"), row.second) == ("synonym" if row.gold else other)


@pytest.mark.parametrize("name", ["wordnet-synonyms", "wordnet-phrases", "wordnet-categories", "wordsim353"])
def test_built_in_benchmarks_tell_good_vectors_from_the_baseline(google, name):
    assert w2s.compare({"google": google}, name)["verdict"].tolist()[:2] == ["best", "worse"]


def test_lees_interval_is_that_of_drawing_its_fifty_documents(wiki):
    outcome = w2s.load_benchmark("lee").outcomes(wiki)["spearman"]
    first, second = np.triu_indices(50, 1)
    draws = np.random.default_rng(0).multinomial(50, np.full(50, 1 / 50), 1000)
    weights = (draws[:, first] * draws[:, second]).astype(np.uint8)
    scores, _ = metrics.spearman(outcome.predicted, outcome.gold, weights)
    row = w2s.evaluate(wiki, "lee").iloc[0]
    assert [row["low"], row["high"]] == pytest.approx(np.quantile(scores, [0.025, 0.975]), abs=0.025)


def test_the_profile_and_the_overlap(google, brown):
    profile = w2s.tables.neighbour_profile({"google": google}, brown)
    assert profile.loc["google", "synonym"] > 10 * profile.loc["random words", "synonym"]
    assert w2s.tables.neighbour_overlap({"a": google, "b": google}, brown).to_numpy().min() == 1


def test_coverage_by_hand():
    task = RatedPairs("own", pairs(("A", "a", 1), ("a", "b", 1), ("a", "zzz", 1), ("b", "b", 1)))
    assert w2s.tables.coverage(w2s.load_corpus(["a a b"]), [task], [1, 2])["own"].tolist() == [0.75, 0.25]


# What is taken away from a development set is in a test set.
ROWS = {"wordsim353-sim": 203, "wordsim353-rel": 252, "men-dev": 2000 - 37, "men-test": 1000, "simverb-dev": 500 - 29}
ROWS |= {"simverb-test": 3000, "rare-words": 2034, "antsynnet": 3914, "ap": 402, "esslli-verbs": 45, "bless": 200}
ROWS |= {"msr-analogies": 8000, "mitchell-lapata-2010": 5832, "gs2011": 2500, "msrp": 1725, "msrp-train": 4076 - 138}
ROWS |= {"stsb-dev": 1500 - 133, "stsb-test": 1379, "paws-dev": 8000, "paws-test": 8000}


def test_downloaded_benchmarks_lose_no_rows(real_data):
    assert {name: len(w2s.load_benchmark(name).items) for name in ROWS} == ROWS
    assert w2s.load_benchmark("msrp").items["gold"].sum() == 1147
    assert w2s.load_benchmark("mitchell-lapata-2010/verb-object").items["first"][0] == "use knowledge"


def test_simlexs_parts_of_speech_are_the_authors(real_data):
    original = pd.read_csv(fetch("simlex999/SimLex-999.txt"), sep="\t")
    ours = w2s.load_benchmark("simlex999").items
    assert ours["part"].str[0].str.upper().tolist() == original["POS"].tolist()
    assert ours["gold"].tolist() == original["SimLex999"].tolist()


def test_nothing_stands_in_for_a_missing_benchmark():
    assert set(ROWS) <= set(CATALOGUE)
    for name in ROWS:
        with pytest.raises(w2s.MissingDataError, match="W2S_DATA"):
            w2s.load_benchmark(name)
    with pytest.raises(w2s.InputError, match="did you mean 'simlex999'"):
        w2s.load_benchmark("simlex")
