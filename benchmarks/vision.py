"""A direct-vision learning step, simulation included, beside the same step in plain NumPy."""

import time

import numpy as np

from critsweep.core.vision.episodes import LEARNING_DRAWS, Driver, Learning
from critsweep.core.vision.network import Cost, random_network
from critsweep.envs.vision.tasks import SEARCH_REACH
from tests.core import vision_reference as reference

CASES = {
    "feed-forward, backpropagation": (False, 30, Cost(False)),
    "recurrent, J1": (True, 30, Cost(True)),
    "recurrent, J2": (True, 30, Cost(True, 3e-4, 1e-4)),
    "recurrent, J2, 5 hidden units": (True, 5, Cost(True, 3e-4, 1e-4)),
    "recurrent, J2, 200 hidden units": (True, 200, Cost(True, 3e-4, 1e-4)),
}


def seconds_a_step(recurrent: bool, hidden: int, cost: Cost) -> tuple[float, float]:
    """Ours, then NumPy's, both from a network that already drives to the target, and so sees it."""
    random = np.random.default_rng(0)
    network = random_network(hidden, recurrent, random)
    driver, learning = Driver(network), Learning(cost, rate=0.2, gamma=0.95, noise=0.8, shaping=0.0005)
    draws = random.uniform(-1, 1, (1500, LEARNING_DRAWS))
    driver.run(SEARCH_REACH, network, draws[:500], learning._replace(cost=Cost(cost.cross_entropy)))
    weights = reference.Weights.of(network, hidden)

    began = time.process_time()
    steps = driver.run(SEARCH_REACH, network, draws[500:], learning).steps.sum()
    between = time.process_time()
    numpy_steps = sum(reference.search_and_reach(weights, learning, row)[0] for row in draws[500:550])
    return (between - began) / steps, (time.process_time() - between) / numpy_steps


def main() -> None:
    for name, case in CASES.items():
        ours, numpy = seconds_a_step(*case)
        print(f"{name}: {ours * 1e6:.2f} µs a step, NumPy {numpy * 1e6:.0f} µs, {numpy / ours:.0f} times")


if __name__ == "__main__":
    main()
