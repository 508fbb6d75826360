"""Does a task gain from pretrained vectors, and from letting them move? The task is NLTK's sentence polarity."""

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from ..evaluation.benchmark import Outcome
from ..evaluation.compare import baseline, origin, tabulate
from ..machine import cache
from ..machine.downloads import nltk_corpus
from ..machine.progress import progress
from ..training.networks import Adam, Weights
from ..vectors.lookup import embed, fingerprint, unit

_EPOCHS, _BATCH, _RATES = 20, 256, {"vectors": 0.003, "classifier": 0.05}


def fine_tuning(vectors: KeyedVectors, seed: int = 0) -> pd.DataFrame:
    """Rows like `compare`'s, for a logistic regression on mean vectors that start and move in four ways.

    `vectors` are the pretrained start, and `seed` draws the random one.

    Example:
        w2s.tables.fine_tuning(w2s.load_vectors("wiki"))
    """
    key = cache.key("fine-tuning", fingerprint(vectors), seed)
    table = cache.table(key, "fine-tuning", lambda: _predictions(vectors, seed)).assign(**{"always positive": 1.0})
    gold = table.pop("gold").to_numpy()
    answers = {name: {"accuracy": Outcome(table[name].to_numpy(), gold)} for name in table}
    origins = {name: origin(name, vectors) for name in table}
    origins["always positive"] = baseline("always positive")
    return tabulate("sentence-polarity", answers, origins)


def logistic_loss(weights: Weights, bags: sparse.csr_array, labels: np.ndarray) -> tuple[float, Weights]:
    means = bags @ weights["vectors"]
    scores = means @ weights["classifier"][:-1] + weights["classifier"][-1]
    slopes = (expit(scores) - labels) / len(labels)
    return float(np.logaddexp(0, np.where(labels, -scores, scores)).mean()), {
        "vectors": np.outer(bags.T @ slopes, weights["classifier"][:-1]),
        "classifier": np.append(means.T @ slopes, slopes.sum()),
    }


def _predictions(vectors: KeyedVectors, seed: int) -> pd.DataFrame:
    corpus = nltk_corpus("sentence_polarity")
    sides = [corpus.raw(categories=side).strip().split("\n") for side in ("neg", "pos")]
    texts, labels = (
        np.array(sides[0] + sides[1]),
        np.repeat(np.arange(2, dtype=np.float32), [len(side) for side in sides]),
    )
    test, dev, train = np.split(np.random.default_rng(0).permutation(len(texts)), [2000, 3000])
    words = CountVectorizer(min_df=2, dtype=np.float32).fit(texts[train])
    bags = sparse.csr_array(normalize(words.transform(texts), "l1"))

    random = np.random.default_rng(seed)
    pretrained = unit(embed(vectors, words.get_feature_names_out().tolist()))
    starts = {"random": unit(random.standard_normal(pretrained.shape, np.float32)), "pretrained": pretrained}
    result = {"gold": labels[test]}
    for start, moves in progress("Fine-tuning", [(start, moves) for start in starts for moves in (False, True)]):
        weights = {
            "vectors": starts[start].copy(),
            "classifier": np.zeros(vectors.vector_size + 1, np.float32),
        }
        optimisers = {name: Adam({name: weights[name]}) for name in (_RATES if moves else ["classifier"])}
        best = -1.0
        for _ in range(_EPOCHS):
            for batch in np.array_split(random.permutation(train), len(train) // _BATCH):
                gradients = logistic_loss(weights, bags[batch], labels[batch])[1]
                for name, optimiser in optimisers.items():
                    optimiser.step({name: gradients[name]}, _RATES[name])
            said = bags @ (weights["vectors"] @ weights["classifier"][:-1]) + weights["classifier"][-1] > 0
            if (accuracy := (said[dev] == labels[dev]).mean()) > best:  # the development set says when to stop
                best, result[f"{start}, {'fine-tuned' if moves else 'frozen'}"] = (
                    accuracy,
                    said[test].astype(float),
                )
    return pd.DataFrame(result)
