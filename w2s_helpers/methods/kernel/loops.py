"""The inner loop of skip-gram with negative sampling, for every kind of context.

A step takes a few words that share one true context, and negatives that they share too. Its scores and
gradients are then small matrix products, whose operands stay in registers and the first-level cache.
Nothing here is random: `steps.py` decides what to learn, and this file only does the arithmetic.
"""

from typing import Any

import numpy as np

from ...jit import compiled
from .lanes import LANES, LINE, fma, load, load_line, plus, prefetch, spread, spread_line, store, total

GROUP = 6  # contexts handled at once: six rows and their six gradients fill the registers
BLOCK = 32  # steps for which a word's n-grams are summed only once

_LIMIT, _TICKS = 8, 64  # the sigmoid is tabulated from -8 to 8, at 64 points per unit
_SCORES = (np.arange(2 * _LIMIT * _TICKS) + 0.5) / _TICKS - _LIMIT
_SIGMOID = (1 / (1 + np.exp(-_SCORES))).astype(np.float32)
_SOFTPLUS = np.log1p(np.exp(_SCORES)).astype(np.float32)


@compiled
def learn(
    words: np.ndarray,
    contexts: np.ndarray,
    inputs: np.ndarray,
    bounds: np.ndarray,
    outputs: np.ndarray,
    rates: np.ndarray,
) -> float:
    """Update both tables in place, and return the summed loss.

    Step `s` teaches the words `inputs[bounds[s] : bounds[s + 1]]` that `outputs[s, 0]` is their context and
    that `outputs[s, 1:]` are not, at the learning rate `rates[s]`.
    """
    steps, count = outputs.shape
    width = words.shape[1]
    gradients = np.empty((np.diff(bounds).max(), GROUP), np.float32)
    loss = 0.0
    for step in range(steps):
        start, size = bounds[step], bounds[step + 1] - bounds[step]
        for first in range(0, count, GROUP):
            rows = _offsets(outputs, step, first, width)
            for i in range(size):
                _score(words, inputs[start + i] * width, contexts, rows, gradients, i)
            loss += _differentiate(gradients, size, outputs, step, first, rates[step])

            # While this group is updated, the rows of the next one travel from memory.
            following = min(step + 1, steps - 1)
            same_step = first + GROUP < count
            ahead = _offsets(outputs, step if same_step else following, first + GROUP if same_step else 0, width)
            newest = inputs[bounds[following + 1] - 1] * width
            _update(words, inputs, start, size, contexts, rows, gradients, ahead, newest)
    return loss


@compiled
def _offsets(outputs: np.ndarray, step: int, first: int, width: int) -> tuple[int, ...]:
    """Where a group's rows begin. A short group repeats its last row, which gets no gradient."""
    last = outputs.shape[1] - 1
    return (
        outputs[step, first] * width,
        outputs[step, min(first + 1, last)] * width,
        outputs[step, min(first + 2, last)] * width,
        outputs[step, min(first + 3, last)] * width,
        outputs[step, min(first + 4, last)] * width,
        outputs[step, min(first + 5, last)] * width,
    )


@compiled
def _score(
    words: np.ndarray, word: int, contexts: np.ndarray, rows: tuple[int, ...], scores: np.ndarray, i: int
) -> None:
    """Six dot products in one pass over the word."""
    s0 = s1 = s2 = s3 = s4 = s5 = spread(0.0)
    for at in range(0, words.shape[1], LANES):
        w = load(words, word + at)
        s0 = fma(w, load(contexts, rows[0] + at), s0)
        s1 = fma(w, load(contexts, rows[1] + at), s1)
        s2 = fma(w, load(contexts, rows[2] + at), s2)
        s3 = fma(w, load(contexts, rows[3] + at), s3)
        s4 = fma(w, load(contexts, rows[4] + at), s4)
        s5 = fma(w, load(contexts, rows[5] + at), s5)
    scores[i, 0], scores[i, 1], scores[i, 2] = total(s0), total(s1), total(s2)
    scores[i, 3], scores[i, 4], scores[i, 5] = total(s3), total(s4), total(s5)


@compiled
def _differentiate(scores: np.ndarray, size: int, outputs: np.ndarray, step: int, first: int, rate: float) -> float:
    """Replace each score with `rate * (label - sigmoid(score))`, and return the loss."""
    loss: Any = np.float32(0)
    for j in range(GROUP):
        is_true = first + j == 0
        # Padding is no negative, and nor is a random draw of the true context.
        counts = is_true or (first + j < outputs.shape[1] and outputs[step, first + j] != outputs[step, 0])
        sign, weight = np.float32(-1 if is_true else 1), np.float32(counts)
        for i in range(size):
            score = min(sign * scores[i, j], np.float32(_LIMIT))
            tick: Any = np.int32(score * np.float32(_TICKS) + np.float32(_LIMIT * _TICKS))
            index = np.uint32(min(max(tick, 0), len(_SIGMOID) - 1))
            scores[i, j] = -sign * weight * rate * _SIGMOID[index]
            loss += weight * _SOFTPLUS[index]
    return loss


