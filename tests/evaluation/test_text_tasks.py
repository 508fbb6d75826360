"""Search, classes, and benchmarks in other languages."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import w2s_helpers as w2s
from w2s_helpers import detectors
from w2s_helpers.evaluation.benchmark import RatedPairs
from w2s_helpers.evaluation.catalogue import for_pipeline
from w2s_helpers.evaluation.text_tasks import FewExamples, Retrieval, Translations
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.lookup import unit
from w2s_helpers.vectors.provenance import record


@pytest.fixture
def points():
    words = [f"w{number}" for number in range(60)]
    return keyed(words, np.random.default_rng(0).normal(size=(60, 4)), np.ones(60))


def test_ndcg_is_scikit_learns(points):
    queries, documents = points.index_to_key[:20], pd.Series(points.index_to_key[20:], range(100, 140))
    gains = np.random.default_rng(0).choice([0, 0, 0, 1, 3], (20, 40))
    items = pd.DataFrame(gains, queries, documents.index).stack().rename_axis(["query", "document"])
    items = items.rename("gold").reset_index().query("gold > 0")
    unknown = pd.DataFrame({"query": ["zzz"], "document": 100, "gold": 1})
    row = w2s.evaluate(points, Retrieval("x", pd.concat([items, unknown]), documents)).iloc[0]
    cosines = unit(points[queries]) @ unit(points[documents.tolist()]).T
    assert row[["metric", "scored", "total"]].tolist() == ["ndcg@10", 20, 21]
    assert row["score"] == pytest.approx(ndcg_score(gains, cosines, k=10))


def test_bm25_gains_nothing_from_the_order_of_the_documents():
    items = pd.DataFrame({"query": ["barking", "unheard"], "document": [1, 0], "gold": 1})
    task = Retrieval("x", items, pd.Series(["Cats purr.", "Dogs bark.", *["Rain falls."] * 500]))
    assert task.baselines()["bm25"]["ndcg@10"].predicted.tolist() == [1, 0]
    with pytest.raises(w2s.InputError, match="document 1, which is not"):
        w2s.evaluate(TfidfVectorizer(), Retrieval("x", items, task.documents[:1]))


def test_few_examples_are_scikit_learns_nearest_centroids(points):
    table = pd.DataFrame({"text": points.index_to_key, "gold": np.array(list("abcd"))[points.vectors.argmax(axis=1)]})
    task = FewExamples("x", table[:12], table[12:])
    right = []
    for seed in range(10):
        examples = task.train.iloc[task._examples(seed)]
        assert examples["gold"].value_counts().max() == 10
        model = make_pipeline(Normalizer(), NearestCentroid()).fit(points[examples["text"].tolist()], examples["gold"])
        right.append(model.score(points[task.items["text"].tolist()], task.items["gold"]))
    assert w2s.evaluate(points, task)["score"].item() == pytest.approx(np.mean(right))


@pytest.mark.parametrize("right", [0, 1, 17, 30])
def test_a_share_has_wilsons_interval(right):
    row = w2s.tables.accuracies(pd.DataFrame({"m": np.arange(30) < right}), [True] * 30, "x").iloc[0]
    wilson = stats.binomtest(right, 30).proportion_ci(method="wilson")
    assert [row["low"], row["high"]] == pytest.approx(list(wilson), abs=0.015)


def test_a_task_across_languages_takes_a_model_for_each(vectors_of):
    english, german = vectors_of(gift=[1, 0], poison=[0, 1]), vectors_of(geschenk=[1, 0.1], gift=[0.1, 1])
    record(german, pipeline="blank:de")
    items = pd.DataFrame({"query": ["Gift", "Geschenk"], "document": [1, 0], "gold": 1})
    task = Translations("x", items, pd.Series(["gift", "poison"]), language="de-en")
    assert w2s.evaluate({"en": english, "de": german}, task)["score"].item() == 1
    with pytest.warns(InputWarning, match="a model for each language"):
        w2s.evaluate(german, task)
    with pytest.warns(InputWarning, match="simlex999 is in 'en'"):
        w2s.evaluate(german, "simlex999")


def test_phrases_are_split_as_the_vectors_corpus_was(vectors_of):
    french = vectors_of(**{"l'": [1, 1], "eau": [1, 0], "homme": [0, 1], "boit": [1, 2]})
    record(french, pipeline="blank:fr")
    items = pd.DataFrame({"first": ["l'homme boit", "l'eau"], "second": "boit l'eau", "gold": [1, 2]})
    assert w2s.evaluate(french, RatedPairs("x", items, "phrase"))["scored"].item() == 2


def test_the_benchmarks_that_apply_follow_from_the_pipeline():
    names = ["wordsim353-sim", "wordsim353-rel", "simlex999", "simlex999/verbs", "msrp", "mine.csv"]
    assert for_pipeline(names, "en_core_web_sm") == names
    assert for_pipeline(names, "blank:de") == ["wordsim353-de", "simlex999-de", "mine.csv"]
    assert for_pipeline([*names, "simlex999-de"], "blank:fi") == ["mine.csv"]


def test_what_holds_wordnet_is_not_scored_on_it(vectors_of):
    informed = vectors_of(a=[1, 0])
    record(informed, wordnet=True, track="with a dictionary")
    wrapped = make_pipeline(w2s.Composer(informed), Normalizer())
    for model in (detectors.Paraphrase(), wrapped):
        with pytest.raises(w2s.InputError, match="learned from WordNet"):
            w2s.evaluate(model, "wordnet-antonyms")
    task = RatedPairs("x", pd.DataFrame({"first": ["a"], "second": "a", "gold": 1}), "sentence")
    assert w2s.compare({"m": wrapped}, task, baselines=False)["track"].eq("with a dictionary").all()


def test_the_files_of_search_classes_and_german_lose_no_rows(real_data):
    rows = {"cranfield": 1837 - 225, "banking77": 3080, "simlex999-de": 999, "wordsim353-de": 350}
    rows |= {"stsb-test-de": 1379, "stsb-test-en-de": 1379, "tatoeba-de-en": 1000}
    assert {name: len(w2s.load_benchmark(name).items) for name in rows} == rows
    cranfield = w2s.load_benchmark("cranfield")
    assert (len(cranfield.queries()), len(cranfield.documents)) == (225, 1400)


@pytest.mark.parametrize(
    ("judgments", "has_ids"),
    [
        ("Relevance,Query,Document\n1,pets,007\n2,pets,b\n0,pets,c\n", False),
        ("query-id\tcorpus-id\tscore\nq1\t007\t1\nq1\tb\t2\n", True),
        ("q1 0 007 1\nq1 0 b 2\nq1 0 c -1\n", True),
    ],
)
def test_a_users_judgments_give_the_ndcg_of_a_hand_calculation(tmp_path, vectors_of, judgments, has_ids):
    (tmp_path / "judged.txt").write_text(judgments)
    (tmp_path / "documents.csv").write_text("id,text\n007,cat\nb,dog\nc,car\n")
    (tmp_path / "queries.jsonl").write_text('{"_id": "q1", "text": "pets"}\n')
    files = {"documents": tmp_path / "documents.csv", "queries": tmp_path / "queries.jsonl" if has_ids else None}
    vectors = vectors_of(pets=[1, 0], cat=[1, 0.1], car=[1, 0.5], dog=[1, 1])
    score = w2s.evaluate(vectors, tmp_path / "judged.txt", **files)["score"].item()
    assert score == pytest.approx((1 + 2 / np.log2(4)) / (2 + 1 / np.log2(3)))


@pytest.mark.parametrize(
    ("judgments", "cause"),
    [
        ("query,document\npets,z\n", "not there .1., such as 'z'"),
        ("query,document,grade\npets,a,high\n", "row 2"),
        ("query,document,grade\npets,a,0\n", "above 0"),
        ("1 0 a 1\n", "give `queries`"),
        ("query,document\n", "no rows"),
    ],
)
def test_faulty_judgments_are_named(tmp_path, judgments, cause):
    (tmp_path / "judged.txt").write_text(judgments)
    with pytest.raises(w2s.InputError, match=cause):
        w2s.load_benchmark(tmp_path / "judged.txt", documents={"a": "cat"})
