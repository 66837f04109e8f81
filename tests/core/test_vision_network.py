from dataclasses import astuple

import numpy as np
import pytest
import vision_reference as reference
from scipy.optimize import approx_fprime
from scipy.special import expit, xlogy

from critsweep.core.vision.episodes import LEARNING_DRAWS, Driver, Learning
from critsweep.core.vision.network import Cost, blank_activity, forward, learn, random_network, weight_count
from critsweep.envs.vision.tasks import SEARCH_REACH

COSTS = {
    "squared error": Cost(False),
    "J1": Cost(True),
    "J2": Cost(True, 0.05, 0.002),
    "J3": Cost(True, 0.05, 0.002, 0.05, 0.06),
}


def cost_of(weights, inputs, teachers, cost):
    hidden, outputs = weights.run(inputs)
    if cost.cross_entropy:
        error = -np.sum(xlogy(teachers, outputs) + xlogy(1 - teachers, 1 - outputs))
    else:
        error = np.sum((teachers - outputs) ** 2) / 2
    activities = abs(hidden - 0.5)
    sizes = abs(np.concatenate([weights.to_hidden.ravel(), weights.to_output.ravel()]))
    return (
        error
        + cost.beta * activities[activities < cost.theta_beta].sum()
        + cost.epsilon * sizes[sizes < cost.theta_epsilon].sum()
    )


def flat(weights):
    return np.concatenate([array.ravel() for array in astuple(weights)])


@pytest.mark.parametrize("cost", COSTS.values(), ids=COSTS)
def test_a_step_follows_the_finite_difference_gradient(cost):
    random, hidden, rate = np.random.default_rng(1), 7, 0.01
    network = random_network(hidden, True, random)
    activity = blank_activity(network)
    activity.inputs[:] = random.uniform(-1, 1, len(activity.inputs))
    teachers = np.float32([0.9, 0.2, 0.7])
    before = reference.Weights.of(network, hidden)

    def cost_at(values):
        arrays = astuple(before)
        parts = np.split(values, np.cumsum([array.size for array in arrays])[:-1])
        weights = reference.Weights(*(part.reshape(a.shape) for part, a in zip(parts, arrays, strict=True)))
        return cost_of(weights, activity.inputs, teachers, cost)

    forward(network, activity)
    assert 0 < np.sum(abs(activity.hidden[:hidden]) < COSTS["J3"].theta_beta) < hidden
    learn(network, activity, teachers, cost, rate, np.zeros_like(activity.hidden))
    start, end = flat(before), flat(reference.Weights.of(network, hidden))
    # The cost has no gradient where a step carries a weight across zero or the threshold.
    smooth = (start * end >= 0) & ((abs(start) < cost.theta_epsilon) == (abs(end) < cost.theta_epsilon))
    assert smooth.mean() > 0.98
    gradient = approx_fprime(start, cost_at)
    np.testing.assert_allclose(((start - end) / rate)[smooth], gradient[smooth], atol=1e-5)


def test_the_logistic_has_single_precision():
    network = random_network(2000, False, np.random.default_rng(0))
    network.hidden_bias[:] = np.linspace(-30, 30, len(network.hidden_bias))
    activity = blank_activity(network)
    forward(network, activity)
    np.testing.assert_allclose(activity.hidden + 0.5, expit(network.hidden_bias.astype(float)), atol=3e-7)


@pytest.mark.parametrize("recurrent", [True, False])
@pytest.mark.parametrize(
    "cost", [Cost(False), Cost(True), Cost(True, 1e-4, 1e-4), Cost(True, 1e-4, 1e-3, 0.1, 0.1)], ids=COSTS
)
def test_episodes_match_plain_numpy(recurrent, cost):
    random = np.random.default_rng(3)
    network = random_network(30, recurrent, random)
    network.output_bias[:2] = 1  # Forwards, so that some episodes end at the target or a wall.
    expected = reference.Weights.of(network, 30)
    learning = Learning(cost, rate=0.2, gamma=0.95, noise=0.8, shaping=0.0005)
    draws = random.uniform(-1, 1, (4, LEARNING_DRAWS))
    draws[0, :3] = -0.9, 0.3, 0.0

    outcomes = Driver(network).run(SEARCH_REACH, network, draws, learning)
    steps, rewards = zip(*(reference.search_and_reach(expected, learning, row) for row in draws), strict=True)
    assert outcomes.succeeded[0]
    assert outcomes.steps.tolist() == list(steps)
    np.testing.assert_allclose(outcomes.total_reward, rewards, atol=1e-4)
    np.testing.assert_allclose(flat(reference.Weights.of(network, 30)), flat(expected), atol=1e-3)
    assert not any(array[..., 30:].any() for array in network), "the padding must stay empty"


def test_forgetting_stops_at_zero_and_spares_biases():
    network = random_network(5, False, np.random.default_rng(0))
    network.output_bias[:] = 0.01
    activity = blank_activity(network)
    forward(network, activity)
    learn(network, activity, activity.outputs, Cost(True, epsilon=1.0), 1.0, np.zeros_like(activity.hidden))
    assert not network.to_hidden.any()
    assert not network.to_output.any()
    assert (network.output_bias == np.float32(0.01)).all()


@pytest.mark.parametrize(("recurrent", "weights"), [(True, 3150), (False, 2010)])
def test_the_papers_networks_have_their_weights(recurrent, weights):
    network = random_network(30, recurrent, np.random.default_rng(0))
    assert weight_count(30, recurrent) == network.surviving(1e-12) == weights
    assert network.pruned(0.05).surviving(1e-12) == network.surviving(0.05) < weights
