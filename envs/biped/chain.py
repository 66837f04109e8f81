"""Four rods in free flight: shin A, thigh A, thigh B, shin B.

The coordinates are the centre of mass and each link's direction φ. They decouple: the centre falls like a
point, and Σₖ Kⱼₖ (cos(φⱼ − φₖ) φ̈ₖ + sin(φⱼ − φₖ) φ̇ₖ²) is the torque on link j, with K constant.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import inlined
from .quads import Factored, Quad, dot, factor, plus_scaled, scaled, solve, times

DT = 0.01
GRAVITY = 9.8
LENGTHS = MASSES = np.array([0.9, 1.1, 1.1, 0.9])
MASS = float(MASSES.sum())

# A row places a point at Σⱼ row[j] · (cos φⱼ, sin φⱼ) from foot A, or as levers, from the centre of mass.
_JOINTS = np.tri(5, 4, k=-1) * LENGTHS
_MIDDLES = (_JOINTS[:-1] + _JOINTS[1:]) / 2
_CENTRE = MASSES @ _MIDDLES / MASS
JOINT_LEVERS = _JOINTS - _CENTRE
FOOT_A, KNEE_A, HIP, KNEE_B, FOOT_B = (tuple(levers) for levers in JOINT_LEVERS.tolist())

_K = (_MIDDLES - _CENTRE).T * MASSES @ (_MIDDLES - _CENTRE) + np.diag(MASSES * LENGTHS**2 / 12)
_COUPLING = tuple(tuple(row) for row in _K.tolist())


class Motion(NamedTuple):
    forward: float
    upward: float
    spins: Quad


@inlined
def _link_equation(link: int, cosines: Quad, sines: Quad, spins: Quad) -> tuple[Quad, float]:
    """One link's row of the mass matrix, and the torque that the other links' spin puts on it."""
    along = plus_scaled(scaled(cosines[link], cosines), sines[link], sines)
    across = plus_scaled(scaled(cosines[link], sines), -sines[link], cosines)
    return times(_COUPLING[link], along), dot(times(_COUPLING[link], across), times(spins, spins))


@inlined
def fly(
    motion: Motion,
    cosines: Quad,
    sines: Quad,
    torques: tuple[float, float, float],
    dampings: tuple[float, float, float],
) -> tuple[Motion, Factored]:
    """The motion after a step without contact, and the mass matrix that an impulse in that step meets.

    The joints' damping is too stiff for an explicit step, so it also enters the matrix.
    """
    spins = motion.spins
    row0, whirl0 = _link_equation(0, cosines, sines, spins)
    row1, whirl1 = _link_equation(1, cosines, sines, spins)
    row2, whirl2 = _link_equation(2, cosines, sines, spins)
    row3, whirl3 = _link_equation(3, cosines, sines, spins)
    knee_a, hip, knee_b = dampings
    inertia = factor(
        (
            plus_scaled(row0, DT, (knee_a, -knee_a, 0.0, 0.0)),
            plus_scaled(row1, DT, (-knee_a, knee_a + hip, -hip, 0.0)),
            plus_scaled(row2, DT, (0.0, -hip, hip + knee_b, -knee_b)),
            plus_scaled(row3, DT, (0.0, 0.0, -knee_b, knee_b)),
        )
    )
    at_knee_a = torques[0] - knee_a * (spins[1] - spins[0])
    at_hip = torques[1] - hip * (spins[2] - spins[1])
    at_knee_b = torques[2] - knee_b * (spins[3] - spins[2])
    on_links = (
        whirl0 - at_knee_a,
        whirl1 + at_knee_a - at_hip,
        whirl2 + at_hip - at_knee_b,
        whirl3 + at_knee_b,
    )
    spins = plus_scaled(spins, DT, solve(inertia, on_links))
    return Motion(motion.forward, motion.upward - GRAVITY * DT, spins), inertia
