"""An activation is 2^−energy. Energies add where activations multiply, and sort as plain integers."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy import float32, int64, uint64
from numpy.polynomial import Chebyshev, Polynomial

from ..envs.compiled import inlined
from .vector import FUSABLE, Singles

Unsigned = int | np.uint64
"""numba's range keeps its argument's type, where mypy sees an int."""

ONE = uint64(1)

MOST_ENERGY = 40
"""The limit for a cutoff of 0: far below float32's precision, yet no product of two factors underflows."""

FRACTION_BITS = 23  # As in a float32, whose exponent the whole part becomes.
WEIGHTLESS = 127 << FRACTION_BITS
"""This energy, or any above it, has a factor of exactly 0."""

SLOT_BITS = 32
"""An *entry* is one integer, an energy above so many bits of a slot. One addition combines two."""

LANES = 8
"""`to_factors` works on so many at once, and so overwrites a few places past its end."""

_EXP2 = Chebyshev.interpolate(np.exp2, 5, [0, 1]).convert(kind=Polynomial)


@inlined
def fixed(energy: np.float32) -> np.int64:
    return int64(np.int32(energy * float32(1 << FRACTION_BITS)))


@intrinsic
def _lanes_to_factors(_: Any, values: Any, first: Any) -> Any:
    """The energy's whole part becomes a float's exponent, and its fraction goes through a polynomial."""
    words, singles = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.FloatType(), LANES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = builder.gep(context.make_array(values)(context, builder, arguments[0]).data, [arguments[1]])
        energies = builder.load(builder.bitcast(start, words.as_pointer()), align=4)
        bits = builder.sub(words([WEIGHTLESS] * LANES), energies)
        bits = builder.select(builder.icmp_signed(">", bits, words(None)), bits, words(None))
        fraction = builder.and_(bits, words([(1 << FRACTION_BITS) - 1] * LANES))
        power = builder.fmul(builder.sitofp(fraction, singles), singles([2.0**-FRACTION_BITS] * LANES))
        series, *terms = (singles([term] * LANES) for term in _EXP2.coef[::-1].tolist())
        for term in terms:
            series = builder.fadd(builder.fmul(series, power, flags=FUSABLE), term, flags=FUSABLE)
        factors = builder.fmul(series, builder.bitcast(builder.sub(bits, fraction), singles))
        builder.store(factors, builder.bitcast(start, singles.as_pointer()), align=4)

    return types.void(values, types.uintp), generate


@inlined
def to_factors(values: Singles, first: np.uint64, end: np.uint64) -> None:
    """Turn fixed-point energies into 2^−energy in place."""
    while first < end:
        _lanes_to_factors(values, first)
        first += uint64(LANES)
