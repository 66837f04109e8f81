import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import critsweep.envs  # noqa: F401


@pytest.fixture(params=["critsweep/Biped-v0", "critsweep/CartPole-v0"])
def env(request):
    env = gymnasium.make(request.param).unwrapped
    env.reset()
    return env


@pytest.mark.filterwarnings("ignore:.*Box (action|observation) space")
def test_gymnasium_accepts_it(env):
    check_env(env)


def test_actions_are_clipped(env):
    at_the_limit = env.step(env.action_space.high)[0]
    env.reset()
    np.testing.assert_array_equal(env.step(env.action_space.high * 9)[0], at_the_limit)


def test_bad_input_is_refused(env):
    with pytest.raises(ValueError, match="an action is"):
        env.step(np.zeros(5))
    with pytest.raises(ValueError, match="an action is"):
        env.step(env.action_space.high * np.nan)
    with pytest.raises(ValueError, match="finite numbers"):
        env.reset(options={"observation": [0.0]})
