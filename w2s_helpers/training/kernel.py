"""The inner loop of learning by negative sampling, for every kind of context. It is written for the processor.

It computes what chapter 3 does, for each word vector w and each context vector c, with a truth of 1 or 0:

    step = rate * (truth - sigmoid(w @ c))      # _score, and then _differentiate
    w, c = w + step * c, c + step * w           # _update

A step takes a few words, one or two contexts that are true of some of them, and negatives that they all share. Its
scores and gradients are then small matrix products, whose operands stay in registers and the first-level cache.
Nothing here is random: `skipgram.py` decides what to learn, and this file only does the arithmetic.

The loops come first, and then the few instructions that they are written in. They share one file because Numba's
cache misses an edit to a function that is called from another.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.cpython.unsafe.tuple import tuple_setitem

from ..machine.jobs import compiled

LINE = 16  # floats in a cache line
LANES = LINE if binding.get_host_cpu_features().get("avx512f") else 8  # floats in a register
GROUP = 6  # contexts handled at once: six rows and their six gradients fill the registers
BLOCK = 16  # steps between two looks at which subword sums to renew

_LIMIT, _TICKS = 8, 64  # the sigmoid is tabulated from -8 to 8, at 64 points per unit
_SCORES = (np.arange(2 * _LIMIT * _TICKS) + 0.5) / _TICKS - _LIMIT
_SIGMOID = (1 / (1 + np.exp(-_SCORES))).astype(np.float32)
_SOFTPLUS = np.log1p(np.exp(_SCORES)).astype(np.float32)


class Plan(NamedTuple):
    """Step `s` teaches the words `inputs[bounds[s] : bounds[s + 1]]` about the contexts `outputs[s]`.

    The first columns of `outputs` are true contexts, and `is_true[i, j]` says whether the j-th is one of input i's.
    The rest are negatives, and each counts `negative_weight` times for every true pair that a word is in.
    """

    inputs: np.ndarray
    bounds: np.ndarray
    is_true: np.ndarray
    outputs: np.ndarray
    negative_weight: float
    rates: np.ndarray


@compiled
def learn(words: np.ndarray, contexts: np.ndarray, plan: Plan) -> float:
    """Update both tables in place, and return the summed loss."""
    return _learn(words, contexts, plan.inputs, plan, 0, len(plan.outputs), _scratch(plan))


@compiled
def _scratch(plan: Plan) -> np.ndarray:
    return np.empty((_longest(plan.bounds), GROUP), np.float32)


@compiled
def _longest(bounds: np.ndarray) -> int:
    """`np.diff(bounds).max()`, which takes longer to compile than all the rest of this file."""
    longest = 0
    for at in range(1, len(bounds)):
        longest = max(longest, bounds[at] - bounds[at - 1])
    return longest


@compiled
def _learn(
    words: np.ndarray, contexts: np.ndarray, inputs: np.ndarray, plan: Plan, begin: int, end: int, gradients: np.ndarray
) -> float:
    """The steps from `begin` to `end`. `inputs` are the plan's, as rows of `words`."""
    bounds, outputs, width = plan.bounds, plan.outputs, words.shape[1]
    steps, count = outputs.shape
    loss = 0.0
    for step in range(begin, end):
        start, size = bounds[step], bounds[step + 1] - bounds[step]
        for first in range(0, count, GROUP):
            rows = _offsets(outputs, step, first, width)
            for i in range(size):
                _score(words, inputs[start + i] * width, contexts, rows, gradients, i)
            loss += _differentiate(
                gradients, start, size, plan.is_true, outputs, step, first, plan.negative_weight, plan.rates[step]
            )

            # While this group is updated, the rows of the next one travel from memory.
            same_step = first + GROUP < count
            ahead = _offsets(
                outputs, step if same_step else min(step + 1, steps - 1), first + GROUP if same_step else 0, width
            )
            last = bounds[min(step + 2, end)] - 1
            newest = inputs[last] * width, inputs[max(start, last - 1)] * width
            _update(words, inputs, start, size, contexts, rows, gradients, ahead, newest)
    return loss


@compiled
def _offsets(outputs: np.ndarray, step: int, first: int, width: int) -> tuple[int, ...]:
    """Where a group's rows begin. A short group repeats its last row, which gets no gradient."""
    rows = (0, 0, 0, 0, 0, 0)
    for j in range(GROUP):
        rows = tuple_setitem(rows, j, outputs[step, min(first + j, outputs.shape[1] - 1)] * width)
    return rows


@compiled
def _zeros() -> tuple[Any, ...]:
    """A register for each context of a group. Tuples stay in registers, where an array would be in memory."""
    zero = spread(0.0)
    return zero, zero, zero, zero, zero, zero