@compiled
def _update(
    words: np.ndarray,
    inputs: np.ndarray,
    start: int,
    size: int,
    contexts: np.ndarray,
    rows: tuple[int, ...],
    gradients: np.ndarray,
    ahead: tuple[int, ...],
    newest: int,
) -> None:
    """words += gradients @ contexts, and contexts += gradients.T @ words, a register of columns at a time."""
    width = words.shape[1]
    for at in range(0, width, LANES):
        if (at + LANES) % LINE == 0:  # where a line takes two turns, its prefetches are shared between them
            prefetch(contexts, ahead[0] + at)
            prefetch(contexts, ahead[1] + at)
            prefetch(contexts, ahead[2] + at)
            prefetch(words, newest + at)
        if at % LINE == 0:
            prefetch(contexts, ahead[3] + at)
            prefetch(contexts, ahead[4] + at)
            prefetch(contexts, ahead[5] + at)
        c0, c1, c2 = load(contexts, rows[0] + at), load(contexts, rows[1] + at), load(contexts, rows[2] + at)
        c3, c4, c5 = load(contexts, rows[3] + at), load(contexts, rows[4] + at), load(contexts, rows[5] + at)
        d0 = d1 = d2 = d3 = d4 = d5 = spread(0.0)
        for i in range(size):
            word = inputs[np.uint64(start + i)] * width + at
            old = new = load(words, word)
            g = spread(gradients[i, 0])
            new, d0 = fma(g, c0, new), fma(g, old, d0)
            g = spread(gradients[i, 1])
            new, d1 = fma(g, c1, new), fma(g, old, d1)
            g = spread(gradients[i, 2])
            new, d2 = fma(g, c2, new), fma(g, old, d2)
            g = spread(gradients[i, 3])
            new, d3 = fma(g, c3, new), fma(g, old, d3)
            g = spread(gradients[i, 4])
            new, d4 = fma(g, c4, new), fma(g, old, d4)
            g = spread(gradients[i, 5])
            new, d5 = fma(g, c5, new), fma(g, old, d5)
            store(words, word, new)
        # Each row is read again, since a group may hold it twice.
        store(contexts, rows[0] + at, plus(load(contexts, rows[0] + at), d0))
        store(contexts, rows[1] + at, plus(load(contexts, rows[1] + at), d1))
        store(contexts, rows[2] + at, plus(load(contexts, rows[2] + at), d2))
        store(contexts, rows[3] + at, plus(load(contexts, rows[3] + at), d3))
        store(contexts, rows[4] + at, plus(load(contexts, rows[4] + at), d4))
        store(contexts, rows[5] + at, plus(load(contexts, rows[5] + at), d5))


@compiled
def learn_subwords(
    table: np.ndarray,
    parts: np.ndarray,
    part_bounds: np.ndarray,
    contexts: np.ndarray,
    inputs: np.ndarray,
    bounds: np.ndarray,
    outputs: np.ndarray,
    rates: np.ndarray,
) -> float:
    """`learn`, where word `w` is the mean of the rows `parts[part_bounds[w] : part_bounds[w + 1]]` of `table`.

    The words of a block of steps are put together once and trained as plain words. Each part then moves
    as far as its word did, which is fastText's update.
    """
    width = table.shape[1]
    room = BLOCK * np.diff(bounds).max()
    before, after = np.empty((room, width), np.float32), np.empty((room, width), np.float32)
    slots, present = np.full(len(part_bounds), -1, np.int32), np.empty(room, np.int32)
    local = np.empty_like(inputs)
    loss = 0.0
    for first in range(0, len(outputs), BLOCK):
        last, used = min(first + BLOCK, len(outputs)), 0
        for k in range(bounds[first], bounds[last]):
            word = inputs[k]
            if slots[word] < 0:
                slots[word], present[used] = used, word
                _average(table, parts, part_bounds[word], part_bounds[word + 1], before, after, used * width)
                used += 1
            local[k] = slots[word]
        loss += learn(after, contexts, local, bounds[first : last + 1], outputs[first:last], rates[first:last])
        for slot in range(used - 1, -1, -1):  # latest first, while their rows are still in the cache
            word = present[slot]
            _move(table, parts, part_bounds[word], part_bounds[word + 1], before, after, slot * width)
            slots[word] = -1
    return loss


@compiled
def _average(
    table: np.ndarray,
    parts: np.ndarray,
    start: int,
    end: int,
    before: np.ndarray,
    after: np.ndarray,
    slot: int,
) -> None:
    width, share = table.shape[1], spread_line(1 / (end - start))
    for at in range(0, width, LINE):  # across the rows first, so that many are fetched at once
        mean = spread_line(0.0)
        for k in range(start, end):
            row = parts[np.uint64(k)] * width + at
            prefetch(table, row + 2 * LINE)
            mean = fma(share, load_line(table, row), mean)
        store(before, slot + at, mean)
        store(after, slot + at, mean)


@compiled
def _move(
    table: np.ndarray,
    parts: np.ndarray,
    start: int,
    end: int,
    before: np.ndarray,
    after: np.ndarray,
    slot: int,
) -> None:
    width, minus = table.shape[1], spread_line(-1.0)
    for at in range(0, width, LINE):
        change = fma(minus, load_line(before, slot + at), load_line(after, slot + at))
        for k in range(start, end):
            row = parts[np.uint64(k)] * width + at
            store(table, row, plus(load_line(table, row), change))
