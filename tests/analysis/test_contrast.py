import re

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.analysis.contrast import Comparison
from w2s_helpers.analysis.uses import GroupedRows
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
    """Of the hundred commonest words, as `contrast` finds them, without the time that it spends on `beyond`."""
    comparison = Comparison(GroupedRows(table, "side", **columns), vectors, 6, "en_core_web_sm", 0)
    words = np.argsort(-comparison.concordance.counts)[10:110]
    usable = [comparison.comparable(comparison.concordance.of_word(word), (0, 1)) for word in words]
    return [comparison.verdict(matches, 1).p for matches, groups in usable if groups]


def excerpts(table, random):
    short = table["text"].str.split().str[100:300].str.join(" ")
    is_short = random.random(len(table)) < 0.3
    return table.assign(side=is_short, text=table["text"].mask(is_short, short)), {}


def few_authors(table, random):
    authors = table["number"] * 10 // len(table)  # neighbouring documents are of one genre
    return table.assign(author=authors, side=random.permutation(10)[authors] < 4), {"units_by": "author"}


def other_mix(table, random):
    kinds = table["number"] * 3 // len(table)
    table = planted(table, kinds == 0, "the|of|and|to|in|a", "cold war missiles")
    return table.assign(kind=kinds, side=random.random(len(table)) < 0.2 + 0.3 * kinds), {"within": "kind"}


@pytest.mark.slow
@pytest.mark.parametrize("deal", [excerpts, few_authors, other_mix])
def test_groups_that_are_unalike_in_other_ways_differ_only_by_chance(documents, small, deal):
    deals = [deal(documents, np.random.default_rng(seed)) for seed in range(5)]
    p = np.concatenate([p_values(table, small, **columns) for table, columns in deals])
    assert len(p) > 250 and 0.015 < (p < 0.05).mean() < 0.09


def test_without_within_a_mix_passes_for_a_difference(documents, small):
    table, _ = other_mix(documents, np.random.default_rng(0))
    assert np.mean(np.array(p_values(table, small)) < 0.05) > 0.3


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
    with pytest.warns(InputWarning, match="judge: zebra"), pytest.warns(InputWarning, match="Left out 1 of"):
        found = w2s.contrast(table, ["Time", "zebra"], "Side", vectors=small)
    changed, zebra = found.to_dict("records")
    assert changed["p"] < 1e-4 and changed["low"] > 0 and changed["beyond"] > 0.95
    assert changed["uses big"] + changed["uses small"] == changed["uses"] == table["text"].str.count(r"\btime\b").sum()
    assert len(set(changed["rows small"])) == 3 and changed["example small"] == changed["examples small"][0]
    for row, sentence in zip(changed["rows small"], changed["examples small"], strict=True):
        assert table.loc[row, "side"] == "small" and "time" in sentence and sentence in table.loc[row, "text"]
    assert np.isnan(zebra["p"]) and "too rare" in zebra["note"]
    assert w2s.plots.contrast(found).axes[0].get_yticklabels()[0].get_text() == "Time"


@pytest.mark.slow
def test_the_whole_vocabulary_puts_a_planted_change_first_and_drift_is_not_beyond(small):
    table = w2s.load_table("speeches").eval("is_late = year > 1977")
    table = planted(planted(table, table["is_late"], "peace", "calm"), table["is_late"], "taxes", "peace")
    found = w2s.contrast(table, None, "is_late", vectors=small)
    assert len(found) > 1000 and "peace" in found["word"][:10].tolist()
    assert not {"the", "of", "which", "and"} & set(found["word"][:50])
    assert found["uses"][:10].median() > found["uses"].quantile(0.25)
    assert (found["q"] < 0.05).mean() > 0.2
    assert (found["beyond"] >= 0.95).mean() < 0.09 and 0.45 < found["beyond"].mean() < 0.55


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
