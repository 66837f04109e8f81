"""The learner as the thesis states it, with every unit and every trace in plain NumPy arrays."""

import collections
import itertools

import numpy as np

from critsweep.envs.task import FAILED, SUCCEEDED


def lattice(lows, highs, counts, width):
    spacings = (np.array(highs) - lows) / counts
    axes = [
        low + (np.arange(count) + 0.5) * spacing
        for low, count, spacing in zip(lows, counts, spacings, strict=True)
    ]
    centres = np.array(list(itertools.product(*axes)))
    return centres, np.tile(width * spacings, (len(centres), 1))


class DenseLearner:
    def __init__(self, settings):
        self.settings, self.task = settings, settings.task
        dimensions = self.task.dimensions
        lows, highs = np.array([settings.grid.range_of(each) for each in dimensions]).T
        counts = [settings.grid.count_of(each) for each in dimensions]
        self.reach = (highs - lows) / counts * settings.boxes.size
        self.periods = np.array([each.high - each.low if each.periodic else np.inf for each in dimensions])
        self.centres, self.widths = lattice(lows, highs, counts, settings.grid.width)
        self.weights = np.zeros((len(self.centres), 1 + len(self.task.action_ranges)))

    def basis(self, state):
        gaps = np.abs(state[: len(self.periods)] - self.centres) % self.periods
        energies = ((np.minimum(gaps, self.periods - gaps) / self.widths) ** 2).sum(axis=1) / 2
        activations = np.exp(energies.min() - energies)
        return activations / activations.sum()

    def add_box(self, centre):
        boxes = self.settings.boxes
        counts = [boxes.count_of(each) for each in self.task.dimensions]
        centres, widths = lattice(centre - self.reach, centre + self.reach, counts, self.settings.grid.width)
        weights = np.array([self.basis(each) @ self.weights for each in centres]) * boxes.keep_shape
        self.centres, self.widths = np.vstack([self.centres, centres]), np.vstack([self.widths, widths])
        self.weights = np.vstack([self.weights, weights])

    def episode(self, seed, sigma, tau, actor_decay):
        """Train for one episode, and return its steps and score."""
        task, rule, dt = self.task, self.settings.learner, self.task.dt
        low, high = np.array(task.action_ranges).T
        random = np.random.RandomState(seed)  # numba's generator draws the same numbers.
        random.randint(64)  # The kernel's first draw decides which visits it remembers.
        state = task.blank_state()
        if task.reset:
            task.reset(state)
        # Blocks of 32 steps, each with every unit's traces and the changes that it has not yet been given.
        pending, kept_blocks = collections.deque(), max(np.ceil(rule.horizon * rule.kappa / dt / 32), 2)
        score = 0.0

        def outputs(b):
            return b @ (self.weights + rule.online * sum(changes for _, changes in pending))

        hold, noise = round(rule.noise_hold / dt), 0
        for step in range(task.max_steps):
            if step % 32 == 0:
                pending.append(np.zeros((2, *self.weights.shape)))
            b = self.basis(state)
            value, *drives = outputs(b)
            fresh = np.zeros(len(low))
            if step % hold == 0:
                memory = rule.noise_memory if step else 0
                fresh = sigma * np.sqrt(1 - memory**2) * random.standard_normal(len(low))
                noise = memory * noise + fresh
            credited = fresh * hold / (1 - rule.noise_memory) if rule.credit_fresh_noise else noise
            action = (low + high) / 2 + (high - low) / 2 * np.tanh(rule.slope * (drives + noise))
            reward, gain, event = task.step(state, action)
            score += gain

            if (step + 1) % 32 == 0 and len(pending) == kept_blocks:
                self.weights += pending.popleft()[1]
            next_value = outputs(self.basis(state))[0]
            stopped = event in (FAILED, SUCCEEDED)
            delta = actor_delta = reward - next_value / tau + (next_value - value) / dt
            if not rule.actor_learns_from_end and (stopped or step == task.max_steps - 1):
                delta, actor_delta = (tau * reward - next_value) / dt, 0
            elif stopped:
                delta = actor_delta = (tau * reward - value) / dt

            share = b / (b @ b) if rule.normalise else b
            for traces, _ in pending:
                traces *= 1 - dt / rule.kappa
            traces, changes = pending[-1]
            traces[:, 0] += share * dt
            changes[:, 1:] -= actor_decay * np.outer(share, drives) * dt
            if rule.actor_trace:
                traces[:, 1:] += np.outer(share, credited) * dt / rule.kappa
            else:
                changes[:, 1:] += rule.beta * actor_delta * np.outer(share, credited) * dt
            for traces, changes in pending:
                changes[:, 0] += rule.alpha * delta * traces[:, 0] * dt
                changes[:, 1:] += rule.beta * actor_delta * traces[:, 1:] * dt
            if stopped:
                break
        self.weights += sum(changes for _, changes in pending)
        return step + 1, score
