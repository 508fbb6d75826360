import re
import warnings

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.vectors.lookup import derive

TESTED = ["uses", "documents", "difference", "low", "high", "p"]


@pytest.fixture(scope="module")
def small(wiki):
    """Fewer dimensions, for speed."""
    return derive(wiki, wiki.vectors[:30_000, :50], wiki.index_to_key[:30_000])


@pytest.fixture(scope="module")
def documents(brown):
    sentences = [" ".join(words) + "." for words in brown.sentences(lowercase=True)]
    texts = [" ".join(sentences[start : start + 50]) for start in range(0, len(sentences), 50)]
    sides = np.random.default_rng(0).choice(["big", "small"], len(texts), p=[0.6, 0.4])
    return pd.DataFrame({"text": texts, "side": sides, "number": range(len(texts))}).rename(index="doc{}".format)


def planted(table, where, old="he|she", new="time"):
    return table.assign(text=table["text"].mask(where, table["text"].str.replace(rf"\b({old})\b", new, regex=True)))


def p_values(table, vectors, **columns):
    """Of sixty common words."""
    words = table["text"].str.findall("[a-z]{2,}").explode().value_counts().index[10:70]
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return w2s.contrast(table, words, "side", vectors=vectors, **columns)["p"].dropna().to_numpy()


def excerpts(table, random):
    short = table["text"].str.split().str[100:300].str.join(" ")
    is_short = random.random(len(table)) < 0.3
    return table.assign(side=is_short, text=table["text"].mask(is_short, short)), {}


def few_authors(table, random):
    authors = table["number"] * 10 // len(table)  # neighbouring documents are of one genre
    return table.assign(author=authors, side=random.permutation(10)[authors] < 4), {}


def other_mix(table, random):
    kinds = table["number"] * 3 // len(table)
    table = planted(table, kinds == 0, "the|of|and|to|in|a", "cold war missiles")
    return table.assign(kind=kinds, side=random.random(len(table)) < 0.2 + 0.3 * kinds), {"within": "kind"}


@pytest.mark.simulation
@pytest.mark.parametrize("deal", [excerpts, few_authors, other_mix])
def test_groups_that_are_unalike_in_other_ways_differ_only_by_chance(documents, small, deal):
    deals = [deal(documents, np.random.default_rng(seed)) for seed in range(20)]
    p = np.concatenate([p_values(table, small, **columns) for table, columns in deals])
    assert len(p) > 800 and 0.015 < (p < 0.05).mean() < 0.07


def test_a_habit_of_the_time_or_of_a_few_authors_is_not_a_groups(documents, small):
    def p_of_time(table, **columns):
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return w2s.contrast(table, ["time"], "side", vectors=small, **columns).iloc[0][["p", "unit"]].tolist()

    random = np.random.default_rng(0)
    is_old = documents["number"] % 2 == 0
    table = planted(documents, is_old, "time", "nuclear missile time").assign(
        old=is_old, side=random.random(len(documents)) < 0.2 + 0.6 * is_old
    )
    assert p_of_time(table)[0] < 0.01 and p_of_time(table, within="old")[0] > 0.05

    authors = pd.Series(random.integers(10, size=len(documents)), documents.index)
    table = planted(documents, authors < 2, "time", "nuclear missile time").assign(
        writer=authors.map("w{}".format), side=authors < 5
    )
    p, unit = p_of_time(table)
    assert p > 0.05 and unit == "writer"
    p, unit = p_of_time(table, units_by=False)
    assert p < 0.01 and unit == "row"


def test_a_word_of_one_group_alone_is_a_finding(documents, small):
    table = planted(documents, documents["side"] == "small", "time", "zebra")
    with pytest.warns(InputWarning, match="uses of zebra"):
        zebra, ordinary = w2s.contrast(table, ["zebra", "one"], "side", vectors=small).to_dict("records")
    assert zebra["note"].startswith("never used in big") and zebra["frequency q"] < 0.01 < ordinary["frequency q"]


@pytest.mark.parametrize("cut", [r"(?<=\.) ", r"(?<=\bthe) "])
def test_it_makes_no_difference_how_documents_are_cut_into_rows(documents, small, cut):
    documents = documents[:60]
    pieces = documents["text"].mask(documents["side"] == "small", documents["text"].str.split(cut, regex=True))
    rows = documents.assign(text=pieces).explode("text")
    assert len(rows) > 10 * len(documents)
    whole, parts = (w2s.contrast(t, ["one"], "side", units_by="number", vectors=small) for t in (documents, rows))
    pd.testing.assert_frame_equal(whole[TESTED], parts[TESTED], atol=1e-4)


