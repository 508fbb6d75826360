"""Remake the encoder that comes with the workbook, in data/encoder.

    python tools/train_encoder.py FOLDER_OF_WIKIPEDIA_TEXT

It needs sentence-transformers, and the benchmark files, whose sentences it leaves out. The teachers' answers and every
epoch go to the cache, so a run that was interrupted goes on where it stopped.
"""

import sys
from collections import Counter
from pathlib import Path

import encoder_teachers as teachers
import numpy as np
import pandas as pd
import torch
from encoder_student import Lessons, Student
from encoder_texts import lessons

import w2s_helpers as w2s
from w2s_helpers.composition.base import write_about
from w2s_helpers.composition.encoder import ABOUT, NUMBER, PARTS, SHIPPED, UNKNOWN, BuiltInEncoder, tokens_of
from w2s_helpers.machine import cache
from w2s_helpers.vectors import saving as archive
from w2s_helpers.vectors.kinds import keyed
from w2s_helpers.vectors.lookup import embed, unit
from w2s_helpers.vectors.provenance import TEACHER, record
from w2s_helpers.vectors.unseen_words import LookalikeVectors

SIZE = 256
WORDS_OF_WIKI = 90_000
ROUNDING = 0.12  # of a row's typical number, which leaves about five bits of each
# Each epoch's learning rate at its start and end, and how often it has a sentence of STS train. The first epochs go
# without those, so that the encoder can also be scored as it was before it saw the genres of that benchmark.
EPOCHS = [(1.0, 0.8, 0), (0.8, 0.55, 0), (0.55, 0.3, 0), (0.3, 0.02, 0), (0.35, 0.0, 3)]
WITHOUT_STS = 4
# Only one sentence in eighty is a passive with its agent, so those come up more often.
PASSIVE, PASSIVE_TIMES = r"\b(?:was|were|is|are|been|be|being) (?:\w+ ){1,2}by\b", 3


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


def prepared(table: pd.DataFrame) -> tuple[pd.Series, np.ndarray, Lessons]:
    """The vocabulary's counts, its first rows, and the lessons as arrays."""
    wiki = w2s.load_vectors("wiki")
    texts = [tokens_of(text.lower()) for text in table["text"]]
    counts = vocabulary(texts, wiki)

    meanings = teachers.meanings(table["taught"].tolist()).astype(np.float32)
    is_general = (table["source"] != "sts").to_numpy()
    sample = meanings[is_general][::3]
    meanings -= sample.mean(axis=0)
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1][:, :SIZE].astype(np.float32)
    rows = first_rows(counts.index.tolist(), teachers.meanings(counts.index).astype(np.float32) @ axes, wiki)

    row_of = {word: row for row, word in enumerate(counts.index)}
    ids = [row_of.get(token, row_of[NUMBER if token[0].isdigit() else UNKNOWN]) for text in texts for token in text]
    bounds = np.cumsum([0, *map(len, texts)])
    # The parser reads capitals, with which a few texts, such as "IT'S", split differently. Those teach no roles.
    parsed = zip(teachers.roles(table["text"].tolist()), texts, strict=True)
    roles = np.concatenate(
        [found if len(found) == len(text) else np.zeros(len(text), np.int8) for found, text in parsed]
    )
    return counts, rows, Lessons(np.array(ids), bounds, unit(meanings @ axes), roles)


def write(student: Student, counts: pd.Series, folder: Path) -> None:
    vectors = keyed(counts.index.tolist(), student.table(), counts.to_numpy(), LookalikeVectors)
    teacher = f"{teachers.PARAPHRASER} and {teachers.MINILM}"
    record(vectors, track=TEACHER, teacher=teacher, wordnet=True, weighted=True, lowercase=True)
    archive.write(vectors, folder / PARTS[0], ROUNDING)
    np.savez(folder / PARTS[1], **{name: values.astype(np.float16) for name, values in student.network().items()})
    write_about(folder / ABOUT, PARTS)


def train(table: pd.DataFrame) -> list[Path]:
    """The folder of each epoch, which `load_encoder` opens."""
    counts, rows, arrays = prepared(table)
    torch.manual_seed(0)
    student = Student(rows, (1e-3 / (1e-3 + counts / counts.sum())).to_numpy())  # SIF's weights
    key = cache.key("encoder", cache.array_digest(rows, *arrays), cache.file_digest(Student.SOURCE))
    times = np.where(table["text"].str.contains(PASSIVE), PASSIVE_TIMES, 1)
    folders = []
    for number, (first_rate, last_rate, sts_times) in enumerate(EPOCHS, 1):
        repeated = np.repeat(np.arange(len(table)), np.where(table["source"] == "sts", sts_times, times))
        order = np.random.default_rng(number).permutation(repeated)

        def build(folder: Path, order=order, rates=(first_rate, last_rate)) -> None:
            student.learn(arrays, order, *rates)
            torch.save(student.checkpoint(), folder / "checkpoint.pt")
            write(student, counts, folder)

        key = cache.key(key, cache.array_digest(order), first_rate, last_rate)
        folders.append(cache.entry("recordings", key, f"the encoder after epoch {number}", build))
        student.resume(torch.load(folders[-1] / "checkpoint.pt"))
        score = w2s.evaluate(BuiltInEncoder(folders[-1]), "stsb-dev")["score"].iloc[0]
        print(f"Epoch {number}: Spearman {score:.3f} on STS dev, in {folders[-1]}", flush=True)
    return folders


if __name__ == "__main__":
    epochs = train(lessons(sys.argv[1]))
    BuiltInEncoder(epochs[-1]).save(SHIPPED)
    both = {"before STS train": BuiltInEncoder(epochs[WITHOUT_STS - 1]), "shipped": w2s.load_encoder()}
    print(w2s.compare(both, ["stsb-test"], baselines=False)[["model", "metric", "score", "low", "high"]])
