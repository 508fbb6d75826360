from itertools import pairwise

import numpy as np
import pytest
from gensim.models import Word2Vec
from numba.core.compiler_lock import global_compiler_lock
from numba.core.event import install_listener
from scipy.special import expit

import w2s_helpers as w2s
from w2s_helpers.contexts.pairs import Vocabulary, keep_rates
from w2s_helpers.training import kernel, skipgram
from w2s_helpers.training.kernel import aligned_table
from w2s_helpers.training.model import Stopwatch


def tabulated(scores):
    """The sigmoid at the middle of each 64th, as the kernel has it."""
    return expit((np.floor(scores.clip(-8, 7.99) * 64) + 0.5) / 64)


def twin(words, contexts, plan, steps):
    """The kernel in plain NumPy."""
    loss, trues = 0, plan.is_true.shape[1]
    for step in steps:
        span, row = slice(*plan.bounds[step : step + 2]), plan.outputs[step]
        inputs, is_true = plan.inputs[span], plan.is_true[span]
        weights = np.hstack([is_true, plan.negative_weight * is_true @ (row[:trues, None] != row[trues:])])
        signs = np.where(np.arange(len(row)) < trues, -1, 1)
        for first in range(0, len(row), kernel.GROUP):
            group = slice(first, first + kernel.GROUP)
            old = contexts[row[group]]
            errors = tabulated(signs[group] * (words[inputs] @ old.T))
            loss -= (weights[:, group] * np.log1p(-errors)).sum()
            for word, gradient in zip(
                inputs, -plan.rates[step] * signs[group] * weights[:, group] * errors, strict=True
            ):
                np.add.at(contexts, row[group], np.outer(gradient, words[word]))
                words[word] += gradient @ old
    return loss


def problem(rows, size, negative, count, trues=2):
    random = np.random.default_rng(size)
    tables = aligned_table(rows, size), aligned_table(12, size)
    for table in tables:
        table[:, :size] = random.normal(0, size**-0.25 / 2, (len(table), size))
    bounds = np.cumsum([0, *random.integers(1, 6, count)])
    inputs, outputs = (
        random.integers(0, n, shape, np.int32) for n, shape in ((8, bounds[-1]), (12, (count, trues + negative)))
    )
    is_true = random.integers(0, 2, (len(inputs), trues)).astype(np.float32)
    return *tables, kernel.Plan(inputs, bounds, is_true, outputs, 1.25, np.full(count, 0.05, np.float32))


CLOSE = {"atol": 1e-5}  # a five-hundredth of one update


@pytest.mark.parametrize(("size", "negative", "trues"), [(1, 1, 1), (16, 4, 2), (50, 6, 1), (300, 15, 2)])
def test_the_kernel_equals_its_twin(size, negative, trues):
    words, contexts, plan = problem(8, size, negative, 30, trues)
    start, twin_words, twin_contexts = words.copy(), words.copy(), contexts.copy()
    assert kernel.learn(words, contexts, plan) == pytest.approx(
        twin(twin_words, twin_contexts, plan, range(30)), rel=1e-5
    )
    np.testing.assert_allclose(words, twin_words, **CLOSE)
    np.testing.assert_allclose(contexts, twin_contexts, **CLOSE)
    assert np.abs(words - start).max() > 0.02
    assert not words[:, size:].any()


def test_the_subword_kernel_equals_its_twin():
    ngrams, parts = skipgram.subword_parts(["cat", "cats", "scat", "a", "aaaaa", "dog", "dogs", "do"], w2s.Subword())
    table, contexts, plan = problem(8 + len(ngrams), 20, 4, 70)
    keep = skipgram.worth_keeping(plan.inputs, 8, 12, 40)
    twin_table, twin_contexts, membership = table.copy(), contexts.copy(), parts.copy()
    membership.data[:] = 1
    before, after, held, carried = np.zeros_like(table[:8]), np.zeros_like(table[:8]), set(), 0
    for first in range(0, 70, kernel.BLOCK):
        block = range(first, min(first + kernel.BLOCK, 70))
        span = slice(plan.bounds[first], plan.bounds[block.stop])
        new, done = list(set(plan.inputs[span]) - held), list(set(plan.inputs[span][~keep[span]]))
        before[new] = after[new] = (parts @ twin_table)[new]
        twin(after, twin_contexts, plan, block)
        twin_table += membership[done].T @ (after - before)[done]
        held = (held | set(new)) - set(done)
        carried += len(held)
    kernel.learn_subwords(table, parts.indices, parts.indptr, contexts, plan, keep)
    assert carried and not held
    np.testing.assert_allclose(table, twin_table, **CLOSE)


