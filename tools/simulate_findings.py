"""Count the false alarms of `contrast` on real text, and how often the intervals of `axis` hold the truth.

The first argument is a table of long texts with the columns year and country, and the second is the number
of deals. docs/methods.md has the results.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import w2s_helpers as w2s

DEALS = int(sys.argv[2]) if sys.argv[2:] else 6
POLES = (
    "he:she him:her his:hers himself:herself man:woman men:women boy:girl boys:girls father:mother son:daughter"
    " brother:sister husband:wife king:queen prince:princess uncle:aunt nephew:niece male:female sons:daughters"
    " brothers:sisters grandfather:grandmother actor:actress gentleman:lady dad:mom grandson:granddaughter"
)
Deal = tuple[pd.DataFrame, dict[str, str]]


def excerpts(table: pd.DataFrame, random: np.random.Generator) -> Deal:
    """60 excerpts of 200 words against 300 whole texts."""
    table = table.sample(360, random_state=random).assign(side=np.arange(360) < 60)
    words = table["text"][table["side"]].str.split()
    starts = random.integers(0, (words.str.len() - 200).clip(1))
    table.loc[table["side"], "text"] = [" ".join(text[at : at + 200]) for text, at in zip(words, starts, strict=True)]
    return table, {}


def sentence_rows(table: pd.DataFrame, random: np.random.Generator) -> Deal:
    """80 texts stored a sentence to a row, against 80 whole ones."""
    table = table.sample(160, random_state=random).assign(side=np.arange(160) < 80, number=range(160))
    rows = table["text"].astype(object).mask(table["side"], table["text"].str.split(r"(?<=[.?!])\s+", regex=True))
    return table.assign(text=rows).explode("text"), {"units_by": "number"}


def countries(table: pd.DataFrame, random: np.random.Generator) -> Deal:
    """A third of the countries against the rest."""
    names = random.permutation(table["country"].unique())
    table = table.sample(160, random_state=random)
    return table.assign(side=table["country"].isin(names[: len(names) // 3])), {"units_by": "country"}


def decades(table: pd.DataFrame, random: np.random.Generator) -> Deal:
    """One side's share rises from a tenth to nine tenths over the decades, which are held fixed."""
    table = table.sample(160, random_state=random).eval("decade = year // 10 * 10")
    share = 0.1 + 0.8 * table["decade"].rank(pct=True)
    return table.assign(side=random.random(len(table)) < share), {"within": "decade"}


def planted(table: pd.DataFrame, random: np.random.Generator) -> Deal:
    """As the excerpts, but in them each of the words has taken the place of another."""
    table, _ = excerpts(table, random)
    swaps = dict(zip(common, np.roll(common, len(common) // 2), strict=True))
    changed = table["text"][table["side"]].str.replace(r"\w+", lambda word: swaps.get(word[0], word[0]), regex=True)
    return table.assign(text=changed.reindex(table.index).fillna(table["text"])), {}


warnings.simplefilter("ignore")
wiki = w2s.load_vectors("wiki")
texts = w2s.load_table(sys.argv[1])
counts = texts["text"].sample(100, random_state=0).str.findall(r"\b[a-z]{3,}\b").explode().value_counts()
common = counts.index[15:95].tolist()

for design in (excerpts, sentence_rows, countries, decades, planted):
    deals = (design(texts, np.random.default_rng(seed)) for seed in range(DEALS))
    found = pd.concat(w2s.contrast(table, common, "side", vectors=wiki, **columns) for table, columns in deals)
    p = found["p"].dropna()
    print(f"{design.__doc__} p < .05 for {(p < 0.05).mean():.1%} of {len(p)}", flush=True)

pairs = [(pair.split(":")[0], pair.split(":")[1]) for pair in POLES.split()]
placed = wiki.index_to_key[1000:1200]
truth = w2s.axis(wiki, pairs, placed)["position"]
for count in (2, 4, 8):
    draws = [np.random.default_rng(seed).choice(len(pairs), count, replace=False) for seed in range(100)]
    tables = [w2s.axis(wiki, [pairs[at] for at in drawn], placed) for drawn in draws]
    covered = np.mean([truth.between(table["low"], table["high"]) for table in tables])
    print(f"{count} of {len(pairs)} pairs of poles cover the position that all give for {covered:.1%}")
