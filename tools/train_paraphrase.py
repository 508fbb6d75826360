"""Make data/paraphrase/weights.npz. Run it again whenever `wiki` or the built-in encoder changes.

It reads the test sets only to keep their pairs out. Parses are cached, so a second run takes a few minutes.
"""

import copy
import random
import re
from itertools import combinations, product

import numpy as np
import pandas as pd
import spacy
from generated_pairs import Editor
from paraphrase_dictionary import data_lines, dictionary_arrays, thesaurus
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import w2s_helpers as w2s
from w2s_helpers.composition.texts import packed
from w2s_helpers.corpora.load import parse_texts
from w2s_helpers.detectors.lexicon import Dictionary, Knowledge, clues, synonym_inputs
from w2s_helpers.detectors.paraphrase import FORMAT, NODE, evidence, walk, word_marks
from w2s_helpers.machine.downloads import fetch
from w2s_helpers.machine.paths import DETECTOR

# Chosen on plain-pairs-dev, and on pairs held out of each source.
TREES = {"max_iter": 500, "learning_rate": 0.05, "min_samples_leaf": 30, "max_features": 0.2, "l2_regularization": 5}
WEIGHTS = {"msrp": 2, "paws": 1, "sts": 0.7, "written": 1.5, "edited": 0.7, "unrelated": 1}
EDITING_WORDS = 15_000
COLUMNS = ["first", "second", "gold", "family"]  # the pairs of a family come from one sentence


def gist(text):
    return re.sub(r"\W+", "", text.lower())


def written_families():
    """For each line of sentences.txt: the sentences that say the same, and those that say something else.

    A line is left out if a sentence of it is in a benchmark that was written for this project.
    """
    tests = [w2s.load_benchmark(name) for name in ("everyday-pairs", "plain-pairs-test")]
    held_out = pd.concat([half[side] for test in tests for half in (test.train, test.items) for side in COLUMNS[:2]])
    held_out = set(map(gist, held_out))
    families = []
    for line in data_lines("sentences.txt"):
        sentence, *others = line.split(" | ")
        same = [sentence, *(other[2:] for other in others if other[0] == "+")]
        different = [other[2:] for other in others if other[0] == "-"]
        if held_out.isdisjoint(map(gist, same + different)):
            families.append((same, different))
    return families


def written_pairs(families):
    """A sentence with each of its others, and its rewordings with each other and with some of the rest."""
    chance = random.Random(0)
    rows = []
    for number, (same, different) in enumerate(families):
        rows += [(*pair, 1, number) for pair in combinations(same, 2)]
        rows += [(same[0], other, 0, number) for other in different]
        rows += [(chance.choice(same[1:]), other, 0, number) for other in different]
    return rows


def edited_pairs(families, real_sentences, known_words):
    """An edit against the sentence itself, against another edit of it, or against a rewording."""
    editor = Editor(known_words, seed=0)
    chance = editor.chance
    sources = [(text, [text], len(families) + number) for number, text in enumerate(real_sentences)]
    for number, (same, different) in enumerate(families):
        sources += [(text, same, number) for text in same] + [(text, [text], number) for text in different]
    docs = spacy.load("en_core_web_sm", exclude=["ner"]).pipe(text for text, _, _ in sources)
    rows = []
    for doc, (text, same, family) in zip(docs, sources, strict=True):
        for keeps_meaning in (True, False):
            other = chance.choice([text, text, editor.edit(doc, True) or text, *chance.choices(same, k=3)])
            if edited := editor.edit(doc, keeps_meaning):
                rows.append((other, edited, int(keeps_meaning), family))
    return rows


def clear_sts_pairs():
    """The pairs of STS train that are surely paraphrases or surely not, less those that come from MSRP."""
    rows = [line.split("\t") for line in fetch("stsb/sts-train.csv").read_text(encoding="utf-8").splitlines()]
    rated = [(row[5], row[6], float(row[4])) for row in rows if row[1] != "MSRpar"]
    return [(first, second, int(score > 4), -1) for first, second, score in rated if not 3 < score < 4.4]


def examples(known_words):
    """Rows of `source` and COLUMNS, without any pair that is in a test set."""
    chance = random.Random(0)
    families = written_families()
    sts = clear_sts_pairs()
    msrp = w2s.load_benchmark("msrp-train").items
    paws = w2s.load_benchmark("paws-test")
    real_sentences = chance.sample(sorted({row[0] for row in sts}), 700)
    real_sentences += chance.sample([*paws.train["first"]], 400) + chance.sample([*msrp["first"]], 500)
    short = [same[0] for same, _ in families]
    rows = {
        "sts": sts,
        "written": written_pairs(families),
        "edited": edited_pairs(families, real_sentences, known_words),
        "unrelated": [(*chance.sample(texts, 2), 0, -1) for texts in [short, short, real_sentences] * 150],
    }
    parts = {"msrp": msrp, "paws": paws.train}
    parts |= {source: pd.DataFrame(found, columns=COLUMNS) for source, found in rows.items()}
    table = pd.concat(parts, names=["source", None]).reset_index("source").reset_index(drop=True)

    def keys(pairs):
        return pd.Series(map(frozenset, zip(map(gist, pairs["first"]), map(gist, pairs["second"]), strict=True)))

    tests = ("msrp", "paws-test", "stsb-test", "everyday-pairs", "plain-pairs-dev", "plain-pairs-test")
    held_out = set(keys(pd.concat([w2s.load_benchmark(name).items for name in tests])))
    return table[~keys(table).isin(held_out)].reset_index(drop=True)


