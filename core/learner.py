"""The continuous-time actor-critic's two halves of a step: `act`, and `learn` from what followed."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from ..envs.compiled import inlined, kernel
from ..envs.task import FAILED, SUCCEEDED, Floats
from .energy import ONE
from .recent import Arrival, Recent, output, reinforce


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
    outputs: Floats
    """At the latest state: V, then the actor's."""


def new_learner(rule: Rule, action_ranges: tuple[tuple[float, float], ...]) -> Learner:
    low, high = np.array(action_ranges, dtype=float).T
    action, noise, credited_noise = np.zeros((3, len(low)))
    middles, reaches = (low + high) / 2, (high - low) / 2
    return Learner(rule, middles, reaches, action, noise, credited_noise, np.zeros(1 + len(low)))


@inlined
def look(learner: Learner, recent: Recent, here: Arrival) -> None:
    for index in range(uint64(len(learner.outputs))):
        learner.outputs[index] = output(recent, here, index)


@inlined
def _squashed(learner: Learner, index: int, drive: float) -> float:
    share = 1 - 2 / (math.exp(2 * learner.rule.slope * drive) + 1)  # tanh, which libm is slower at
    return learner.action_middles[index] + learner.action_reaches[index] * share


@kernel
def act_without_noise(learner: Learner, outputs: Floats, actions: Floats) -> None:
    for row in range(len(actions)):
        for index in range(actions.shape[1]):
            actions[row, index] = _squashed(learner, index, outputs[row, 1 + index])


@inlined
def act(learner: Learner, sigma: float, step: int) -> None:
    """Set `action` for the latest state: aⱼ = midⱼ + aⱼᵐᵃˣ · tanh(slope · (yⱼ + σnⱼ))."""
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
        learner.action[index] = _squashed(learner, index, learner.outputs[1 + index] + noise[index])


@inlined
def learn(
    learner: Learner,
    cooled: Cooled,
    recent: Recent,
    here: Arrival,
    there: Arrival,
    reward: float,
    event: int,
    last: bool,
) -> float:
    """Learn from the step that `act` chose, which led to the latest state. Return δ."""
    rule, value, next_value = learner.rule, learner.outputs[0], output(recent, there, uint64(0))
    error = actor_error = reward - next_value / cooled.tau + (next_value - value) / rule.dt
    if last and not rule.actor_learns_from_end:
        error, actor_error = (cooled.tau * reward - next_value) / rule.dt, 0.0
    elif event in (FAILED, SUCCEEDED):
        error = actor_error = (cooled.tau * reward - value) / rule.dt

    # Δt · b over a. Dividing by Σb² moves an output equally fast however many units share the state.
    step, (_, _, mass, square_mass) = here.step, here.activation
    size = rule.dt * mass / square_mass if rule.normalise else rule.dt / mass
    recent.fadings[step], recent.traces[0, step] = 1, rule.alpha * size * rule.dt
    for index in range(ONE, uint64(len(learner.outputs))):
        credit = rule.beta * size * learner.credited_noise[index - ONE]
        recent.changes[index, step] = -size * cooled.actor_decay * learner.outputs[index]
        if rule.actor_trace:
            recent.traces[index, step] = credit * rule.dt / rule.kappa
        else:
            recent.changes[index, step] += credit * actor_error
    reinforce(recent, there, (error, actor_error), 1 - rule.dt / rule.kappa)
    return error
