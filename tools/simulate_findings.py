"""Count the false alarms and the power of `contrast` on real text, and how well it ranks words that were planted.

It also counts how often the intervals of `axis` hold the truth. docs/methods.md has the method and the results.
"""

import argparse
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from spacy.lang.en.stop_words import STOP_WORDS

import w2s_helpers as w2s
from w2s_helpers.analysis.contrast import Comparison
from w2s_helpers.analysis.groups import Groups
from w2s_helpers.analysis.uses import Concordance, Matches

POLES = (
    "he:she him:her his:hers himself:herself man:woman men:women boy:girl boys:girls father:mother son:daughter"
    " brother:sister husband:wife king:queen prince:princess uncle:aunt nephew:niece male:female sons:daughters"
    " brothers:sisters grandfather:grandmother actor:actress gentleman:lady dad:mom grandson:granddaughter"
)
WORDS_A_DEAL, DEALS_WITH_A_PLANT = 12, 20
SENTENCE_END = r"(?<=[.?!])\s+"
UNUSED = 9  # the side of rows that a deal leaves out

Random = np.random.Generator
Design = tuple[str, list[pd.DataFrame], Callable[[Random], Any], dict[str, str]]


def dealt(column: pd.Series, random: Random, *sizes: int) -> np.ndarray:
    """Each row's side, when so many values of the column go to each."""
    codes, values = pd.factorize(column)
    sides = np.repeat([*range(len(sizes)), UNUSED], [*sizes, len(values) - sum(sizes)])
    return random.permutation(sides)[codes]


def designs(debates: pd.DataFrame) -> Iterator[Design]:
    """A name, versions of a table, a way to deal its rows into sides that are alike, and `contrast`'s arguments."""
    speeches = w2s.load_table("speeches").drop(columns="party")
    yield "14 presidents, 7 against 7", [speeches], lambda random: dealt(speeches["president"], random, 7, 7), {}

    timed = speeches.eval("decade = year // 10 * 10")
    yield "the same, by decade", [timed], lambda random: dealt(timed["president"], random, 7, 7), {"within": "decade"}

    recent = debates.query("year >= 2010").groupby("country").head(8).reset_index(drop=True)
    country = recent["country"]
    yield "12 countries against 12", [recent], lambda random: dealt(country, random, 12, 12), {}
    yield "4 countries against 4", [recent], lambda random: dealt(country, random, 4, 4), {}
    yield "4, 8 and 12 countries", [recent], lambda random: dealt(country, random, 4, 8, 12), {}

    def leaning(random: Random) -> np.ndarray:
        return dealt(country, random, 12, 12) ^ (random.random(len(recent)) < 0.15)

    yield "countries that lean 85% to a side", [recent], leaning, {}
    yield (
        "countries on both sides",
        [recent],
        lambda random: dealt(recent.index, random, 64, 128),
        {"units_by": "country"},
    )

    sentences = recent.sample(30, random_state=0)
    sentences = sentences.assign(text=sentences["text"].str.split(SENTENCE_END, regex=True)).explode("text")
    sentences = sentences[sentences["text"].str.strip() != ""]
    speech = sentences.index
    yield "30 speeches, a sentence to a row", [sentences.reset_index(drop=True)], lambda r: dealt(speech, r, 15, 15), {}

    def excerpt(text: str, random: Random) -> str:
        """Every sentence has the same chance to be in it, since the opening of a speech is unlike the rest."""
        return " ".join(random.permutation(re.split(SENTENCE_END, text))[:12])

    # Any one draw of the excerpts differs a little from the speeches, and would bring that luck to every deal.
    random = np.random.default_rng(0)
    cuts = [recent.assign(text=recent["text"].apply(excerpt, random=random)) for _ in range(10)]
    both = [pd.concat([recent, cut], ignore_index=True) for cut in cuts]

    def short_against_long(column: pd.Series, *sizes: int) -> Callable[[Random], np.ndarray]:
        def deal(random: Random) -> np.ndarray:
            sides = dealt(column, random, *sizes)
            return np.append(np.where(sides == 0, 0, UNUSED), np.where(sides == 1, 1, UNUSED))

        return deal

    yield (
        "60 excerpts against 132 speeches",
        [table[["text"]] for table in both],
        short_against_long(recent.index, 132, 60),
        {},
    )
    yield "excerpts of 16 countries against speeches of 8", both, short_against_long(country, 8, 16), {}

    dated = debates.sample(160, random_state=0).eval("decade = year // 10 * 10").reset_index(drop=True)
    share = 0.1 + 0.8 * dated["decade"].rank(pct=True)
    yield "one side mostly later", [dated], lambda random: 1 * (random.random(160) < share), {"within": "decade"}


