import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv as GymnasiumCartPole

from critsweep.envs.cartpole import CARTPOLE, DT
from critsweep.envs.faces import CartPoleEnv
from critsweep.envs.task import FAILED, GOING, SETBACK


@pytest.mark.parametrize("seed", range(20))
def test_accelerations_match_gymnasium(seed):
    rng = np.random.default_rng(seed)
    observation, force = rng.uniform(-2.5, 2.5, 4), rng.uniform(-15, 15)
    theirs = GymnasiumCartPole()
    theirs.state, theirs.force_mag = observation.copy(), force
    theirs.step(1)

    ours = CartPoleEnv()
    ours.reset(options={"observation": observation})
    after = ours.step([force])[0]
    np.testing.assert_allclose(after[1::2], theirs.state[1::2], rtol=1e-12)
    np.testing.assert_allclose(
        after[::2], observation[::2] + DT * (observation + after)[1::2] / 2, rtol=1e-12
    )


def test_a_balanced_pole_scores_twenty_seconds():
    env = CartPoleEnv()
    env.reset(options={"observation": np.zeros(4)})
    steps = [env.step([0.0]) for _ in range(1000)]
    assert [truncated for *_, truncated, _ in steps] == [False] * 999 + [True]
    assert steps[-1][-1]["score"] == pytest.approx(20)


@pytest.mark.parametrize(
    ("state", "event"),
    [
        ([3.49, 1, 3, 0, 0], FAILED),
        ([0, 0, 1.5, 9.99, 0], FAILED),
        ([0, 0, 0.78, 1, 50], SETBACK),
        ([0, 0, 0.78, 1, 49], GOING),
    ],
)
def test_events(state, event):
    assert CARTPOLE.step(np.array(state, dtype=float), np.zeros(1))[2] == event


def test_the_angle_wraps():
    state = np.array([0, 0, 3.14, 5, 0], dtype=float)
    CARTPOLE.step(state, np.zeros(1))
    assert state[2] == pytest.approx(3.24 - 2 * np.pi, abs=1e-3)
