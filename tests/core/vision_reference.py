"""Direct-vision learning in the reaching task, as plain NumPy in double precision."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

RAYS = np.radians(18 - 36 * (np.arange(64) + 0.5) / 64)


@dataclass
class Weights:
    to_hidden: np.ndarray
    to_output: np.ndarray
    hidden_bias: np.ndarray
    output_bias: np.ndarray

    @classmethod
    def of(cls, network, hidden):
        to_hidden, to_output, hidden_bias, output_bias = (array.astype(float) for array in network)
        return cls(to_hidden[:, :hidden], to_output[:, :hidden], hidden_bias[:hidden], output_bias)

    def run(self, inputs):
        hidden = expit(inputs @ self.to_hidden + self.hidden_bias)
        return hidden, expit(self.to_output @ (hidden - 0.5) + self.output_bias)

    def update(self, inputs, hidden, outputs, teachers, cost, rate):
        errors = (teachers - outputs) * (1 if cost.cross_entropy else outputs * (1 - outputs))
        pull = cost.beta * np.sign(hidden - 0.5) * (abs(hidden - 0.5) < cost.theta_beta)
        hidden_errors = hidden * (1 - hidden) * (errors @ self.to_output - pull)
        self.to_output += rate * np.outer(errors, hidden - 0.5)
        self.output_bias += rate * errors
        self.to_hidden += rate * np.outer(inputs, hidden_errors)
        self.hidden_bias += rate * hidden_errors
        if cost.epsilon:
            for weights in (self.to_hidden, self.to_output):
                shrink = rate * cost.epsilon
                weights -= np.clip(weights, -shrink, shrink) * (abs(weights) < cost.theta_epsilon)


def disc_ranges(position, rays, centre, radius):
    along = rays @ (centre - position)
    discriminant = along**2 - np.sum((centre - position) ** 2) + radius**2
    return np.where((discriminant > 0) & (along > 0), along - np.sqrt(abs(discriminant)), np.inf)


def camera(position, heading, obstacle=None):
    rays = np.column_stack([np.cos(heading + RAYS), np.sin(heading + RAYS)])
    solid = ((400 * np.sign(rays) - position) / rays).min(axis=1)
    if obstacle is not None:
        solid = np.minimum(solid, disc_ranges(position, rays, obstacle, 15))
    return np.where(disc_ranges(position, rays, np.zeros(2), 20) < solid, 1, -np.maximum(0, 1 - solid / 100))


def search_and_reach(weights, learning, draws):
    """Learn from one episode. Returns its steps and its total reward."""
    heading = np.pi * draws[1]
    position = -(182.5 + 117.5 * draws[0]) * np.array([np.cos(heading), np.sin(heading)])
    heading += np.pi * draws[2]
    size = len(weights.to_hidden)
    inputs, total = np.concatenate([camera(position, heading), np.zeros(size - 64)]), 0.0
    for step, noise in enumerate(learning.noise * draws[5:].reshape(100, 2), 1):
        hidden, outputs = weights.run(inputs)
        left, right = wheels = np.clip(2.5 * (outputs[:2] - 0.5) + noise, -1, 1)
        turn, before = 8 * (right - left) / 52, np.hypot(*position)
        position = position + 4 * (left + right) * np.array(
            [np.cos(heading + turn / 2), np.sin(heading + turn / 2)]
        )
        heading += turn
        distance = np.hypot(*position)
        facing = -position @ [np.cos(heading), np.sin(heading)] / distance
        reached = distance <= 60 and facing >= np.cos(np.radians(18))
        ended = reached or distance < 48 or abs(position).max() > 372
        reward = 0.4 if reached else -0.1 if ended else learning.shaping * (before - distance)

        following = np.concatenate([camera(position, heading), wheels, inputs[64:70], hidden - 0.5])[:size]
        next_value = 0 if ended else weights.run(following)[1][2] - 0.5
        delta = reward + learning.gamma * next_value - (outputs[2] - 0.5)
        teachers = np.clip(outputs + delta * np.append(2 * noise, 1), 0.05, 0.95)
        weights.update(inputs, hidden, outputs, teachers, learning.cost, learning.rate)
        inputs, total = following, total + reward
        if ended:
            return step, total
    return 100, total
