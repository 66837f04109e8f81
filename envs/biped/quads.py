"""Algebra on one number per link. Tuples stay in registers, where arrays would be allocated."""

import math
from typing import NamedTuple

from ..compiled import inlined

Quad = tuple[float, float, float, float]


class Factored(NamedTuple):
    """A symmetric positive definite matrix as L·D·Lᵀ, with ones on the diagonal of L."""

    below_first: tuple[float, float, float]
    below_second: tuple[float, float]
    below_third: float
    inverse_diagonal: Quad


@inlined
def dot(a: Quad, b: Quad) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inlined
def times(a: Quad, b: Quad) -> Quad:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@inlined
def scaled(scale: float, a: Quad) -> Quad:
    return times((scale, scale, scale, scale), a)


@inlined
def plus_scaled(a: Quad, scale: float, b: Quad) -> Quad:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2], a[3] + scale * b[3]


@inlined
def cosines_and_sines(a: Quad) -> tuple[Quad, Quad]:
    return (
        (math.cos(a[0]), math.cos(a[1]), math.cos(a[2]), math.cos(a[3])),
        (math.sin(a[0]), math.sin(a[1]), math.sin(a[2]), math.sin(a[3])),
    )


@inlined
def factor(matrix: tuple[Quad, Quad, Quad, Quad]) -> Factored:
    row0, row1, row2, row3 = matrix
    l10, l20, l30 = row1[0] / row0[0], row2[0] / row0[0], row3[0] / row0[0]
    row1, row2, row3 = (
        plus_scaled(row1, -l10, row0),
        plus_scaled(row2, -l20, row0),
        plus_scaled(row3, -l30, row0),
    )
    l21, l31 = row2[1] / row1[1], row3[1] / row1[1]
    row2, row3 = plus_scaled(row2, -l21, row1), plus_scaled(row3, -l31, row1)
    l32 = row3[2] / row2[2]
    row3 = plus_scaled(row3, -l32, row2)
    return Factored((l10, l20, l30), (l21, l31), l32, (1 / row0[0], 1 / row1[1], 1 / row2[2], 1 / row3[3]))


@inlined
def solve(matrix: Factored, right_side: Quad) -> Quad:
    (l10, l20, l30), (l21, l31), l32, inverse_diagonal = matrix
    x0, x1, x2, x3 = right_side
    x1 -= l10 * x0
    x2 -= l20 * x0 + l21 * x1
    x3 -= l30 * x0 + l31 * x1 + l32 * x2
    x0, x1, x2, x3 = times((x0, x1, x2, x3), inverse_diagonal)
    x2 -= l32 * x3
    x1 -= l21 * x2 + l31 * x3
    x0 -= l10 * x1 + l20 * x2 + l30 * x3
    return x0, x1, x2, x3
