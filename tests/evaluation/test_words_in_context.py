import numpy as np
import pandas as pd

import w2s_helpers as w2s
from w2s_helpers.evaluation.benchmark import RatedInContext
from w2s_helpers.evaluation.compare import tabulate


def test_a_word_in_its_text_by_hand(vectors_of):
    vectors = vectors_of(bank=[2, 0, 0], river=[0, 3, 0], loan=[0, 0, 1])
    rows = [
        ("bank", "bank", "river , <b> banks </b>", "<b> bank </b> loan"),
        ("bank", "bank", "loan . river <b> bank </b> . loan", "<b> bank </b> river"),
        ("bank", "bank", "loan <b> bank </b> zzz river", "<b> bank </b>"),
        ("bank", "zzz", "river <b> bank </b>", "river <b> zzz </b>"),
    ]
    items = pd.DataFrame(rows, columns=["first", "second", "first_text", "second_text"])
    found = RatedInContext("own", items).similarities(vectors)
    np.testing.assert_allclose(found, [1 / 1.25, 1, 1 / 1.25**0.5, np.nan], atol=1e-5)
    np.testing.assert_allclose(RatedInContext("own", items, window=0).similarities(vectors), [1, 1, 1, np.nan])


def test_wic_from_text_alone(real_data, wiki):
    task = w2s.load_benchmark("wic")
    assert (len(task.items), len(task.train), task.items["gold"].mean()) == (1400, 638, 0.5)
    assert task.items["second_text"][1] == "Sheila <b> groomed </b> the horse ."
    assert w2s.evaluate(wiki, task).set_index("metric").loc["accuracy", "score"] >= 0.61


def test_context_helps_on_scws_by_a_paired_test(real_data, wiki):
    answers = {window: w2s.load_benchmark("scws", window=window).outcomes(wiki) for window in (0, 10)}
    row = tabulate("scws", answers, {0: {}, 10: {}}, against=0).iloc[1]
    assert row["total"] == 2003 and row["verdict"] == "better"
