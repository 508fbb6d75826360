"""Several floats as one value, for Numba. LLVM maps them to AVX, to NEON or to whatever the processor has.

Left to itself, the compiler does not vectorise a loop that writes to several rows of one table, because
it cannot prove that they do not overlap. Numba's cache does not notice edits here: touch loops.py too.

Compile the kernel again when a file that it builds on is edited. Numba watches only a function's own file.
"""

import functools
import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, register_model

from ..machine import jit

_SOURCE = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("lanes.py", "kernel.py"))

compiled = functools.partial(jit.compiled, version=f"_{hashlib.sha256(_SOURCE).hexdigest()[:8]}")


LINE = 16  # floats in a cache line
LANES = LINE if binding.get_host_cpu_features().get("avx512f") else 8  # floats in a register

intrinsic: Any = extending.intrinsic  # callers leave out the first argument, which is Numba's own

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def aligned_table(rows: int, columns: int) -> np.ndarray:
    """Zeros, with each row padded to whole cache lines. The padding stays zero in training."""
    width = -(-columns // LINE) * LINE
    block = np.zeros(rows * width + LINE, np.float32)
    start = -block.ctypes.data // 4 % LINE
    return block[start : start + rows * width].reshape(rows, width)


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(name=f"Lanes{width}")
        self.width = width


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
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
