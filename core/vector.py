"""Eight float32 lanes as one value. LLVM maps them to whatever registers the CPU has."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Indices = NDArray[np.uint32]

LANES = 8
_CACHE_LINE = 64
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("critsweep.vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


def zero_vectors(*shape: int) -> Singles:
    """An array of vectors, none of which straddles two cache lines."""
    size = int(np.prod(shape)) * LANES
    padded = np.zeros(size + _CACHE_LINE // 4, np.float32)
    first = -padded.ctypes.data % _CACHE_LINE // 4
    return padded[first : first + size].reshape(*shape, LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = builder.bitcast(array.data, _LLVM_VECTOR.as_pointer())
    return builder.gep(start, [arguments[1]])


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), LANES), lanes))


@intrinsic
def load(_: Any, vectors: Any, index: Any) -> Any:
    """vectors[index]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4 * LANES)

    return _VECTOR(vectors, types.uintp), generate


@intrinsic
def store(_: Any, vectors: Any, index: Any, vector: Any) -> Any:
    """vectors[index] = vector"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4 * LANES)

    return types.void(vectors, types.uintp, _VECTOR), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.insert_element(_LLVM_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return _shuffled(builder, vector, [0] * LANES)

    return _VECTOR(types.float32), generate


@intrinsic
def multiply(_: Any, a: Any, b: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, signature, arguments: builder.fmul(*arguments)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.fmuladd.v8f32")
        return builder.call(function, arguments)

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), generate


@intrinsic
def swap_halves(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffled(builder, arguments[0], [4, 5, 6, 7, 0, 1, 2, 3])

    return _VECTOR(_VECTOR), generate


@intrinsic
def lane_is_zero(_: Any, vectors: Any, index: Any, lane: Any) -> Any:
    """1 if vectors[index, lane] is +0, else 0. It uses the integer units, which are idle."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(32)
        words = builder.bitcast(_address(context, builder, signature, arguments), word.as_pointer())
        is_zero = builder.icmp_unsigned("==", builder.load(builder.gep(words, [arguments[2]])), word(0))
        return builder.zext(is_zero, context.get_value_type(types.uintp))

    return types.uintp(vectors, types.uintp, types.uintp), generate
