"""Pairs of real sentences that look alike, labelled by an entailment model that is asked both ways.

Every source's terms allow commercial use: see data/paraphrase/NOTICE.md. No vectors go into the choice of the pairs,
so the teacher's cached answers outlast a change to the encoder.
"""

import functools
import random
import re

import numpy as np
import pandas as pd
from encoder_texts import gist, gists
from sklearn.feature_extraction.text import TfidfVectorizer

import w2s_helpers as w2s
from w2s_helpers.evaluation.catalogue import CATALOGUE
from w2s_helpers.machine import cache
from w2s_helpers.machine.downloads import nltk_corpus
from w2s_helpers.machine.jobs import progress
from w2s_helpers.training.retrofit import _synsets

TEACHER = "cross-encoder/nli-deberta-v3-xsmall"
DOUBT = 0.02, 0.5  # a pair is left out if the weaker of its two entailments has a probability between these
LENGTHS = range(3, 21)  # words
MOST_SENTENCES = 25_000  # of one kind, among which neighbours are sought
NEAR = 0.4, 0.97  # cosines of TF-IDF: below is another topic, and above is the same wording
LONGEST_PAIR = 64  # tokens
AT_ONCE = 200  # pairs; an interrupted run loses no more
TALK = "face-to-face", "telephone", "email", "blog", "movie-script", "jokes", "ficlets", "fiction", "court-transcript"
NEWS = "newspaper", "journal", "govt-docs", "letters", "travel-guides", "debate-transcript"
NOVELISTS = "austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth"


def held_out_sentences(names=CATALOGUE):
    """The gists of what any benchmark tests on. PAWS dev is for training, and SP-10K has only single words."""
    tasks = [w2s.load_benchmark(name) for name in names if not name.startswith(("paws-dev", "sp10k-"))]
    tables = [getattr(task, part, None) for task in tasks for part in ("items", "documents")]
    tables.append(w2s.load_benchmark("everyday-pairs").train)
    return set().union(*(gists(table) for table in tables if table is not None))


def without(held_out, pairs):
    """The rows of which neither sentence is held out."""
    return pairs[~pairs[["first", "second"]].map(lambda text: gist(text) in held_out).any(axis=1)]


def sentences(texts):
    parts = (part for text in texts for part in re.split(r"(?<=[a-z]{2}[.!?])[\"']? +[\"']?(?=[A-Z])|\n|\"", text))
    found = (" ".join(part.split()) for part in parts)
    return [text for text in found if re.fullmatch(r"[A-Z][\w ,'$%-]+[.?!]", text) and len(text.split()) in LENGTHS]


def masc(categories):
    """Without its articles from the Wall Street Journal, which are also the Penn Treebank's."""
    corpus = nltk_corpus("masc_tagged")
    files = [file for file in corpus.fileids(categories) if "wsj" not in file]
    lines = (" ".join(word.rpartition("_")[0] for word in line.split()) for line in corpus.raw(files).splitlines())
    return sentences(re.sub(r" (?=[.,;:?!)]|'\w|n't)", "", line) for line in lines)


def neighbours(texts, count, topics=None):
    """Up to `count` pairs of a text and its nearest. Given the texts' `topics`, the nearest of another: a near miss."""
    chance = random.Random(0)
    distinct = list({re.sub(r"\W", "", text.lower()): at for at, text in enumerate(texts)}.values())
    kept = chance.sample(distinct, min(len(distinct), MOST_SENTENCES))
    topics = np.array(kept) if topics is None else pd.factorize(topics)[0][kept]
    stems = TfidfVectorizer(token_pattern=r"\b(\w{1,5})\w*", sublinear_tf=True, dtype=np.float32)
    rows = stems.fit_transform([texts[at] for at in kept])
    found = {}
    for start in range(0, len(kept), 500):
        cosines = (rows[start : start + 500] @ rows.T).toarray()
        cosines *= (cosines < NEAR[1]) & (topics[start : start + 500, None] != topics)
        for row, column in enumerate(cosines.argmax(axis=1), start):
            if (cosine := float(cosines[row - start, column])) > NEAR[0]:
                found[tuple(sorted([texts[kept[row]], texts[kept[column]]]))] = cosine
        if len(found) > 3 * count:
            break
    return sorted(found, key=found.get, reverse=True)[:count]


