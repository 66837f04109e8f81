"""One layer of logistic units between the camera and three outputs, and its learning rules."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from ...envs.compiled import inlined, kernel
from ...envs.vision.layout import BUFFER, PIXELS
from ..vector import Singles

LEFT, RIGHT, VALUE = range(3)
OUTPUTS = 3
CONTEXT = PIXELS + BUFFER  # Where the previous hidden activity begins among a recurrent network's inputs.

# Rows are padded to whole vector loops. A unit without weights sends 0 and gets no error, so it stays so.
_ROW = 32


class Network(NamedTuple):
    to_hidden: Singles
    """By input, then hidden unit."""
    to_output: Singles
    """By output, then hidden unit."""
    hidden_bias: Singles
    output_bias: Singles

    def copy(self) -> "Network":
        return Network(*(array.copy() for array in self))

    def pruned(self, below: float) -> "Network":
        """The network without the weights that are smaller than `below`."""
        to_hidden, to_output = (np.where(abs(weights) < below, 0, weights) for weights in self[:2])
        return self._replace(to_hidden=to_hidden, to_output=to_output)

    def surviving(self, below: float) -> int:
        return sum(int(np.count_nonzero(abs(weights) >= below)) for weights in self[:2])


class Activity(NamedTuple):
    inputs: Singles
    hidden: Singles
    """h − 0.5, which is what a hidden unit sends."""
    outputs: Singles


class Cost(NamedTuple):
    """E + β Σ|h − 0.5| + ε Σ|w|, over the units with |h − 0.5| < θβ and the weights with |w| < θε."""

    cross_entropy: bool
    """Whether E is the cross-entropy or half the squared error."""
    beta: float = 0.0
    epsilon: float = 0.0
    theta_beta: float = np.inf
    theta_epsilon: float = np.inf


def input_count(hidden: int, recurrent: bool) -> int:
    return CONTEXT + hidden if recurrent else PIXELS


def weight_count(hidden: int, recurrent: bool) -> int:
    return (input_count(hidden, recurrent) + OUTPUTS) * hidden


def random_network(hidden: int, recurrent: bool, random: np.random.Generator) -> Network:
    padding = -hidden % _ROW

    def weights(rows: int, largest: float) -> Singles:
        drawn = random.uniform(-largest, largest, (rows, hidden)).astype(float32)
        return np.pad(drawn, ((0, 0), (0, padding)))

    return Network(
        weights(input_count(hidden, recurrent), 0.1),
        weights(OUTPUTS, 0.5),
        np.zeros(hidden + padding, float32),
        np.zeros(OUTPUTS, float32),
    )


def blank_activity(network: Network) -> Activity:
    inputs, hidden = network.to_hidden.shape
    return Activity(np.zeros(inputs, float32), np.zeros(hidden, float32), np.zeros(OUTPUTS, float32))


@inlined
def _centred_logistic(x: float32) -> float32:
    """1 / (1 + e⁻ˣ) − 0.5 to single precision. Unlike a call to `exp`, this vectorises."""
    y = min(max(x, float32(-17)), float32(17)) * float32(1 / 64)
    grown = y + y * y * (float32(1 / 2) + y * (float32(1 / 6) + y * (float32(1 / 24) + y * float32(1 / 120))))
    for _ in range(6):  # From eʸ − 1 to e²ʸ − 1.
        grown *= grown + float32(2)
    return float32(0.5) * grown / (grown + float32(2))


@kernel
def forward(network: Network, activity: Activity) -> None:
    inputs, hidden, outputs = activity
    for unit in range(len(hidden)):
        hidden[unit] = network.hidden_bias[unit]
    for source in range(len(inputs)):
        signal = inputs[source]
        if signal != 0:  # Most pixels are dark.
            for unit in range(len(hidden)):
                hidden[unit] += signal * network.to_hidden[source, unit]
    for unit in range(len(hidden)):
        hidden[unit] = _centred_logistic(hidden[unit])
    for output in range(OUTPUTS):
        total = network.output_bias[output]
        for unit in range(len(hidden)):
            total += network.to_output[output, unit] * hidden[unit]
        outputs[output] = 0.5 + _centred_logistic(total)


@inlined
def _forget(weights: Singles, amount: float32, threshold: float32) -> None:
    """Move the weights that are smaller than the threshold towards zero, and no further."""
    for row in range(weights.shape[0]):
        for unit in range(weights.shape[1]):
            weight = weights[row, unit]
            change = min(max(weight, -amount), amount) if abs(weight) < threshold else float32(0)
            weights[row, unit] = weight - change


@kernel
def learn(
    network: Network, activity: Activity, teachers: Singles, cost: Cost, rate: float, steps: Singles
) -> None:
    """Take one step down the cost. `steps` is room for a number per hidden unit."""
    inputs, hidden, outputs = activity
    pull, threshold = float32(rate * cost.beta), float32(cost.theta_beta)
    for unit in range(len(hidden)):
        steps[unit] = -pull * np.sign(hidden[unit]) if abs(hidden[unit]) < threshold else float32(0)

    for output in range(OUTPUTS):
        slope = 1.0 if cost.cross_entropy else outputs[output] * (1.0 - outputs[output])
        step = float32(rate * slope * (teachers[output] - outputs[output]))
        network.output_bias[output] += step
        for unit in range(len(hidden)):
            steps[unit] += step * network.to_output[output, unit]
            network.to_output[output, unit] += step * hidden[unit]

    for unit in range(len(hidden)):
        steps[unit] *= float32(0.25) - hidden[unit] * hidden[unit]  # h(1 − h)
        network.hidden_bias[unit] += steps[unit]
    for source in range(len(inputs)):
        signal = inputs[source]
        if signal != 0:
            for unit in range(len(hidden)):
                network.to_hidden[source, unit] += signal * steps[unit]

    if cost.epsilon > 0:
        _forget(network.to_hidden, float32(rate * cost.epsilon), float32(cost.theta_epsilon))
        _forget(network.to_output, float32(rate * cost.epsilon), float32(cost.theta_epsilon))
