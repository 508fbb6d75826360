"""All the pairs from which the paraphrase detector learns: written, edited, real, and PAWS dev."""

import random
from itertools import combinations, product

import numpy as np
import pandas as pd
import spacy
from encoder_texts import gist
from generated_pairs import Editor
from paraphrase_dictionary import data_lines
from paraphrase_teacher import labelled, mined_pairs, without

import w2s_helpers as w2s
from w2s_helpers.corpora import pipelines
from w2s_helpers.vectors.lookup import unit

WRITTEN = "sentences.txt", "statements.txt", "questions.txt", "details.txt", "rewordings.txt"
COLUMNS = ["first", "second", "gold", "family"]  # the pairs of a family come from one sentence
EDITING_WORDS = 15_000
ONE_TOPIC = 0.35, 0.55  # the encoder's cosines
EDITED_TWICE = 700  # families
EDITED_REAL, UNRELATED = 800, 500  # pairs


def written_families(held_out):
    """For each line, its groups of sentences that say the same. One held-out sentence keeps the whole line out."""
    lines = ([group.split(" == ") for group in line.split(" | ")] for name in WRITTEN for line in data_lines(name))
    return [groups for groups in lines if held_out.isdisjoint(gist(text) for group in groups for text in group)]


def written_pairs(families):
    """The wordings of a group with each other, and some of each with those of the first group."""
    chance = random.Random(0)
    rows = []
    for family, groups in enumerate(families):
        rows += [(*pair, 1, family) for group in groups for pair in combinations(group, 2)]
        for group in groups[1:]:
            closest, *others = product(groups[0], group)
            rows += [(*pair, 0, family) for pair in [closest, *chance.sample(others, min(len(others), len(group)))]]
    return pd.DataFrame(rows, columns=COLUMNS)


def edited_pairs(wordings, known_words):
    """An edit against the sentence itself, against another edit of it, or against a rewording.

    `wordings` are lists of sentences that say the same, each with its family. So a harmful edit of one sentence of a
    real paraphrase gives a reworded opposite.
    """
    editor = Editor(known_words, seed=0)
    chance = editor.chance
    texts = [chance.choice(same) for same, _ in wordings]
    docs = spacy.load(pipelines.ENGLISH, exclude=["ner"]).pipe(texts)
    rows = []
    for doc, (same, family) in zip(docs, wordings, strict=True):
        for keeps_meaning in (True, False):
            other = chance.choice([doc.text] * 3 + [editor.edit(doc, True) or doc.text, *chance.choices(same, k=2)])
            if edited := editor.edit(doc, keeps_meaning):
                rows.append((other, edited, int(keeps_meaning), family))
    return pd.DataFrame(rows, columns=COLUMNS)


def on_one_topic(families):
    """Each line's first sentence with another's that is near enough to share a topic, and too far to say the same."""
    chance = random.Random(0)
    texts = [groups[0][0] for groups in families]
    encoder = w2s.load_encoder()
    meanings = unit(encoder.transform(texts)[:, : encoder.meaning_size])
    nearby = (np.flatnonzero((row > ONE_TOPIC[0]) & (row < ONE_TOPIC[1])) for row in meanings @ meanings.T)
    rows = [(texts[at], texts[chance.choice(near.tolist())], 0, at) for at, near in enumerate(nearby) if len(near)]
    return pd.DataFrame(rows, columns=COLUMNS)


def examples(wiki, held_out):
    """Rows of `source` and COLUMNS, of which no sentence is `held_out`."""
    chance = random.Random(0)
    families = written_families(held_out)
    real = labelled(mined_pairs(), held_out)
    real["family"] = len(families) + pd.factorize(real["first"])[0]
    same = real[(real["gold"] == 1) & ~real["kind"].str.contains("definitions")].sample(EDITED_REAL, random_state=0)
    wordings = [(group, family) for family, groups in enumerate(families) for group in groups[:2]]
    wordings += [(groups[0], family) for family, groups in enumerate(families[:EDITED_TWICE])]
    wordings += [([pair.first, pair.second], pair.family) for pair in same.itertuples()]
    known_words = {word for word in wiki.index_to_key[:EDITING_WORDS] if word.isalpha() and len(word) > 2}
    texts = [groups[0][0] for groups in families] + real["first"].tolist()[::4]
    sources = {
        "written": written_pairs(families),
        "edited": edited_pairs(wordings, known_words),
        "one topic": on_one_topic(families),
        "real": real,
        "paws": w2s.load_benchmark("paws-dev").items,
        "unrelated": pd.DataFrame([(*chance.sample(texts, 2), 0) for _ in range(UNRELATED)], columns=COLUMNS[:3]),
    }
    table = pd.concat(sources, names=["source", None]).reset_index("source")
    table = without(held_out, table).reset_index(drop=True)
    return table.assign(family=table["family"].fillna(table.index.to_series()).astype(int))
