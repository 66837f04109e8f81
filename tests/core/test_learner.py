import dataclasses

import numba
import numpy as np
import pytest
from dense_learner import DenseLearner

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.lattice import list_units
from critsweep.core.network import box_centres, evaluate, put_box
from critsweep.core.schedule import training_episodes
from critsweep.core.settings import Settings
from critsweep.envs.task import GOING, Dimension, Task


@numba.njit
def drift(state, action):
    """Smooth, so that two learners stay together for a whole episode. Five actions need two planes."""
    state[0] += 0.02 * (action[0] - action[4] + 0.5)
    state[1] += 0.02 * (action[1] + action[2] * action[3] - state[1])
    state[2] += 0.02 * np.cos(state[0])
    return np.sin(state[0]) - state[1] ** 2, 0.02 * state[0], GOING


DRIFT = Task(
    dimensions=(
        Dimension("a", -1, 1, periodic=True),
        Dimension("b", -1, 1, "velocity"),
        Dimension("c", -2, 2),
    ),
    action_ranges=((-1, 1), (-1, 1), (0, 1), (-1, 2), (-1, 1)),
    dt=0.02,
    time_limit=6,
    worst_score=-9,
    step=drift,
)


@pytest.fixture(autouse=True)
def _extra_tasks(monkeypatch):
    from critsweep.envs.registry import BUILT_IN

    monkeypatch.setitem(BUILT_IN, "drift", DRIFT)
    monkeypatch.setitem(
        BUILT_IN, "line", dataclasses.replace(DRIFT, dimensions=DRIFT.dimensions[:1], hidden=2)
    )


def exact(env, preset, learner=(), **grid):
    return Settings(
        env=env,
        preset=preset,
        grid={"positions": 3, "velocities": 2, "cutoff": 0} | grid,
        learner=dict(learner) | ({"cooling": 2} if preset == "tuned" else {}),
        boxes={
            "placement": "random",
            "positions": 2,
            "max": 3,
            "every": 1000,
            "keep_shape": preset == "tuned",
        },
    )


def unit_weights(experiment):
    basis = experiment.network.basis
    grid, box = list_units(experiment.geometry.grid_axes)[0], list_units(experiment.geometry.box_axes)[0]
    boxes = [basis.grid.slots + index * basis.box.slots + box for index in range(basis.box_count[0])]
    planes = experiment.network.table[:, np.concatenate([grid, *boxes])]
    return np.hstack(planes)[:, : 1 + len(experiment.task.action_ranges)]


@pytest.mark.parametrize(
    ("preset", "learner"),
    [("thesis", {}), ("thesis", {"horizon": 99}), ("tuned", {}), ("tuned", {"online": True, "horizon": 2})],
)
@pytest.mark.parametrize("env", ["biped", "cartpole", "drift", "line"])
def test_weights_match_a_dense_learner_over_whole_episodes(env, preset, learner):
    settings = exact(env, preset, learner)
    fast, dense = ActorCritic(settings), DenseLearner(settings)
    for box, episode in enumerate(training_episodes(settings, 1, 4)):
        rows = fast.advance(1)["episodes"]
        steps, score = dense.episode(*episode[["seed", "sigma", "tau", "actor_decay"]])
        assert (rows["steps"][0], rows["score"][0]) == (steps, pytest.approx(score, abs=1e-3))
        np.testing.assert_allclose(unit_weights(fast), dense.weights, atol=1e-3 * np.abs(dense.weights).max())
        if box < 3:
            states = fast.demonstrate()[0]
            centre = states[min(10 * box, len(states) - 1), : len(dense.reach)]
            put_box(fast.network, fast.geometry, box, centre, settings.boxes.keep_shape)
            dense.add_box(centre)
    assert np.abs(dense.weights[-1]).min() > 0


def with_random_weights(settings, rng):
    experiment = ActorCritic(settings)
    for box in range(3):
        centre = experiment.task.blank_state()[:8] + rng.normal(size=8) * experiment.geometry.spacings / 2
        put_box(experiment.network, experiment.geometry, box, centre, keep_shape=False)
    table = experiment.network.table
    table[:] = rng.normal(size=table.shape)
    dense = DenseLearner(settings)
    for centre in box_centres(experiment.network):
        dense.add_box(centre)
    dense.weights = unit_weights(experiment)
    return experiment, dense


@pytest.mark.parametrize(("cutoff", "tolerance"), [(0, 1e-5), (1e-5, 1e-3), (2e-3, 3e-2)])
def test_outputs_approach_the_dense_ones_as_the_cutoff_falls(cutoff, tolerance):
    rng = np.random.default_rng(0)
    counts = {"hip": 5, "knee_a": 1, "shin_a_rate": 4, "knee_b_rate": 4}
    experiment, dense = with_random_weights(exact("biped", "tuned", counts=counts, cutoff=cutoff), rng)
    states = experiment.task.blank_state()[:8] + rng.normal(size=(40, 8)) * experiment.geometry.spacings / 2
    expected = [dense.basis(state) @ dense.weights for state in states]
    np.testing.assert_allclose(evaluate(experiment.network, states), expected, atol=tolerance)


@pytest.mark.parametrize(("cutoff", "tolerance"), [(0, 1e-5), (2e-3, 1e-2)])
def test_a_lattice_with_one_row_keeps_its_cutoff(cutoff, tolerance):
    settings, rng = exact("line", "tuned", positions=9, cutoff=cutoff), np.random.default_rng(0)
    experiment, dense = ActorCritic(settings), DenseLearner(settings)
    experiment.network.table[:] = rng.normal(size=experiment.network.table.shape)
    states = rng.uniform(-1, 1, (100, 1))
    expected = [dense.basis(state) @ unit_weights(experiment) for state in states]
    np.testing.assert_allclose(evaluate(experiment.network, states)[:, :6], expected, atol=tolerance)


def test_far_outside_the_grid_the_nearest_unit_answers():
    experiment, dense = with_random_weights(exact("biped", "tuned", cutoff=2e-3), np.random.default_rng(1))
    far = np.full((1, 8), 300.0)
    np.testing.assert_allclose(
        evaluate(experiment.network, far)[0], dense.basis(far[0]) @ dense.weights, atol=1e-5
    )
