"""Inelastic impulses between the feet and the floor, with Coulomb friction."""

import math
from typing import NamedTuple

from ..compiled import inlined
from .chain import DT, MASS, Motion
from .quads import Factored, Quad, dot, plus_scaled, scaled, solve, times

STATIC_FRICTION = 1.0
SLIDING_FRICTION = 0.7

_SETTLED_SPEED = 1e-3  # m/s; the error left after such a correction is some thirty times smaller.
_MOST_SWEEPS = 30
_FASTEST_RISE = 0.05  # m/s; a foot that starts below the floor is eased out, not shot out.


class Foot(NamedTuple):
    """How a foot moves with the links' spins, and how they change with an impulse on it."""

    forward_per_spin: Quad
    upward_per_spin: Quad
    spin_per_push: Quad
    spin_per_lift: Quad
    lowest_upward: float


class Grip(NamedTuple):
    """The floor's impulse on a foot."""

    push: float
    lift: float
    slips: bool


@inlined
def foot_at(levers: Quad, centre_height: float, cosines: Quad, sines: Quad, inertia: Factored) -> Foot:
    forward, upward = scaled(-1.0, times(levers, sines)), times(levers, cosines)
    landing = -(centre_height + dot(levers, sines)) / DT
    return Foot(forward, upward, solve(inertia, forward), solve(inertia, upward), min(landing, _FASTEST_RISE))


@inlined
def _mean_velocity(foot: Foot, motion: Motion) -> tuple[float, float]:
    """Over the whole step: links turn on arcs, and holding only the tangent still lets a foot creep."""
    spins = motion.spins
    squares = times(spins, spins)
    tangent = plus_scaled(spins, -(DT**2) / 6, times(squares, spins))  # sin(φ̇Δt) / Δt
    inward = plus_scaled(scaled(DT / 2, squares), -(DT**3) / 24, times(squares, squares))  # (1 − cos) / Δt
    return (
        motion.forward + dot(foot.forward_per_spin, tangent) - dot(foot.upward_per_spin, inward),
        motion.upward + dot(foot.upward_per_spin, tangent) + dot(foot.forward_per_spin, inward),
    )


@inlined
def _regrip(foot: Foot, old: Grip, friction: float, motion: Motion) -> tuple[Grip, Motion, float]:
    """The impulse that this foot needs given the other's, the motion with it, and the speed corrected."""
    forward, upward = _mean_velocity(foot, motion)
    upward -= foot.lowest_upward
    if upward >= 0 and old.lift == 0:
        return old, motion, 0.0

    along = 1 / MASS + dot(foot.forward_per_spin, foot.spin_per_push)
    mixed = dot(foot.forward_per_spin, foot.spin_per_lift)
    normal = 1 / MASS + dot(foot.upward_per_spin, foot.spin_per_lift)
    forward -= along * old.push + mixed * old.lift
    upward -= mixed * old.push + normal * old.lift

    determinant = along * normal - mixed * mixed
    push = (mixed * upward - normal * forward) / determinant
    lift = (mixed * forward - along * upward) / determinant
    if upward >= 0:
        new = Grip(0.0, 0.0, False)
    elif abs(push) <= friction * lift:
        new = Grip(push, lift, False)
    else:
        slope = math.copysign(friction, push)
        lift = -upward / (normal + slope * mixed)
        new = Grip(slope * lift, lift, True)

    more_push, more_lift = new.push - old.push, new.lift - old.lift
    spins = plus_scaled(
        plus_scaled(motion.spins, more_push, foot.spin_per_push), more_lift, foot.spin_per_lift
    )
    motion = Motion(motion.forward + more_push / MASS, motion.upward + more_lift / MASS, spins)
    return new, motion, along * abs(more_push) + normal * abs(more_lift)


@inlined
def meet_floor(motion: Motion, a: Foot, b: Foot, a_slides: bool, b_slides: bool) -> tuple[Motion, bool, bool]:
    """The motion that keeps both feet out of the floor, and which of them slide in it."""
    grip_a = grip_b = Grip(0.0, 0.0, False)
    for _ in range(_MOST_SWEEPS):
        grip_a, motion, change_a = _regrip(
            a, grip_a, SLIDING_FRICTION if a_slides else STATIC_FRICTION, motion
        )
        grip_b, motion, change_b = _regrip(
            b, grip_b, SLIDING_FRICTION if b_slides else STATIC_FRICTION, motion
        )
        if change_a + change_b > _SETTLED_SPEED:
            continue
        breaks_loose = (grip_a.slips and not a_slides) or (grip_b.slips and not b_slides)
        if not breaks_loose:
            break
        a_slides, b_slides = a_slides or grip_a.slips, b_slides or grip_b.slips
    return motion, grip_a.slips, grip_b.slips
