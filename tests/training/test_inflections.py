import numpy as np
import pandas as pd

import w2s_helpers as w2s
from w2s_helpers.training.inflections import move_forms
from w2s_helpers.vectors.kinds import keyed


def test_a_form_goes_where_its_own_contexts_are():
    """Two forms were trained with the word a0. One is used among the a's, and one among the b's."""
    random = np.random.default_rng(0)
    extra = {"a": "true", "b": "false", "c": "c0", "d": "d0"}
    texts = [[*(f"{topic}{n}" for n in random.integers(0, 10, 5)), extra[topic]] for topic in "abcd" * 400]
    corpus = w2s.load_corpus(texts)
    counts = corpus.counts()
    topics = np.array(["abcd".index(word[0]) if word[1].isdigit() else 0 for word in counts.index])
    vectors = keyed(counts.index.tolist(), np.eye(4)[topics] - 0.25, counts.to_numpy())  # centred, as a blend is
    row = vectors.key_to_index
    family = [
        ("true", "a0"),
        ("false", "a0"),
        *((f"{topic}{n}", f"{topic}{n + 1}") for topic in "abcd" for n in (2, 4)),
    ]
    links = pd.DataFrame([(row[form], row[base], True) for form, base in family], columns=["form", "base", "trained"])

    moved = move_forms(vectors, links, corpus, marking=0)

    assert moved[row["true"]] @ moved[row["a0"]] > 0.95
    assert moved[row["false"]] @ moved[row["b0"]] > 0.9
    assert moved[row["false"]] @ moved[row["a0"]] < 0.2