@compiled
def _score(
    words: np.ndarray, word: int, contexts: np.ndarray, rows: tuple[int, ...], scores: np.ndarray, i: int
) -> None:
    """Six dot products in one pass over the word."""
    sums = _zeros()
    for at in range(0, words.shape[1], LANES):
        w = load(words, word + at)
        for j in range(GROUP):
            sums = tuple_setitem(sums, j, fma(w, load(contexts, rows[j] + at), sums[j]))
    for j in range(GROUP):
        scores[i, j] = total(sums[j])


@compiled
def _differentiate(
    scores: np.ndarray,
    start: int,
    size: int,
    is_true: np.ndarray,
    outputs: np.ndarray,
    step: int,
    first: int,
    negative_weight: float,
    rate: float,
) -> float:
    """Replace each score with `rate * weight * (label - sigmoid(score))`, and return the loss."""
    loss: Any = np.float32(0)
    last = is_true.shape[1] - 1  # there are one or two true contexts
    for j in range(GROUP):
        column = first + j
        if column <= last:
            sign, for_first, for_second = -1.0, 1.0 * (column == 0), 1.0 * (column == 1)
        elif column < outputs.shape[1]:  # a random draw of the true context is no negative
            for_first = negative_weight * (outputs[step, column] != outputs[step, 0])
            sign, for_second = 1.0, negative_weight * last * (outputs[step, column] != outputs[step, last])
        else:  # padding
            sign, for_first, for_second = 1.0, 0.0, 0.0
        for i in range(size):
            at = np.uint64(start + i)
            weight = np.float32(for_first) * is_true[at, 0] + np.float32(for_second) * is_true[at, last]
            score = min(np.float32(sign) * scores[i, j], np.float32(_LIMIT))
            tick: Any = np.int32(score * np.float32(_TICKS) + np.float32(_LIMIT * _TICKS))
            index = np.uint32(min(max(tick, 0), len(_SIGMOID) - 1))
            scores[i, j] = np.float32(-sign * rate) * weight * _SIGMOID[index]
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
    newest: tuple[int, int],
) -> None:
    """words += gradients @ contexts, and contexts += gradients.T @ words, a register of columns at a time."""
    width = words.shape[1]
    for at in range(0, width, LANES):
        if (at + LANES) % LINE == 0:  # where a line takes two turns, its prefetches are shared between them
            for j in range(GROUP // 2):
                prefetch(contexts, ahead[j] + at)
            prefetch(words, newest[0] + at)
        if at % LINE == 0:
            for j in range(GROUP // 2, GROUP):
                prefetch(contexts, ahead[j] + at)
            prefetch(words, newest[1] + at)
        before = changes = _zeros()
        for j in range(GROUP):
            before = tuple_setitem(before, j, load(contexts, rows[j] + at))
        for i in range(size):
            word = inputs[np.uint64(start + i)] * width + at
            old = new = load(words, word)
            for j in range(GROUP):
                gradient = spread(gradients[i, j])
                new = fma(gradient, before[j], new)
                changes = tuple_setitem(changes, j, fma(gradient, old, changes[j]))
            store(words, word, new)
        for j in range(GROUP):  # each row is read again, since a group may hold it twice
            store(contexts, rows[j] + at, plus(load(contexts, rows[j] + at), changes[j]))


@compiled
def learn_subwords(
    table: np.ndarray, parts: np.ndarray, part_bounds: np.ndarray, contexts: np.ndarray, plan: Plan, keep: np.ndarray
) -> float:
    """`learn`, where word `w` is the mean of the rows `parts[part_bounds[w] : part_bounds[w + 1]]` of `table`.

    A word is put together once, and trained as a plain word for as long as `keep` says of its inputs. At the end
    of that block, each part moves as far as the word did, which is fastText's update.
    """
    width, inputs, bounds, gradients = table.shape[1], plan.inputs, plan.bounds, _scratch(plan)
    room = min(len(inputs), len(part_bounds))  # pages that are never touched cost nothing
    before, after = np.empty((room, width), np.float32), np.empty((room, width), np.float32)
    slots, is_kept = np.full(len(part_bounds), -1, np.int32), np.zeros(len(part_bounds), np.bool_)
    free, top = np.arange(room - 1, -1, -1), room  # a stack, so that the slots in use stay in the cache
    local = np.empty_like(inputs)
    loss = 0.0
    for first in range(0, len(plan.outputs), BLOCK):
        last = min(first + BLOCK, len(plan.outputs))
        for k in range(bounds[first], bounds[last]):
            word = inputs[k]
            if slots[word] < 0:
                top -= 1
                slots[word], is_kept[word] = free[top], True
                _average(table, parts, part_bounds[word], part_bounds[word + 1], before, after, slots[word] * width)
            local[k] = slots[word]
            is_kept[word] &= keep[k]
        loss += _learn(after, contexts, local, plan, first, last, gradients)
        for k in range(bounds[last] - 1, bounds[first] - 1, -1):  # latest first, while their rows are in the cache
            word = inputs[k]
            if slots[word] >= 0 and not is_kept[word]:
                _move(table, parts, part_bounds[word], part_bounds[word + 1], before, after, slots[word] * width)
                free[top], slots[word] = slots[word], -1
                top += 1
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


@compiled
def learn_sentences(words: np.ndarray, contexts: np.ndarray, plan: Plan, text: np.ndarray, ends: np.ndarray) -> float:
    """`learn`, where step `s` has one input: the mean of a sentence less its word `text[plan.inputs[s]]`.

    Sentence `n` is `text[ends[n] : ends[n + 1]]`. It is summed once, and its gradient is shared out once.
    """
    width, places, gradients = words.shape[1], plan.inputs, _scratch(plan)
    before = np.empty((_longest(ends), width), np.float32)
    after, local = np.empty_like(before), np.empty_like(places)
    loss, first = 0.0, 0
    for sentence in range(len(ends) - 1):
        start, end, last = ends[sentence], ends[sentence + 1], first
        while last < len(places) and places[last] < end:
            local[last] = last - first
            last += 1
        if last == first:
            continue
        share = 1 / (end - start - 1)
        plus_share, less_share, minus = spread_line(share), spread_line(-share), spread_line(-1.0)
        for at in range(0, width, LINE):
            mean = spread_line(0.0)
            for k in range(start, end):
                prefetch(words, text[k] * width + at + 2 * LINE)
                mean = fma(plus_share, load_line(words, text[k] * width + at), mean)
            for step in range(first, last):
                others = fma(less_share, load_line(words, text[places[step]] * width + at), mean)
                store(before, local[step] * width + at, others)
                store(after, local[step] * width + at, others)
        loss += _learn(after, contexts, local, plan, first, last, gradients)
        for at in range(0, width, LINE):
            changes = spread_line(0.0)
            for step in range(first, last):
                slot, own = local[step] * width + at, text[places[step]] * width + at
                change = fma(minus, load_line(before, slot), load_line(after, slot))
                changes = plus(changes, change)
                store(words, own, fma(less_share, change, load_line(words, own)))  # it had no part in its own mean
            for k in range(start, end):
                store(words, text[k] * width + at, fma(plus_share, changes, load_line(words, text[k] * width + at)))
        first = last
    return loss


def aligned_table(rows: int, columns: int) -> np.ndarray:
    """Zeros, with each row padded to whole cache lines. The padding stays zero in training."""
    width = -(-columns // LINE) * LINE
    block = np.zeros(rows * width + LINE, np.float32)
    start = -block.ctypes.data // 4 % LINE
    return block[start : start + rows * width].reshape(rows, width)


# Several floats as one value. LLVM maps them to AVX, to NEON or to whatever the processor has. Left to itself, it does
# not vectorise a loop that writes to several rows of one table, because it cannot prove that they do not overlap.

intrinsic: Any = extending.intrinsic  # callers leave out the first argument, which is Numba's own
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(name=f"Lanes{width}")
        self.width = width


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.width))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any = _FLOAT) -> Any:
    """Of the float at a flat offset (the second argument) in a table (the first)."""
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(table.data, [arguments[1]]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments, **flags)