def test_a_planted_change_is_found_and_can_be_cited(documents, small):
    table = planted(documents, documents["side"] == "small")
    table.loc["doc0", "text"] = None
    with pytest.warns(InputWarning, match="uses of zebra"), pytest.warns(InputWarning, match="Left out 1 of"):
        found = w2s.contrast(table, ["Time", "zebra"], "Side", vectors=small)
    changed, zebra = found.to_dict("records")
    assert changed["p"] < 1e-4 and changed["low"] > 0 and changed["beyond"] > 0.95
    assert changed["uses big"] + changed["uses small"] == changed["uses"] == table["text"].str.count(r"\btime\b").sum()
    assert len(set(changed["rows small"])) == 3 and changed["example small"] == changed["examples small"][0]
    for row, sentence in zip(changed["rows small"], changed["examples small"], strict=True):
        assert table.loc[row, "side"] == "small" and "time" in sentence and sentence in table.loc[row, "text"]
    assert np.isnan(zebra["p"]) and "never used" in zebra["note"]
    assert w2s.plots.contrast(found).axes[0].get_yticklabels()[0].get_text() == "Time"


@pytest.mark.simulation
def test_the_whole_vocabulary_puts_a_planted_change_first_and_drift_is_not_beyond(small):
    table = w2s.load_table("speeches").eval("is_late = year > 1977")
    table = planted(planted(table, table["is_late"], "peace", "calm"), table["is_late"], "taxes", "peace")
    found = w2s.contrast(table, None, "is_late", units_by=False, vectors=small)
    assert len(found) > 1000 and "peace" in found["word"][:10].tolist()
    assert not {"the", "of", "which", "and"} & set(found["word"][:50])
    assert found["uses"][:10].median() > found["uses"].quantile(0.25)
    assert (found["q"] < 0.05).mean() > 0.2
    assert (found["beyond"] >= 0.95).mean() < 0.09 and 0.45 < found["beyond"].mean() < 0.55


def test_a_ranking_puts_a_planted_word_first(documents, small):
    table = planted(documents[:40], documents["side"][:40] == "small", "time", "nuclear missile time")
    found = w2s.contrast(table, None, "side", vectors=small)
    assert len(found) > 100 and found["word"][0] == "time" and found.eval("low - style").is_monotonic_decreasing


def test_a_stock_word_in_every_sentence_does_not_bury_a_change(documents, small):
    is_small = documents["side"][:60] == "small"
    table = planted(
        planted(documents[:60], is_small, r"(\w+ ){7}\w+", r"\1 gentlemen"), is_small, "time", "nuclear time"
    )
    found = w2s.contrast(table, None, "side", vectors=small).set_index("word")
    assert found.index[0] == "time" and found["style"].median() > 0.5 * found["difference"].median() > 0


def test_stems_and_lists_of_forms(documents, small):
    forms = re.findall(r"\bwork\w*", " ".join(documents["text"]))
    stem, listed = w2s.contrast(documents, ["work*", sorted(set(forms))], "side", vectors=small).to_dict("records")
    assert stem["word"] == "work*" and stem["uses"] == len(forms)
    assert f"worked ({forms.count('worked')})" in stem["forms"]
    assert [stem[name] for name in TESTED] == pytest.approx([listed[name] for name in TESTED])


def test_a_path_shows_when_a_word_changed(documents, small):
    periods = np.random.default_rng(0).choice([800, 900, 1200], len(documents))
    table = planted(documents.assign(period=periods), periods == 1200)
    found = w2s.contrast(table, ["time"], "period", vectors=small)
    row = found.iloc[0]
    assert row["path 800"] == 0 and row["low 900"] <= 0 < row["high 900"]
    assert row["low 1200"] > max(row["path 900"], row["drift 1200"], 0)
    assert w2s.plots.paths(found).axes[0].lines[0].get_xdata().tolist() == [800, 900, 1200]


def test_names_have_no_order_and_so_no_path(documents, small):
    table = documents[:40].assign(period=["early", "middle", "late", "late"] * 10)
    with pytest.raises(w2s.InputError, match="Categorical"):
        w2s.plots.paths(w2s.contrast(table, "the", "period", vectors=small))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "party"}, "Unknown column"),
        ({"by": "one"}, "has 1"),
        ({"by": "number"}, "make periods"),
        ({"within": "side"}, "cannot be held fixed"),
        ({"units_by": "side"}, "only one"),
        ({"words": ["water", np.nan]}, "not a float"),
        ({"words": ["wa*er"]}, "star"),
        ({"words": ["*"]}, "star"),
        ({"window": 0}, "window"),
        ({"vectors": "wiki"}, "load_vectors"),
    ],
)
def test_what_cannot_be_compared_is_named(documents, options, message):
    with pytest.raises(w2s.InputError, match=message):
        w2s.contrast(documents.assign(one="x"), **{"words": ["water"], "by": "side"} | options)