def false_alarms_and_power(debates: pd.DataFrame, deals: int) -> None:
    """The uses are found once for a design. To plant a change, a word takes over the next one's uses on side 1."""
    for name, tables, deal, arguments in designs(debates):
        found, units = [], Counter[str]()
        concordances = [Concordance(table["text"].tolist(), None, 6) for table in tables]
        for seed in range(deals):
            table, concordance = tables[seed % len(tables)], concordances[seed % len(tables)]
            common = [
                word for word in np.argsort(-concordance.counts)[20:200] if concordance.vocabulary[word].isalpha()
            ]
            random = np.random.default_rng(seed)
            sides = deal(random)
            groups = Groups(table.assign(side=sides), "side", seed=seed, **arguments)
            comparison = Comparison(groups, concordance)
            units[groups.unit] += 1
            among = [group for group, side in enumerate(groups.names) if side != UNUSED]
            for at in random.choice(len(common) - 1, WORDS_A_DEAL, replace=False):
                own, other = (concordance.of_word(word).places for word in common[at : at + 2])
                cases = {"null": own}
                if seed < DEALS_WITH_A_PLANT:
                    cases["planted"] = np.union1d(own, other[sides[concordance.text_at[other]] == 1])
                for case, places in cases.items():
                    if distance := comparison.distance(Matches.of(places), among)[0]:
                        found.append((case, seed, distance.verdict(seed).p))
        tests = pd.DataFrame(found, columns=["case", "deal", "p"]).eval("alarm = p < 0.05")
        null, planted = tests.query("case == 'null'"), tests.query("case == 'planted'")
        error = null.groupby("deal")["alarm"].mean().sem()
        print(
            f"{name}: false alarms {null['alarm'].mean():.1%} ± {error:.1%} of {len(null):,}, p < .001 for"
            f" {(null['p'] < 0.001).mean():.2%}, power {planted['alarm'].mean():.0%}; units {dict(units)}",
            flush=True,
        )


def planted_ranks(table: pd.DataFrame, seed: int) -> list[int]:
    """In the later half, ten words each take over the uses of one or two others. How do they rank among the rest?"""
    random = np.random.default_rng(seed)
    table = table.assign(is_later=table["year"] > table["year"].median())
    words = table["text"].str.findall(r"\b[a-z]{4,}\b").explode()
    counts = pd.crosstab(words.to_numpy(), table["is_later"][words.index].to_numpy())
    counts = counts[~counts.index.isin(STOP_WORDS) & (counts[False] >= 30)][True]
    targets = counts[counts.between(30, 400)].sample(10, random_state=random)
    swaps: dict[str, str] = {}
    for number, (target, count) in enumerate(targets.items()):
        donors = 1 + number % 2
        free = counts.drop([*targets.index, *swaps])
        swaps |= dict.fromkeys(
            free[free.between(count / donors, 3 * count / donors)].sample(donors, random_state=random).index, target
        )
    changed = table["text"].map(lambda text: re.sub(r"\w+", lambda word: swaps.get(word[0], word[0]), text))
    ranking = w2s.contrast(table.assign(text=changed.where(table["is_later"], table["text"])), None, "is_later")
    return (np.flatnonzero(ranking["word"].isin(targets.index)) + 1).tolist()


def coverage_of_axes() -> None:
    wiki = w2s.load_vectors("wiki")
    pairs = [tuple(pair.split(":")) for pair in POLES.split()]
    placed = wiki.index_to_key[1000:1200]
    truth = w2s.axis(wiki, pairs, placed)["position"]
    for count in (2, 4, 8):
        draws = [np.random.default_rng(seed).choice(len(pairs), count, replace=False) for seed in range(100)]
        tables = [w2s.axis(wiki, [pairs[at] for at in drawn], placed) for drawn in draws]
        covered = np.mean([truth.between(table["low"], table["high"]) for table in tables])
        print(f"{count} of {len(pairs)} pairs of poles cover the position that all give for {covered:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("debates", help="speeches of 24 countries at the UN, with the columns country and year")
    parser.add_argument("--deals", type=int, default=200)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    debates = w2s.load_table(given.debates)
    false_alarms_and_power(debates, given.deals)
    for seed in (11, 12):
        print("Ranks in the presidents' speeches:", planted_ranks(w2s.load_table("speeches"), seed))
        print("Ranks in 300 UN speeches:", planted_ranks(debates.sample(300, random_state=seed), seed))
    coverage_of_axes()