def sorted_pairs(table):
    return [(min(pair), max(pair)) for pair in zip(table["first"], table["second"], strict=True)]


def synonym_weights(knowledge):
    """A logistic regression that tells the thesaurus's synonyms from its rivals, its opposites and random words."""
    lines = thesaurus()
    words = sorted({word for line in lines for group in line.groups for word in group if word.isalpha()})
    row_of = {word: row for row, word in enumerate(words)}
    chance = random.Random(0)
    labels = {tuple(chance.sample(words, 2)): 0 for _ in range(3000)}
    for line in lines:
        rivals = [pair for one, other in combinations(line.groups, 2) for pair in product(one, other)]
        labels |= dict.fromkeys(chance.sample(rivals, min(len(rivals), 20)), 0)
    labels |= {pair: 1 for line in lines for group in line.groups for pair in combinations(group, 2)}
    labels = {pair: label for pair, label in labels.items() if row_of.keys() >= set(pair)}

    entries = [(word,) for word in words]
    rows, columns = np.array([[row_of[word] for word in pair] for pair in labels]).T
    inputs = np.column_stack([table[rows, columns] for table in synonym_inputs(clues(entries, entries, knowledge))])
    model = LogisticRegression(C=10, max_iter=1000).fit(inputs, list(labels.values()))
    return np.append(model.coef_[0], model.intercept_)


def measured(table, knowledge):
    """A row for each example. Half are measured without the thesaurus, or the trees would learn to lean on it."""
    wordnet_alone = copy.deepcopy(knowledge.dictionary)
    wordnet_alone.tables["groups"] *= 0
    is_blind = table["source"].isin(["written", "edited"]) & (table["family"] % 2 == 1)
    parts = []
    for (_, blind), part in table.groupby([table["source"], is_blind]):
        known = knowledge._replace(dictionary=wordnet_alone) if blind else knowledge
        parts.append(pd.DataFrame(evidence(sorted_pairs(part), known, parse_texts)[0], part.index))
    return pd.concat(parts).sort_index().to_numpy()


def by_words(table):
    """A weight for each word's being in both sentences or in one, and each pair's sum when it was not trained on."""
    is_msrp = (table["source"] == "msrp").to_numpy()
    counter = CountVectorizer(analyzer=word_marks, min_df=3).fit(sorted_pairs(table[is_msrp]))
    marks = counter.transform(sorted_pairs(table))
    labels = table["gold"].to_numpy()[is_msrp]
    model = LogisticRegression(C=0.1, max_iter=1000).fit(marks[is_msrp], labels)
    sums = marks @ model.coef_[0]
    sums[is_msrp] = (
        cross_val_predict(model, marks[is_msrp], labels, cv=10, method="decision_function") - model.intercept_
    )
    return {"marks": packed(counter.get_feature_names_out().tolist()), "mark weights": model.coef_[0]}, sums


def as_arrays(model):
    """scikit-learn's trees as `walk` reads them. A fork's value is the mean of its leaves, over the training rows."""
    trees = [tree.nodes for (tree,) in model._predictors]
    sizes = list(map(len, trees))
    roots = np.cumsum([0, *sizes])[:-1]
    found = np.concatenate(trees)
    nodes = np.zeros(len(found), NODE)
    nodes["measure"] = found["feature_idx"]
    nodes["threshold"] = found["num_threshold"]
    nodes["value"] = found["value"]
    for side in ("left", "right"):
        nodes[side] = np.where(found["is_leaf"], np.arange(len(found)), found[side] + np.repeat(roots, sizes))
    for at in np.flatnonzero(found["is_leaf"] == 0)[::-1]:  # a child comes after its parent
        children = [nodes["left"][at], nodes["right"][at]]
        nodes["value"][at] = np.average(nodes["value"][children], weights=found["count"][children])
    nodes["value"][: sizes[0]] += model._baseline_prediction.item()
    return nodes, roots


def main():
    wiki = w2s.load_vectors("wiki")
    encoder = w2s.load_encoder()
    arrays = dictionary_arrays(wiki.index_to_key)
    dictionary = Dictionary(arrays)
    table = examples({word for word in wiki.index_to_key[:EDITING_WORDS] if word.isalpha() and len(word) > 2})
    print(table.groupby("source")["gold"].agg(["size", "mean"]))
    marks, sums = by_words(table)
    arrays |= marks | {"format": np.array(FORMAT)}

    for name, its_encoder in {"with": encoder, "without": None}.items():
        knowledge = Knowledge(dictionary, wiki, its_encoder, np.zeros(0))
        knowledge = knowledge._replace(synonym_weights=synonym_weights(knowledge))
        rows = np.column_stack([measured(table, knowledge), sums])
        model = HistGradientBoostingClassifier(**TREES, early_stopping=False, random_state=0)
        model.fit(rows, table["gold"], sample_weight=table["source"].map(WEIGHTS))
        nodes, roots = as_arrays(model)
        chances = expit(walk(rows[::20], nodes, roots)[0])
        np.testing.assert_allclose(chances, model.predict_proba(rows[::20])[:, 1], atol=1e-4)
        arrays |= {f"{name} nodes": nodes, f"{name} roots": roots, f"{name} synonyms": knowledge.synonym_weights}
    DETECTOR.parent.mkdir(exist_ok=True)
    np.savez_compressed(DETECTOR, **arrays)


if __name__ == "__main__":
    main()
