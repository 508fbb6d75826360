"""Make data/paraphrase/weights.npz, from training and development pairs and from generated ones.

It prints cross-validated accuracies, by which its settings were chosen. It reads the test sets only to keep their
pairs out.
"""

import re

import generated_pairs
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

import w2s_helpers as w2s
from w2s_helpers.compose.setup import packed
from w2s_helpers.detectors.edits import Relations
from w2s_helpers.detectors.features import word_marks
from w2s_helpers.detectors.paraphrase import FORMAT, forest_scores, measures
from w2s_helpers.knowledge.lexicon import base_forms, wordnet_lexicon
from w2s_helpers.paths import DETECTOR

COMMON_WORDS = 30_000
TREES = {"max_iter": 500, "learning_rate": 0.04, "min_samples_leaf": 30, "max_features": 0.3, "l2_regularization": 5}
WEIGHTS = {"msrp": 2, "paws": 1, "sts": 1, "invented": 0.7, "edited": 0.7, "unrelated": 1}
FOLDS = KFold(4, shuffle=True, random_state=0)
NODE = np.dtype([("measure", "i2"), ("threshold", "f8"), ("left", "i4"), ("right", "i4"), ("value", "f4")])


def relations():
    common = [word for word in w2s.load_vectors("wiki").index_to_key[:COMMON_WORDS] if word.isalpha()]
    lexicon = wordnet_lexicon()

    def pairs(table):
        rows = table[table["word"].isin(set(common)) & table["other"].isin(set(common))]
        return {tuple(sorted(pair)) for pair in zip(rows["word"], rows["other"], strict=True)}

    bases = {word: base for word, base in base_forms(common).items() if base != word}
    return Relations(pairs(lexicon.synonyms.query("weight >= 1")), pairs(lexicon.antonyms), bases)


def examples(known):
    def plain(texts):
        return texts.map(lambda text: re.sub(r"\W+", "", text.lower()))

    msrp, paws, sts = (w2s.load_benchmark(name) for name in ("msrp", "paws-test", "stsb-test"))
    in_msrp = set(plain(pd.concat([part[side] for part in (msrp.train, msrp.items) for side in ("first", "second")])))
    rated = sts.train[~plain(sts.train["first"]).isin(in_msrp)]
    clear = rated[(rated["gold"] >= 4.2) | (rated["gold"] <= 2.6)].assign(gold=lambda rows: (rows["gold"] > 4) * 1.0)
    sentences = [*rated["first"].drop_duplicates().sample(1500, random_state=0)]
    sentences += [*msrp.train["first"].sample(300, random_state=0), *paws.train["first"].sample(300, random_state=0)]
    made = {
        "invented": generated_pairs.invented(4000, 0),
        "edited": generated_pairs.edited(sentences, dict(sorted(known.antonyms)), 0),
    }
    made["unrelated"] = generated_pairs.unrelated(sentences + [row[0] for row in made["invented"][:1000]], 800, 0)
    parts = {"msrp": w2s.load_benchmark("msrp-train").items, "paws": paws.train, "sts": clear}
    parts |= {name: pd.DataFrame(rows, columns=["first", "second", "gold"]) for name, rows in made.items()}
    table = pd.concat(parts, names=["source", None]).reset_index("source").reset_index(drop=True)

    def keys(rows):
        return pd.Series(map(frozenset, zip(plain(rows["first"]), plain(rows["second"]), strict=True)))

    return table[~keys(table).isin(set(keys(pd.concat([msrp.items, paws.items, sts.items]))))].reset_index(drop=True)


def by_words(pairs, table):
    """A weight for each word's being in both sentences or in one, and each pair's sum when it was not trained on."""
    is_msrp = (table["source"] == "msrp").to_numpy()
    counter = CountVectorizer(analyzer=word_marks, min_df=3).fit(
        pair for pair, flag in zip(pairs, is_msrp, strict=True) if flag
    )
    marks, labels = counter.transform(pairs), table["gold"].to_numpy()
    model = LogisticRegression(C=0.1, max_iter=1000).fit(marks[is_msrp], labels[is_msrp])
    sums = marks @ model.coef_[0]
    held_out = cross_val_predict(model, marks[is_msrp], labels[is_msrp], cv=10, method="decision_function")
    sums[is_msrp] = held_out - model.intercept_
    return {"marks": packed(counter.get_feature_names_out().tolist()), "mark weights": model.coef_[0]}, sums


def as_arrays(model):
    trees = [tree.nodes for (tree,) in model._predictors]
    roots, found = np.cumsum([0, *map(len, trees)])[:-1], np.concatenate(trees)
    nodes, offsets = np.zeros(len(found), NODE), np.repeat(roots, list(map(len, trees)))
    nodes["measure"], nodes["threshold"], nodes["value"] = found["feature_idx"], found["num_threshold"], found["value"]
    nodes["value"][: len(trees[0])] += model._baseline_prediction.item()
    for side in ("left", "right"):
        nodes[side] = np.where(found["is_leaf"], np.arange(len(found)), found[side] + offsets)
    return nodes, roots


def main():
    known = relations()
    table = examples(known)
    pairs, labels = list(zip(table["first"], table["second"], strict=True)), table["gold"].to_numpy()
    weights, sums = by_words(pairs, table)
    weights |= {"format": np.array(FORMAT), "bases": packed([f"{word} {base}" for word, base in known.bases.items()])}
    weights |= {name: packed(sorted(map(" ".join, getattr(known, name)))) for name in ("synonyms", "antonyms")}
    shares = {"sample_weight": table["source"].map(WEIGHTS).to_numpy()}
    for prefix in ("with", "without"):
        rows = np.column_stack([measures(pairs, known, prefix == "with"), sums])
        model = HistGradientBoostingClassifier(**TREES, early_stopping=False, random_state=0)
        chances = cross_val_predict(model, rows, labels, cv=FOLDS, method="predict_proba", params=shares)[:, 1]
        print(
            f"{prefix} vectors:", ((chances > 0.5) == table["gold"]).groupby(table["source"]).mean().round(3).to_dict()
        )
        nodes, roots = weights[f"{prefix} nodes"], weights[f"{prefix} roots"] = as_arrays(
            model.fit(rows, labels, **shares)
        )
        np.testing.assert_allclose(
            expit(forest_scores(rows[::20], nodes, roots)), model.predict_proba(rows[::20])[:, 1], atol=1e-4
        )
    DETECTOR.parent.mkdir(exist_ok=True)
    np.savez_compressed(DETECTOR, **weights)


if __name__ == "__main__":
    main()
