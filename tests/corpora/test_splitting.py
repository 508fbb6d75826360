import random
from itertools import pairwise

import numpy as np
import pytest
import spacy

from w2s_helpers.corpora.splitting import sentence_starts, split

BITS = """the Oslo NATO iPod can't cannot e.g. U.S. Mr. Calif. 5km 100mbar 1,234 333 10.0.0.1 www.example.com a.m.
x@y.org
Müller well-known 's ' " ( ) : ; . ... ! ? - -- :) :-( 8) <3 °C. $ US$ 50% ¿ 。 z.B. l'homme""".split()


@pytest.mark.parametrize(("pipeline", "language"), [("en_core_web_sm", "en"), ("blank:de", "de"), ("blank:es", "es")])
def test_tokens_spaces_and_sentences_are_spacys(pipeline, language):
    chance, nlp = random.Random(0), spacy.blank(language)
    nlp.add_pipe("sentencizer")
    texts = ["".join(chance.choice(BITS) + chance.choice(["", " "]) for _ in range(12)).strip() for _ in range(1500)]
    found, docs = split(texts, pipeline), list(nlp.pipe(texts))
    tokens = np.array(found.types, object)[found.ids].tolist()
    assert [tokens[start:end] for start, end in pairwise(found.bounds)] == [
        [token.text for token in doc] for doc in docs
    ]
    every = [token for doc in docs for token in doc]
    assert found.spaces.tolist() == [bool(token.whitespace_) for token in every]
    assert sentence_starts(found).tolist() == [at for at, token in enumerate(every) if token.is_sent_start]
