"""Make data/paraphrase/weights.npz. Run it again whenever the built-in encoder changes.

It reads the test sets only to keep their sentences out. The teacher's answers are cached, so a second run is quicker.
"""

import numpy as np
from paraphrase_dictionary import dictionary_arrays
from paraphrase_pairs import examples
from paraphrase_teacher import held_out_sentences
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

import w2s_helpers as w2s
from w2s_helpers.composition.texts import pair_digests
from w2s_helpers.detectors.measures import evidence
from w2s_helpers.detectors.paraphrase import _in_order, distances, walk
from w2s_helpers.detectors.words import Dictionary
from w2s_helpers.machine.paths import DETECTOR

# Chosen on plain-pairs-dev, on other model-written pairs, and on pairs held out of each source.
TREES = {"max_iter": 400, "learning_rate": 0.06, "min_samples_leaf": 30, "max_features": 0.3, "l2_regularization": 5}
WEIGHTS = {"written": 1.5, "edited": 0.7, "real": 0.5, "paws": 1.3, "one topic": 0.7, "unrelated": 1}
REWORDINGS = 1.4  # the further weight of a written paraphrase, since each line gives more pairs of the other kind
# More of the first measures never speaks for a paraphrase, and more of the second never against one.
AGAINST = ["least said", "rivalry", "little words", "clash", "reversed"]
AGAINST += ["numbers", "tenses", "future", "wholes", "rests"]
FOR = ["synonyms", "cosine of meanings", "cosine of rests"]
FOLDS = 5
STEPS, RATE, MOMENTUM = 20, 300, 0.8  # for a metric, which stopping early keeps from learning its pairs by heart
# The trees are plain arrays, so that their file holds no pickle.
NODE = np.dtype([("measure", "i2"), ("threshold", "f8"), ("left", "i4"), ("right", "i4"), ("value", "f4")])


def metric(contrasts, labels):
    """A matrix under which the contrasts of paraphrases are short: a logistic regression on their squares."""
    variances, axes = np.linalg.eigh(contrasts.T @ contrasts / len(contrasts))
    whitening = axes / np.sqrt(variances + variances.mean())
    whitening /= np.sqrt(((contrasts @ whitening) ** 2).sum(axis=1).mean())
    rows = contrasts @ whitening
    squares = (rows**2).sum(axis=1)
    matrix, velocity, bias = *np.zeros((2, *axes.shape), np.float32), 0.0
    for _ in range(STEPS):
        errors = (expit(bias - distances(rows, matrix)) - labels).astype(np.float32)
        velocity = MOMENTUM * velocity + (rows.T * errors) @ rows / len(rows)
        matrix += RATE * velocity + 1.5 * (errors * squares).mean() * np.eye(len(axes), dtype=np.float32)
        bias -= 2 * errors.mean()
    return (whitening @ matrix @ whitening.T).astype(np.float16)


def learned_distances(contrasts, table):
    """The metric from the written pairs, and each example's distance under one that never met its family."""
    is_written, labels = (table["source"] == "written").to_numpy(), table["gold"].to_numpy()
    folds = table["family"].to_numpy() % FOLDS
    found = np.zeros(len(table))
    for fold in range(FOLDS):
        taught = is_written & (folds != fold)
        found[folds == fold] = distances(contrasts[folds == fold], metric(contrasts[taught], labels[taught]))
    return metric(contrasts[is_written], labels[is_written]), found


def trees(measures, table):
    directions = {name: (name in FOR) - (name in AGAINST) for name in measures}
    weights = table["source"].map(WEIGHTS)
    weights[(table["source"] == "written") & (table["gold"] == 1)] *= REWORDINGS
    model = HistGradientBoostingClassifier(**TREES, monotonic_cst=directions, early_stopping=False, random_state=0)
    return model.fit(measures, table["gold"], sample_weight=weights)


def as_arrays(model):
    """scikit-learn's trees as `walk` reads them."""
    each = [tree.nodes for (tree,) in model._predictors]
    sizes = list(map(len, each))
    roots = np.cumsum([0, *sizes])[:-1]
    found = np.concatenate(each)
    nodes = np.zeros(len(found), NODE)
    nodes["measure"] = found["feature_idx"]
    nodes["threshold"] = found["num_threshold"]
    nodes["value"] = found["value"]
    for side in ("left", "right"):
        nodes[side] = np.where(found["is_leaf"], np.arange(len(found)), found[side] + np.repeat(roots, sizes))
    nodes["value"][: sizes[0]] += model._baseline_prediction.item()
    return nodes, roots


def main():
    wiki = w2s.load_vectors("wiki")
    arrays = dictionary_arrays(wiki)
    table = examples(wiki, held_out_sentences())
    print(table.fillna({"kind": ""}).groupby(["source", "kind"])["gold"].agg(["size", "mean"]))
    arrays["digests"] = np.unique(pair_digests(table))
    pairs = tuple(_in_order(zip(table["first"], table["second"], strict=True)))

    for variant, encoder in {"with": w2s.load_encoder(), "without": None}.items():
        measures, contrasts, _ = evidence(pairs, Dictionary(arrays), encoder)
        for name, rows in contrasts.items():
            arrays[name], measures[name] = learned_distances(rows, table)
        model = trees(measures, table)
        nodes, roots = as_arrays(model)
        sample = measures[::20]
        np.testing.assert_allclose(walk(sample.to_numpy(), nodes, roots), model.decision_function(sample), atol=1e-4)
        arrays |= {f"{variant} nodes": nodes, f"{variant} roots": roots}
    np.savez_compressed(DETECTOR, **arrays)


if __name__ == "__main__":
    main()
