import numpy as np
import pytest
from gensim.models import Word2Vec
from numba.core.compiler_lock import global_compiler_lock
from numba.core.event import install_listener
from scipy.special import expit

import w2s_helpers as w2s
from w2s_helpers.contexts.stream import Vocabulary, keep_rates
from w2s_helpers.jit import Stopwatch
from w2s_helpers.methods.kernel import loops as kernel
from w2s_helpers.methods.kernel import steps
from w2s_helpers.methods.kernel.lanes import aligned_table
from w2s_helpers.vectors.kinds import subword_parts


def twin(words, contexts, inputs, bounds, outputs, rates):
    """The kernel in plain NumPy."""
    loss = 0
    for start, end, row, rate in zip(bounds, bounds[1:], outputs, rates, strict=False):
        for first in range(0, len(row), kernel.GROUP):
            group = row[first : first + kernel.GROUP]
            labels = np.arange(first, first + len(group)) == 0
            counts, old = labels | (group != row[0]), contexts[group]
            scores = words[inputs[start:end]] @ old.T
            loss += (np.logaddexp(0, np.where(labels, -scores, scores)) * counts).sum()
            for word, gradient in zip(inputs[start:end], rate * (labels - expit(scores)) * counts, strict=True):
                np.add.at(contexts, group, np.outer(gradient, words[word]))
                words[word] += gradient @ old
    return loss


def problem(rows, size, negative, count, seed):
    random = np.random.default_rng(seed)
    tables = aligned_table(rows, size), aligned_table(12, size)
    for table in tables:
        table[:, :size] = random.normal(0, size**-0.25 / 2, (len(table), size))
    bounds = np.cumsum([0, *random.integers(1, 6, count)])
    inputs, outputs = (
        random.integers(0, n, shape, np.int32) for n, shape in ((8, bounds[-1]), (12, (count, 1 + negative)))
    )
    return *tables, (inputs, bounds, outputs, np.full(count, 0.05, np.float32))


@pytest.mark.parametrize(("size", "negative"), [(1, 1), (16, 5), (50, 6), (300, 15)])
def test_the_kernel_equals_its_twin(size, negative):
    words, contexts, plan = problem(8, size, negative, 30, seed=size)
    start, twin_words, twin_contexts = words.copy(), words.copy(), contexts.copy()
    assert kernel.learn(words, contexts, *plan) == pytest.approx(twin(twin_words, twin_contexts, *plan), rel=0.002)
    np.testing.assert_allclose(words, twin_words, atol=0.004)  # the kernel's sigmoid is a table
    np.testing.assert_allclose(contexts, twin_contexts, atol=0.004)
    assert np.abs(words - start).max() > 0.05
    assert not words[:, size:].any()


def test_the_subword_kernel_equals_its_twin():
    ngrams, parts = subword_parts(["cat", "cats", "scat", "a", "aaaaa", "dog", "dogs", "do"], w2s.Subword())
    table, contexts, (inputs, bounds, outputs, rates) = problem(8 + len(ngrams), 20, 5, 70, seed=0)
    twin_table, twin_contexts, membership = table.copy(), contexts.copy(), parts.copy()
    membership.data[:] = 1
    for first in range(0, 70, kernel.BLOCK):
        before, block = parts @ twin_table, slice(first, first + kernel.BLOCK)
        twin(
            after := before.copy(), twin_contexts, inputs, bounds[first : block.stop + 1], outputs[block], rates[block]
        )
        twin_table += membership.T @ (after - before)
    kernel.learn_subwords(table, parts.indices, parts.indptr, contexts, inputs, bounds, outputs, rates)
    np.testing.assert_allclose(table, twin_table, atol=0.01)


def test_windows_shrink_at_random_and_stay_in_their_sentence():
    corpus = w2s.load_corpus([list("abcd"), list("xy")] * 3000)
    vocabulary = Vocabulary(corpus, 1, corpus._spellings(False))
    inputs, bounds, targets = steps.WindowSteps(vocabulary, 3, 0).of(corpus._shards[0], np.random.default_rng(0))
    of_a = np.bincount(inputs[np.repeat(targets, np.diff(bounds)) == 0], minlength=6)
    np.testing.assert_allclose(of_a / 3000, [0, 1, 2 / 3, 1 / 3, 0, 0], atol=0.03)


def test_grouping_keeps_every_pair():
    words, contexts = np.random.default_rng(0).integers(0, 9, (2, 500), np.int32)
    inputs, bounds, targets = steps._grouped(words, contexts, 9)
    assert sorted(zip(inputs, np.repeat(targets, np.diff(bounds)), strict=True)) == sorted(
        zip(words, contexts, strict=True)
    )


def test_noise_follows_the_three_quarter_power():
    table = steps.noise_table(np.array([81, 16, 1]), 0.75)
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
