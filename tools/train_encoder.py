"""Remake the encoder that comes with the workbook, in data/encoder.

    python tools/train_encoder.py FOLDER_OF_WIKIPEDIA_TEXT

It needs sentence-transformers, and the benchmark files, whose sentences it leaves out. The teachers' answers and every
epoch go to the cache, so a run that was interrupted goes on where it stopped.
"""

import random
import sys
from collections import Counter
from itertools import chain, islice, pairwise
from pathlib import Path

import encoder_roles as roles
import encoder_teachers as teachers
import numpy as np
import pandas as pd
import torch
from encoder_student import Lessons, Student
from encoder_texts import benchmark_sentences, gist, lessons, sources

import w2s_helpers as w2s
from w2s_helpers.composition.base import write_about
from w2s_helpers.composition.encoder import ABOUT, FORMAT, NUMBER, PARTS, SHIPPED, UNKNOWN, BuiltInEncoder, tokens_of
from w2s_helpers.machine import cache
from w2s_helpers.vectors import saving as archive
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.lookup import embed, unit
from w2s_helpers.vectors.provenance import TEACHER, record
from w2s_helpers.vectors.unseen_words import LookalikeVectors

SIZE = 256
WORDS_OF_WIKI = 90_000
ROUNDING = 0.12  # of a row's typical number, which leaves about five bits of each
EPOCHS = 7
PATTERNS, EXCHANGES = 55_000, 12_000  # in each epoch, and new each time
SHARES = 0.6, 1.0  # of the two teachers
FLATTENING = 0.15  # 0.5 would whiten the teachers' vectors


def vocabulary(texts: list[list[str]], wiki) -> pd.Series:
    """Each word's count: the mean of its shares in Wikipedia and in the lessons, on Wikipedia's scale."""
    in_lessons = pd.Series(Counter(token for text in texts for token in text))
    in_wiki = pd.Series(wiki.expandos["count"], wiki.index_to_key)
    common = [word for word in in_wiki.index[:WORDS_OF_WIKI] if tokens_of(word) == [word]]
    words = list(dict.fromkeys([*common, *in_lessons.index[in_lessons >= 3], UNKNOWN, NUMBER]))
    scaled = in_lessons * in_wiki.sum() / in_lessons.sum()
    counts = (in_wiki.reindex(words, fill_value=0) + scaled.reindex(words, fill_value=0)) / 2
    return counts.clip(1).astype(int).sort_values(ascending=False, kind="stable")


def first_rows(words: list[str], of_words: np.ndarray, wiki) -> np.ndarray:
    """Halfway between the teachers' vector for the word and that of `wiki`, rotated to match."""
    common = slice(30_000)  # the teachers know a rare word only by its pieces
    taught = unit(of_words - of_words[common].mean(axis=0))
    own = unit(embed(wiki, words, guess=False))
    left, _, right = np.linalg.svd(own[common].T @ taught[common], full_matrices=False)
    return unit(taught + own @ (left @ right))


def taught(table: pd.DataFrame, words: list[str], wiki) -> tuple[np.ndarray, np.ndarray]:
    """The words' first rows, and what each lesson's sum should be."""
    meanings, of_words = teachers.meanings(table["taught"].tolist()), teachers.meanings(words)
    shares = np.repeat(SHARES, meanings.shape[1] // 2).astype(np.float32)
    meanings -= meanings.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov((meanings[::3] * shares).T))
    axes = (shares[:, None] * (axes * variances.clip(1e-12) ** -FLATTENING)[:, ::-1][:, :SIZE]).astype(np.float32)
    return first_rows(words, of_words @ axes, wiki), unit(meanings @ axes)


