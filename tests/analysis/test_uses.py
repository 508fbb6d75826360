import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import w2s_helpers as w2s
from w2s_helpers.machine.downloads import nltk_corpus
from w2s_helpers.machine.errors import InputWarning


def test_a_use_by_hand(vectors_of):
    vectors = vectors_of(bank=[1, 1], river=[2, 0], loan=[0, 5], far=[-1, -1])
    table = pd.DataFrame({"Text": ["Far. River bank!", "far", "far far\nloan BANK"]}, index=["x", "y", "z"])
    found = w2s.uses(table, "bank", vectors=vectors, window=np.int64(1))
    assert found.columns.tolist() == ["row", "sentence", "vector"]
    assert found[["row", "sentence"]].to_numpy().tolist() == [["x", "River bank!"], ["z", "far far loan BANK"]]
    np.testing.assert_allclose(np.stack(found["vector"]), np.array([[1, -1], [-1, 1]]) / 2**0.5, atol=1e-6)


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        ("tax*", ["taxes", "tax", "taxi", "tax"]),
        (["tax", "Taxes", "tax"], ["taxes", "tax", "tax"]),
        ("income tax*", ["income taxes", "income tax"]),
        (["tax", "income tax", "income"], ["income", "income tax", "income", "tax"]),
    ],
)
def test_stems_phrases_and_lists(wiki, word, forms):
    texts = ["We cut income taxes.", "The income-tax on a taxi is low income. Tax the rich."]
    assert w2s.uses(iter(texts), word, vectors=wiki)["form"].tolist() == forms


def test_what_is_left_out_or_empty_is_told(wiki):
    with pytest.warns(InputWarning, match="never use zebra"):
        assert w2s.uses(["A horse ran."], "zebra", vectors=wiki).empty
    with pytest.warns(InputWarning, match="1 of 3 uses"), pytest.warns(InputWarning, match="Left out 1 of 4"):
        found = w2s.uses(["Horse.", None, "A horse ran \ud83d", "The horse ate hay."], "horse", vectors=wiki)
    assert found["row"].tolist() == [0, 2, 3] and not found["vector"][0].any()


@pytest.mark.parametrize(
    ("table", "message"),
    [("a horse", "not a str"), ({"a": "horse"}, "not a dict"), ([], "no row"), (["qzx wvk jjq"], "under half")],
)
def test_bad_tables_are_named(wiki, table, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.uses(table, "horse", vectors=wiki)


@pytest.mark.simulation
@pytest.mark.filterwarnings("ignore:.*no known word")
def test_k_means_finds_sensevals_senses(wiki):
    def purity(table, stem):
        found = w2s.uses(table, stem, vectors=wiki).drop_duplicates("row", keep=False)  # only one use has a label
        clusters = KMeans(3, n_init=10, random_state=0).fit_predict(np.stack(found["vector"]))
        return pd.crosstab(clusters, table["sense"][found["row"]].to_numpy()).max(axis=1).sum() / len(found)

    every, balanced = [], []
    for name, stem in {"line": "line*", "interest": "interest*", "serve": "serv*"}.items():
        table = pd.DataFrame(
            {"sense": each.senses[0], "text": " ".join(token[0] for token in each.context if isinstance(token, tuple))}
            for each in nltk_corpus("senseval").instances(f"{name}.pos")
        )
        table = table[table["sense"].isin(table["sense"].value_counts().index[:3])]
        every.append(purity(table, stem))
        balanced.append(purity(table.groupby("sense").sample(350, random_state=0), stem))
    assert np.mean(every) > 0.72  # one cluster would get .59
    assert np.mean(balanced) > 0.69  # and here .33
