"""The continuous-time actor-critic's two halves of a step: `act`, and `learn` from what followed."""

import math
from typing import NamedTuple

import numpy as np

from ..envs.compiled import inlined
from ..envs.task import FAILED, SUCCEEDED, Floats
from .staircase import Filled, Staircases
from .weights import Weights, add, fold, output, read

_FOLD_BELOW = math.exp(-6)  # Much later, u and gain · ẽ would cancel in float32.


class Rule(NamedTuple):
    """What `LearnerSettings` fixes for a whole run."""

    dt: float
    alpha: float
    beta: float
    kappa: float
    slope: float
    noise_steps: int
    noise_memory: float
    credit_fresh_noise: bool
    normalise: bool
    actor_trace: bool
    actor_learns_from_end: bool
    cutoff: float


class Cooled(NamedTuple):
    """The settings that fall as a run goes on, at one episode."""

    sigma: float
    tau: float
    actor_decay: float


class Learner(NamedTuple):
    rule: Rule
    action_middles: Floats
    action_reaches: Floats
    action: Floats
    noise: Floats
    credited_noise: Floats
    to_weights: Floats
    to_traces: Floats


def new_learner(rule: Rule, action_ranges: tuple[tuple[float, float], ...], weights: Weights) -> Learner:
    low, high = np.array(action_ranges, dtype=float).T
    per_action, per_output = np.zeros((3, len(low))), np.zeros((2, len(weights.gains)))
    return Learner(rule, (low + high) / 2, (high - low) / 2, *per_action, *per_output)


@inlined
def act(learner: Learner, weights: Weights, sigma: float, step: int) -> None:
    """Set `action` for the state last read: aⱼ = midⱼ + aⱼᵐᵃˣ · tanh(slope · (yⱼ + σnⱼ))."""
    rule, noise = learner.rule, learner.noise
    redraws, memory = step % rule.noise_steps == 0, rule.noise_memory if step else 0.0
    for index in range(len(noise)):
        fresh = 0.0
        if redraws:
            fresh = sigma * math.sqrt(1 - memory**2) * np.random.standard_normal()
            noise[index] = memory * noise[index] + fresh
        # Older noise has shaped the state, so crediting it teaches the actor to cancel its own exploration.
        # Fresh noise is credited at once for all the steps that it will linger.
        lingering = fresh * rule.noise_steps / (1 - rule.noise_memory)
        learner.credited_noise[index] = lingering if rule.credit_fresh_noise else noise[index]

        drive = rule.slope * (output(weights, 1 + index) + noise[index])
        squashed = 1 - 2 / (math.exp(2 * drive) + 1)  # tanh, which libm is slower at
        learner.action[index] = learner.action_middles[index] + learner.action_reaches[index] * squashed


@inlined
def _step_size(rule: Rule, filled: Filled) -> float:
    """Δt, or Δt / Σb² to move an output equally fast however many units share the state."""
    return rule.dt * filled.mass**2 / filled.square_mass if rule.normalise else rule.dt


@inlined
def _leave_traces(learner: Learner, weights: Weights, active: Staircases, filled: Filled) -> None:
    """e ← (1 − Δt/κ)e + bΔt, and likewise the actor's traces, while its weights gain `to_weights` · b."""
    rule, size = learner.rule, _step_size(learner.rule, filled)
    if weights.decay[0] < _FOLD_BELOW:
        # A trace smaller than what this step gives its weakest unit is not worth carrying.
        fold(weights, rule.cutoff * size / filled.mass)
    weights.decay[0] *= 1 - rule.dt / rule.kappa
    learner.to_traces[0] = size
    if rule.actor_trace:
        for index in range(len(learner.noise)):
            learner.to_traces[1 + index] = size * learner.credited_noise[index] / rule.kappa
    add(weights, active, filled, learner.to_weights, learner.to_traces)


@inlined
def learn(
    learner: Learner,
    cooled: Cooled,
    weights: Weights,
    before: tuple[Staircases, Filled],
    after: tuple[Staircases, Filled],
    reward: float,
    event: int,
    last: bool,
) -> float:
    """Learn from the step away from the state last read, read the state that it led to, and return δ."""
    rule, value, size = learner.rule, output(weights, 0), _step_size(learner.rule, before[1])
    actors = range(1, 1 + len(learner.noise))
    for index in actors:
        learner.to_weights[index] = -size * cooled.actor_decay * output(weights, index)
    if rule.actor_trace:
        _leave_traces(learner, weights, *before)
    read(weights, *after)
    next_value = output(weights, 0)

    error = actor_error = reward - next_value / cooled.tau + (next_value - value) / rule.dt
    if last and not rule.actor_learns_from_end:
        error, actor_error = (cooled.tau * reward - next_value) / rule.dt, 0.0
    elif event in (FAILED, SUCCEEDED):
        error = actor_error = (cooled.tau * reward - value) / rule.dt

    if not rule.actor_trace:
        # Without a trace the actor's change cannot wait in a gain, so it costs a second reading.
        for index in actors:
            learner.to_weights[index] += size * rule.beta * actor_error * learner.credited_noise[index - 1]
        _leave_traces(learner, weights, *before)
        read(weights, *after)
    weights.gains[0] += rule.alpha * error * rule.dt * weights.decay[0]
    for index in actors:
        weights.gains[index] += rule.beta * actor_error * rule.dt * weights.decay[0]
    return error