def with_roles(texts: list[str], held_out: set[str]) -> list[list[roles.Marked]]:
    """The texts with their roles, and then for each epoch the sentences that teach roles alone."""
    chance, phrases = random.Random(0), roles.Phrases()
    real, exchanged = [], []
    for text, doc in zip(texts, teachers.parses(texts), strict=True):
        tokens, letters = tokens_of(text.lower()), roles.letters_of(doc)
        # The parser reads capitals, with which a few texts, such as "IT'S", split differently. Those teach no roles.
        real.append((tokens, letters if len(letters) == len(tokens) else [""] * len(tokens)))
        phrases.collect(doc, letters)
        exchanged += roles.exchanged(doc, letters, chance)
    patterns = roles.from_patterns(phrases, chance)
    made = ([*islice(patterns, PATTERNS), *chance.sample(exchanged, EXCHANGES)] for _ in range(EPOCHS))
    return [real, *([one for one in some if gist(" ".join(one[0])) not in held_out] for some in made)]


def as_arrays(sentences: list[roles.Marked], words: list[str], meanings: np.ndarray) -> Lessons:
    row_of = {word: row for row, word in enumerate(words)}
    tokens, letters = (list(chain.from_iterable(column)) for column in zip(*sentences, strict=True))
    ids = [row_of.get(token, row_of[NUMBER if token[0].isdigit() else UNKNOWN]) for token in tokens]
    which, distinct = pd.factorize(np.array(letters, object))
    bounds = np.cumsum([0, *(len(tokens) for tokens, _ in sentences)])
    return Lessons(np.array(ids), bounds, meanings, np.array(list(map(roles.numbers, distinct)))[which])


def write(student: Student, counts: pd.Series, folder: Path) -> None:
    vectors = keyed(counts.index.tolist(), student.table(), counts.to_numpy(), LookalikeVectors)
    teacher = f"{teachers.PARAPHRASER} and {teachers.MINILM}"
    record(vectors, track=TEACHER, teacher=teacher, wordnet=True, weighted=True, lowercase=True)
    archive.write(vectors, folder / PARTS[0], ROUNDING)
    np.savez(folder / PARTS[1], **{name: values.astype(np.float16) for name, values in student.network().items()})
    write_about(folder / ABOUT, PARTS, format=FORMAT)


def train(wikipedia: str) -> Path:
    """The folder of the last epoch, which `load_encoder` opens."""
    held_out, wiki = benchmark_sentences(), w2s.load_vectors("wiki")
    table = lessons(sources(wikipedia), held_out)
    print(table["source"].value_counts().to_string(), flush=True)
    real, *made = with_roles(table["text"].tolist(), held_out)
    counts = vocabulary([tokens for tokens, _ in real], wiki)
    words = counts.index.tolist()
    rows, meanings = taught(table, words, wiki)

    torch.manual_seed(0)
    student = Student(rows, (1e-3 / (1e-3 + counts / counts.sum())).to_numpy())  # SIF's weights
    key = cache.key("encoder", cache.array_digest(rows), cache.file_digest(Student.SOURCE))
    for number, rates in enumerate(pairwise(np.linspace(1, 0, EPOCHS + 1).tolist())):
        arrays = as_arrays(real + made[number], words, meanings)
        order = np.random.default_rng(number).permutation(len(arrays.bounds) - 1)

        def build(folder: Path, lesson=(arrays, order, *rates)) -> None:
            student.learn(*lesson)
            torch.save(student.checkpoint(), folder / "checkpoint.pt")
            write(student, counts, folder)

        key = cache.key(key, cache.array_digest(*arrays), *rates)
        folder = cache.entry("recordings", key, f"the encoder after epoch {number + 1}", build)
        student.resume(torch.load(folder / "checkpoint.pt"))
        score = w2s.evaluate(BuiltInEncoder(folder), "stsb-dev")["score"].iloc[0]
        print(f"Epoch {number + 1}: Spearman {score:.3f} on STS dev, in {folder}", flush=True)
    return folder


if __name__ == "__main__":
    BuiltInEncoder(train(sys.argv[1])).save(SHIPPED)
