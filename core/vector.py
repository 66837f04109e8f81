"""Several float32 lanes as one value, with + − × among themselves and with numbers.

LLVM maps them to whatever registers the CPU has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Indices = NDArray[np.uint32]

FUSABLE = ("contract",)
_CACHE_LINE = 64


class _Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        super().__init__(f"critsweep.vector({lanes})")
        self.lanes = lanes

    def in_llvm(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.lanes)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.in_llvm())


def aligned_zeros(*shape: int) -> Singles:
    """An array that vectors can be loaded from and stored in."""
    size = int(np.prod(shape))
    padded = np.zeros(size + _CACHE_LINE // 4, np.float32)
    first = -padded.ctypes.data % _CACHE_LINE // 4
    return padded[first : first + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, vector.in_llvm().as_pointer()), [arguments[1]])


def _spread(builder: Any, number: Any, vector: _Vector) -> Any:
    first_lane = builder.insert_element(vector.in_llvm()(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(ir.IntType(32), vector.lanes)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, fastmath=flags)


def _define(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    @type_callable(function)
    def _type(_: Any) -> Any:
        return lambda a, b: next((each for each in (a, b) if isinstance(each, _Vector)), None)

    @lower_builtin(function, _Vector, _Vector)
    @lower_builtin(function, _Vector, types.Number)
    @lower_builtin(function, types.Number, _Vector)
    def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = signature.return_type
        a, b = (
            each
            if kind == vector
            else _spread(builder, context.cast(builder, each, kind, types.float32), vector)
            for kind, each in zip(signature.args, arguments, strict=True)
        )
        return instruction(builder, a, b, flags=FUSABLE)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The vector at that index of a contiguous array, taken as a row of vectors."""
    vector = _Vector(lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, vector), align=16)

    return vector(array, types.uintp, lanes), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, vector), align=16)

    return types.void(array, types.uintp, vector), generate


@intrinsic(prefer_literal=True)
def splat(_: Any, number: Any, lanes: Any) -> Any:
    """The number in every lane."""
    vector = _Vector(lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(builder, arguments[0], vector)

    return vector(types.float32, lanes), generate


@intrinsic
def rounded(_: Any, value: Any) -> Any:
    """To the nearest whole number. It also takes a plain float."""
    suffix = f"v{value.lanes}f32" if isinstance(value, _Vector) else f"f{value.bitwidth}"

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.rint.{suffix}", arguments[0].type, *arguments)

    return value(value), generate


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    """Lane by lane. It is b where a is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return a(a, b), generate


@intrinsic
def lanes_below(_: Any, vector: Any, limit: Any) -> Any:
    """A bit for each lane, set if it is less than the limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        below = builder.fcmp_ordered("<", arguments[0], _spread(builder, arguments[1], vector))
        return builder.zext(builder.bitcast(below, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.uint64(vector, types.float32), generate


@intrinsic
def least_lane(_: Any, vector: Any) -> Any:
    """No lane may be NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.vector.reduce.fmin.v{vector.lanes}f32"
        return _call(builder, name, ir.FloatType(), *arguments, flags=("nnan",))

    return types.float32(vector), generate


@intrinsic
def sum_lanes(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name, single = f"llvm.vector.reduce.fadd.v{vector.lanes}f32", ir.FloatType()
        return _call(builder, name, single, single(0), *arguments, flags=("reassoc", "nsz"))

    return types.float32(vector), generate