def definitions():
    """WordNet's short definitions, and the pairs of those whose senses are opposites."""
    synsets = _synsets()
    texts = {key: re.sub(r" ?\(.*?\) ?", " ", sense.definition.split(";")[0]).strip() for key, sense in synsets.items()}
    texts = {key: text for key, text in texts.items() if 2 < len(text.split()) < 10 and not re.search("[A-Z]", text)}
    opposed = (
        (key, (part.replace("s", "a"), offset))
        for key in texts
        for symbol, offset, part, _ in synsets[key].pointers
        if symbol == "!"
    )
    opposites = sorted({(texts[one], texts[other]) for one, other in opposed if other in texts and one < other})
    return [text for (part, _), text in texts.items() if part != "n"], opposites


def mined_pairs():
    """Rows of `kind`, `first` and `second`."""
    messages = w2s.load_benchmark("banking77").train
    messages = messages[messages["text"].str.split().map(len).isin(LENGTHS)]
    requests = [" ".join(text.split()) for text in messages["text"]]
    novels = nltk_corpus("gutenberg")
    stories = sentences(novels.raw(file).replace("\n", " ") for file in novels.fileids() if file.startswith(NOVELISTS))
    talk = masc(TALK) + stories
    speeches = sentences(nltk_corpus(name).raw() for name in ("state_union", "inaugural"))
    defined, opposites = definitions()
    kinds = {
        "messages": neighbours(requests, 1500),
        "near misses": neighbours(requests, 900, messages["gold"]),
        "questions": neighbours([text for text in talk if text.endswith("?")], 600),
        "talk": neighbours([text for text in talk if not text.endswith("?")], 1000),
        "news and speeches": neighbours(masc(NEWS) + speeches, 900),
        "definitions": neighbours(defined, 1500),
        "opposite definitions": random.Random(0).sample(opposites, 600),
    }
    rows = [(kind, *pair) for kind, pairs in kinds.items() for pair in pairs]
    return pd.DataFrame(rows, columns=["kind", "first", "second"])


@functools.cache
def _teacher():
    """DeBERTa spends half its time on the vectors of distances that short pairs do not have, so those are cut."""
    from sentence_transformers import CrossEncoder

    teacher = CrossEncoder(TEACHER, max_length=LONGEST_PAIR)
    network = teacher.model.deberta.encoder
    distances = network.rel_embeddings.weight
    distances.data = distances.data[len(distances) // 2 - LONGEST_PAIR : len(distances) // 2 + LONGEST_PAIR]
    for layer in network.layer:
        layer.attention.self.pos_ebd_size = LONGEST_PAIR
    return teacher


def entailment(pairs):
    """For each pair, the probability that the second sentence follows from the first."""
    column = _teacher().config.label2id["entailment"]
    return _teacher().predict(pairs, apply_softmax=True, show_progress_bar=False)[:, column]


def both_ways(pairs, ask):
    """The weaker of the two entailments. Where the first is a clear no, the second could change nothing."""
    chances = np.array(ask(pairs))
    if len(still_open := np.flatnonzero(chances > DOUBT[0])):
        chances[still_open] = np.minimum(chances[still_open], ask([pairs[at][::-1] for at in still_open]))
    return chances


def labelled(pairs, held_out, ask=entailment):
    """The pairs that hold no test sentence and leave the teacher in no doubt, with its label as `gold`."""
    pairs = pairs.iloc[np.argsort((pairs["first"] + pairs["second"]).str.len(), kind="stable")]  # so little is padded
    parts = []
    for start in progress("Asking the teacher", range(0, len(pairs), AT_ONCE)):
        part = without(held_out, pairs[start : start + AT_ONCE])
        batch = list(zip(part["first"], part["second"], strict=True))
        answers = cache.table(
            cache.key(TEACHER, DOUBT[0], batch),
            "The detector's teacher",
            lambda batch=batch: pd.DataFrame({"chance": both_ways(batch, ask)}),
        )
        parts.append(part.assign(chance=answers["chance"].to_numpy()))
    table = pd.concat(parts)
    table = table[~table["chance"].between(*DOUBT)]
    return table.assign(gold=(table["chance"] > DOUBT[1]).astype(int)).drop(columns="chance")
