"""The continuous-time actor-critic's two halves of a step: `act`, and `learn` from what followed."""

import math
from typing import NamedTuple

import numpy as np

from ..envs.compiled import inlined
from ..envs.task import FAILED, SUCCEEDED, Floats
from .staircase import Filled, Staircases
from .weights import Weights, add, fold, output, read

_FOLD_BELOW = math.exp(-6)  # Any later, u and gain · ẽ would cancel in float32.


class Rule(NamedTuple):
    """`LearnerSettings`, with times in steps."""

    dt: float
    alpha: float
    beta: float
    tau: float
    kappa: float
    slope: float
    noise_steps: int
    noise_memory: float
    normalise: bool
    actor_trace: bool
    actor_learns_from_end: bool
    actor_clip: float
    critic_clip: float
    saturation: float
    saturation_rate: float
    actor_kappa: float
    cutoff: float


class Learner(NamedTuple):
    rule: Rule
    action_middles: Floats
    action_reaches: Floats
    action: Floats
    noise: Floats
    to_weights: Floats
    to_traces: Floats


def new_learner(rule: Rule, action_ranges: tuple[tuple[float, float], ...], weights: Weights) -> Learner:
    low, high = np.array(action_ranges, dtype=float).T
    per_action, per_output = np.zeros((2, len(low))), np.zeros((2, len(weights.gains)))
    return Learner(rule, (low + high) / 2, (high - low) / 2, *per_action, *per_output)


@inlined
def act(learner: Learner, weights: Weights, sigma: float, step: int) -> None:
    """Set `action` for the state last read: aⱼ = midⱼ + aⱼᵐᵃˣ · tanh(slope · (yⱼ + σnⱼ))."""
    rule, noise = learner.rule, learner.noise
    if step % rule.noise_steps == 0:
        memory = rule.noise_memory if step else 0.0
        for index in range(len(noise)):
            noise[index] = (
                memory * noise[index] + sigma * math.sqrt(1 - memory**2) * np.random.standard_normal()
            )
    for index in range(len(noise)):
        drive = rule.slope * (output(weights, 1 + index) + noise[index])
        squashed = 1 - 2 / (math.exp(2 * drive) + 1)  # tanh, in a third of libm's time
        learner.action[index] = learner.action_middles[index] + learner.action_reaches[index] * squashed


@inlined
def _step_size(rule: Rule, filled: Filled) -> float:
    """Δt, or Δt / Σb² to move an output equally fast however many units share the state."""
    return rule.dt * filled.mass**2 / filled.square_mass if rule.normalise else rule.dt


@inlined
def _leave_traces(
    learner: Learner, weights: Weights, active: Staircases, filled: Filled, error: float
) -> None:
    """e ← (1 − Δt/κ)e + bΔt. The actor gets a trace of σnb/κ, or without one, βδσnbΔt at once."""
    rule, size = learner.rule, _step_size(learner.rule, filled)
    if weights.decays[0] < _FOLD_BELOW:
        # A trace smaller than what this step gives its weakest unit is not worth carrying.
        fold(weights, rule.cutoff * size / filled.mass)
    weights.decays[0] *= 1 - rule.dt / rule.kappa
    learner.to_traces[0] = size
    for index in range(len(learner.noise)):
        weights.decays[1 + index] *= 1 - rule.dt / rule.actor_kappa
        if rule.actor_trace:
            learner.to_traces[1 + index] = size * learner.noise[index] / rule.kappa
            drive = output(weights, 1 + index)
            excess = drive - min(max(drive, -rule.saturation), rule.saturation)
            learner.to_weights[1 + index] = -size * rule.saturation_rate * excess
        else:
            learner.to_weights[1 + index] = size * learner.noise[index] * rule.beta * error
    add(weights, active, filled, learner.to_weights, learner.to_traces)


@inlined
def learn(
    learner: Learner,
    weights: Weights,
    before: tuple[Staircases, Filled],
    after: tuple[Staircases, Filled],
    reward: float,
    event: int,
    last: bool,
) -> float:
    """Learn from the step away from the state last read, read the state that it led to, and return δ."""
    rule, value = learner.rule, output(weights, 0)
    if rule.actor_trace:
        _leave_traces(learner, weights, before[0], before[1], 0.0)
    read(weights, after[0], after[1])
    next_value = output(weights, 0)

    error = actor_error = reward - next_value / rule.tau + (next_value - value) / rule.dt
    if last and not rule.actor_learns_from_end:
        error, actor_error = (rule.tau * reward - next_value) / rule.dt, 0.0
    elif event == FAILED or event == SUCCEEDED:
        error = actor_error = (rule.tau * reward - value) / rule.dt
    actor_error = min(max(actor_error, -rule.actor_clip), rule.actor_clip)

    if not rule.actor_trace:
        # Without a trace the actor's change cannot wait in a gain, so it costs a second reading.
        _leave_traces(learner, weights, before[0], before[1], actor_error)
        read(weights, after[0], after[1])
    weights.gains[0] += rule.alpha * error * rule.dt * weights.decays[0]
    for index in range(1, 1 + len(learner.noise)):
        weights.gains[index] += rule.beta * actor_error * rule.dt * weights.decays[index]
    return error