def test_the_sentence_kernel_equals_its_twin():
    words, contexts, plan = problem(8, 40, 11, 7, trues=1)
    text, ends = np.int32([0, 1, 2, 1, 3, 4, 5, 6, 7, 0, 2, 2]), np.array([0, 4, 6, 6, 9, 12])
    places = np.int32([0, 1, 3, 6, 8, 9, 11])
    plan = plan._replace(inputs=places, bounds=np.arange(8), is_true=np.ones((7, 1), np.float32))
    twin_words, twin_contexts = words.copy(), contexts.copy()
    for start, end in pairwise(ends):
        frozen = twin_words.copy()
        for step in np.flatnonzero((start <= places) & (places < end)):
            others = np.delete(text[start:end], places[step] - start)
            mean = frozen[others].mean(axis=0, keepdims=True)
            twin(moved := mean.copy(), twin_contexts, plan._replace(inputs=0 * places), [step])
            np.add.at(twin_words, others, (moved - mean) / len(others))
    kernel.learn_sentences(words, contexts, plan, text, ends)
    np.testing.assert_allclose(words, twin_words, **CLOSE)
    np.testing.assert_allclose(contexts, twin_contexts, **CLOSE)


def test_windows_shrink_at_random_and_stay_in_their_sentence():
    corpus = w2s.load_corpus([list("abcd"), list("xyz")] * 3000)
    vocabulary = Vocabulary(corpus, 1, corpus.spellings(False))
    inputs, bounds, is_true, targets = skipgram.window_steps(
        vocabulary, 3, np.ones(7), corpus.shards[0], np.random.default_rng(0)
    )
    of_a = np.bincount(inputs, (is_true * (np.repeat(targets, np.diff(bounds), axis=0) == 0)).sum(axis=1), 7)
    np.testing.assert_allclose(of_a / 3000, [0, 1, 2 / 3, 1 / 3, 0, 0, 0], atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_the_steps_hold_each_pair_of_each_window_once(seed):
    random = np.random.default_rng(seed)
    sentences, reaches = np.sort(random.integers(0, 4, 61, np.int32)), random.integers(1, 15, 61, np.int32)
    inputs, bounds, is_true, targets = skipgram._windows(np.arange(61, dtype=np.int32), sentences, reaches, 16)
    rows, sides = np.nonzero(is_true)
    found = zip(np.repeat(targets, np.diff(bounds), axis=0)[rows, sides], inputs[rows], strict=True)
    assert sorted(found) == [
        (a, b) for a in range(61) for b in range(61) if 0 < abs(a - b) <= reaches[a] and sentences[a] == sentences[b]
    ]


def test_grouping_keeps_every_pair():
    words, contexts = np.random.default_rng(0).integers(0, 9, (2, 500), np.int32)
    inputs, bounds, targets = skipgram._grouped(words, contexts, 9)
    assert sorted(zip(inputs, np.repeat(targets, np.diff(bounds)), strict=True)) == sorted(
        zip(words, contexts, strict=True)
    )


def test_noise_follows_the_three_quarter_power():
    table = skipgram.noise_table(np.array([81, 16, 1]), 0.75)
    np.testing.assert_allclose(np.bincount(table) / len(table), np.array([27, 8, 1]) / 36, atol=1e-5)


def test_subsampling_is_gensims():
    counts = {"a": 90_000, "b": 9000, "c": 900, "d": 100}
    model = Word2Vec(vector_size=2, sample=1e-3)
    model.build_vocab_from_freq(counts)
    expected = [model.wv.get_vecattr(word, "sample_int") / 2**32 for word in counts]
    np.testing.assert_allclose(keep_rates(np.array(list(counts.values())), 1e-3), expected, rtol=1e-5)


def test_the_stopwatch_leaves_out_compiling_on_its_own_clock():
    ticks = iter([0, 2, 7, 10])  # the start, the two ends of the outermost compilation, and the reading
    watch = Stopwatch(ticks.__next__)
    with install_listener("numba:compiler_lock", watch), global_compiler_lock, global_compiler_lock:
        pass
    assert watch.seconds() == 5