def _makers(width: int) -> tuple[Any, Any]:
    """The two ways to get a value of this many floats. Every other operation takes its width from its operands."""
    vector = ir.VectorType(_FLOAT, width)

    @intrinsic
    def load(_: Any, table: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, signature, arguments, vector), align=4, typ=vector)

        return _Lanes(width)(table, types.intp), emit

    @intrinsic
    def spread(_: Any, number: Any) -> Any:
        """The same number in every lane."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), arguments[0], _INT(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INT, width)([0] * width))

        return _Lanes(width)(types.float32), emit

    return load, spread


load, spread = _makers(LANES)
load_line, spread_line = _makers(LINE)


@intrinsic
def store(_: Any, table: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, arguments[2].type), align=4)

    return types.void(table, types.intp, value), emit


@intrinsic
def prefetch(_: Any, table: Any, offset: Any) -> Any:
    """Start fetching a cache line that will soon be written."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, _INT(1), _INT(3), _INT(1)])

    return types.void(table, types.intp), emit


@intrinsic
def plus(_: Any, a: Any, b: Any) -> Any:
    return a(a, a), lambda context, builder, signature, arguments: builder.fadd(*arguments)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{a.width}f32", arguments[0].type, list(arguments))

    return a(a, a, a), emit


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{value.width}f32"
        return _call(builder, name, _FLOAT, [_FLOAT(-0.0), arguments[0]], fastmath=("reassoc",))

    return types.float32(value), emit
