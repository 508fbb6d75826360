import random
from itertools import pairwise

import numpy as np
import pytest
import spacy

from w2s_helpers.corpora.tokens import sentence_starts, split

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


def test_plain_words_are_cut_as_spacy_cuts_them():
    nlp = spacy.blank("en")
    words = {case.rstrip(".") for case in nlp.tokenizer.rules if case.rstrip(".").isalpha()}
    words |= {"Oslo", "NATO", "iPod", "X", "mbar", "12", "18", "333", "2024", "well-known", "Non-stop-calif", "cat's"}
    chance = random.Random(0)
    openings = ["", "", "(", '"']
    closings = ["", ",", ".", ")", '"', ").", '",', '."', '),"', ')"', '""', ":", ";", "'s", "'s.", "-like"]
    runs = [chance.choice(openings) + word + closing for word in sorted(words) for closing in closings]
    chance.shuffle(runs)
    texts = [" ".join(runs[start : start + 10]) for start in range(0, len(runs), 10)]
    found = split(texts, "en_core_web_sm")
    assert np.array(found.types, object)[found.ids].tolist() == [token.text for text in texts for token in nlp(text)]


def test_random_runs_of_words_numbers_and_marks_are_cut_as_spacy_cuts_them():
    nlp, chance = spacy.blank("en"), random.Random(0)
    cores = (
        "cat Oslo NATO iPod X s sam I to am km Mr and or café Łódź ÉTÉ ÿ 東京 0 8 18 33 333 2024 0.0 1,234.5".split()
    )
    marks = [*"()\"'.,:;?!-/–—$%<", "'s", '").', "..."]

    def run():
        parts = [chance.choice(marks) for _ in range(chance.choice([0, 0, 1, 1, 2]))] + [chance.choice(cores)]
        if chance.random() < 0.3:
            parts += [chance.choice(marks), chance.choice(cores)]
        return "".join(parts + [chance.choice(marks) for _ in range(chance.choice([0, 1, 1, 2, 3]))])

    texts = [" ".join(run() for _ in range(10)) for _ in range(1000)]
    found = split(texts, "en_core_web_sm")
    assert np.array(found.types, object)[found.ids].tolist() == [token.text for text in texts for token in nlp(text)]
