import gymnasium
import numpy as np
import pytest
from PIL import Image

from critsweep import analysis
from critsweep.analysis.replay.control import critical_steps
from critsweep.core.settings import Settings
from critsweep.envs.errors import BadInputError
from critsweep.sweep import train


def test_a_loaded_policy_acts_in_gymnasium_as_it_did_in_the_kernel(cartpole):
    policy, env = analysis.load_policy(cartpole.folder.path), gymnasium.make("critsweep/CartPole-v0")
    states, _ = policy.demonstrate()
    observation, _ = env.reset()
    for _ in range(50):
        observation, *_ = env.step(policy.act(observation))
    assert np.ptp(states[:50, 2]) > 0.5
    assert observation == pytest.approx(states[50, :4], abs=1e-3)


@pytest.mark.parametrize("env", ["biped", "Pendulum-v1"])
def test_a_replay_moves_and_lasts_as_long_as_the_episode(env, tmp_path):
    # With no learning, gravity alone moves it, whatever the preset.
    idle = {"grid": {"positions": 2, "velocities": 2}, "learner": {"beta": 0}}
    results = train(idle, env=env, episodes=1, out=tmp_path / "run", quiet=True)
    policy = analysis.load_policy(results)
    seconds = (len(policy.demonstrate()[0]) - 1) * policy.task.dt
    with Image.open(analysis.write_replay(results)) as film:
        durations = []
        for frame in range(film.n_frames):
            film.seek(frame)
            durations.append(film.info["duration"] / 1000)
    assert len(durations) > 5
    assert sum(durations) == pytest.approx(seconds + 1, abs=0.05)


def test_critical_states_mark_their_nearest_step_the_short_way_round():
    states = np.c_[np.zeros((5, 2)), [0, 1, 2, 2.9, 3.1], np.zeros(5), np.zeros(5)]
    critical = np.array([[0, 0, 1.1, 0], [0, 0, -3.1, 0], [3, 0, 2, 0]], dtype=float)
    assert critical_steps(Settings(env="cartpole"), states, critical) == [1, 4]


def test_bad_requests_are_named(cartpole, hopeless, tmp_path):
    with pytest.raises(BadInputError, match="no finished run nope"):
        analysis.write_replay(cartpole, "nope")
    with pytest.raises(BadInputError, match=r"\.gif"):
        analysis.write_replay(cartpole, out=tmp_path / "film.mp4")
    with pytest.raises(BadInputError, match="no run that finished"):
        analysis.load_policy(hopeless)
