import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.settings import Settings
from critsweep.envs.errors import BadInputError
from critsweep.envs.gymnasium_tasks import task_from
from critsweep.envs.registry import find_task


class Ledge(gymnasium.Env):
    """Every step pays 1, the last one too, so only staying on the ledge tells good from bad."""

    observation_space = Box(-np.finfo(np.float32).max, np.inf, (1,))
    action_space = Box(-1, 1, (1, 1))
    broken = False

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-0.1, 0.1, 1)
        return self.x, {}

    def step(self, action):
        assert action in self.action_space
        if Ledge.broken:
            raise OSError("the simulator went away")
        self.x = self.x + 0.1 + 0.2 * action[0]
        return self.x, 1, abs(self.x[0]) > 1, False, {"is_success": False}


gymnasium.register("Ledge-v0", Ledge, max_episode_steps=40)
LEDGE = {"env": "Ledge-v0", "grid": {"ranges": {"x0": [-1, 1]}}}


def test_the_score_is_gymnasiums_return(monkeypatch):
    run, seeds = ActorCritic(Settings(env="Pendulum-v1")), []
    run.advance(5)
    env = gymnasium.make("Pendulum-v1", disable_env_checker=True)
    kind, reset = type(env.unwrapped), type(env.unwrapped).reset
    monkeypatch.setattr(
        kind, "reset", lambda self, seed, options: seeds.append(seed) or reset(self, seed=seed)
    )
    _, score = run.demonstrate()

    observation, total, over = env.reset(seed=seeds[0])[0], 0.0, False
    while not over:
        observation, reward, _, over, _ = env.step(run.act(observation.astype(float)).astype(np.float32))
        total += reward
    assert score == pytest.approx(total, rel=1e-3)


def test_a_last_reward_is_paid_once_so_survival_is_learnt():
    rows = ActorCritic(Settings(**LEDGE)).advance(300)["episodes"]
    failed = rows["ending"] == "failed"
    assert failed.any()
    np.testing.assert_array_equal(rows["score"][failed], rows["steps"][failed] - 1)
    assert rows["score"][-50:].mean() > 35


class Clocked(Ledge):
    """It ends its episodes by itself."""

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return super().reset(seed=seed)

    def step(self, action):
        self.steps += 1
        return self.x, 1, False, self.steps == 3, {}


gymnasium.register("Clocked-v0", Clocked)


def test_an_environments_own_truncation_is_a_time_out():
    rows = ActorCritic(Settings(**LEDGE | {"env": "Clocked-v0"})).advance(5)["episodes"]
    assert set(zip(rows["ending"], rows["steps"], rows["score"], strict=True)) == {("timeout", 3, 3)}


def test_a_time_limit_counts_without_registration():
    assert task_from(gymnasium.wrappers.TimeLimit(Ledge(), 1500)).max_steps == 1500


def test_a_restored_run_goes_on_as_it_would_have():
    whole, first, second = (ActorCritic(Settings(**LEDGE)) for _ in range(3))
    first.advance(10)
    second.restore(first.save())
    expected = whole.advance(20)["episodes"]["td_error"][10:]
    np.testing.assert_array_equal(second.advance(10)["episodes"]["td_error"], expected)


def test_an_exception_in_the_environment_surfaces(monkeypatch):
    run = ActorCritic(Settings(**LEDGE))
    monkeypatch.setattr(Ledge, "broken", True)
    with pytest.raises(OSError, match="went away"):
        run.advance(1)


def test_a_file_can_name_an_environment(tmp_path):
    (tmp_path / "moon.py").write_text(
        "import gymnasium\nENV = gymnasium.make('Pendulum-v1', g=1.6, max_episode_steps=7)"
    )
    rows = ActorCritic(Settings(env=f"{tmp_path / 'moon.py'}:ENV")).advance(2)["episodes"]
    assert rows["steps"].tolist() == [7, 7]


def test_unbounded_observations_ask_for_ranges():
    with pytest.raises(ValueError, match=r"grid\.ranges\.x0"):
        Settings(env="Ledge-v0")


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ("CartPole-v1", r"actions in Discrete\(2\)"),
        ("FrozenLake-v1", "observations in Discrete"),
        ("Pendulum-v0", "Did you mean Pendulum-v1"),
        ("no_such_module:Thing-v0", "no_such_module"),
    ],
)
def test_what_cannot_be_trained_is_refused(env, message):
    with pytest.raises(BadInputError, match=message):
        find_task(env)
