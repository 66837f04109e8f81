import os
from pathlib import Path

import numpy as np
import pytest
from gymnasium.envs.classic_control import AcrobotEnv

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.settings import Settings
from critsweep.envs.errors import BadInputError
from critsweep.envs.registry import find_task
from critsweep.envs.task import SUCCEEDED
from critsweep.envs.user_sources import helpers

ACROBOT = f"{Path(__file__).parents[2] / 'examples' / 'acrobot.py'}:ACROBOT"

SLIDER = """\
from numba import njit
from critsweep.envs.task import GOING, Dimension, Task

@njit(cache=True)
def step(state, action):
    state[0] += 0.1 * action[0]
    return -abs(state[0] - 0.5), 1, GOING

TASK = Task(
    dimensions=(Dimension("x", -1, 1),),
    action_ranges=((-1, 1),),
    dt=0.1,
    time_limit=2,
    worst_score=0,
    step=step,
)
"""


def written(folder, text):
    (folder / "mine.py").write_text(text)
    return f"{folder / 'mine.py'}:TASK"


def position_after_a_push(env):
    state = np.zeros(1)
    find_task(env).step(state, np.ones(1))
    return state[0]


def test_the_acrobot_moves_as_gymnasiums_does():
    task, theirs, random, ends = find_task(ACROBOT), AcrobotEnv(), np.random.default_rng(0), 0
    theirs.dt = task.dt
    for state in random.uniform(-1, 1, (300, 4)) * np.pi * [1, 1, 4, 9]:
        choice, theirs.state = random.integers(3), state.copy()
        terminated = theirs.step(choice)[2]
        event = task.step(state, np.array([choice - 1.0]))[2]
        np.testing.assert_allclose(state, theirs.state, atol=1e-9)
        assert (event == SUCCEEDED) == terminated
        ends += terminated
    assert 0 < ends < 300


def test_the_acrobot_is_learnt_with_the_defaults():
    run = ActorCritic(Settings(env=ACROBOT))
    run.advance(500)
    assert run.summary()["score"] > -30  # An untrained policy times out at −60.


def test_a_plain_function_in_one_dimension_is_learnt(tmp_path):
    run = ActorCritic(Settings(env=written(tmp_path, SLIDER.replace("@njit(cache=True)", ""))))
    rewards = run.advance(400)["episodes"]["total_reward"]
    assert rewards[-100:].mean() > -0.5  # Standing still earns −1.


@pytest.mark.parametrize("helper", ["gains", "parts.gains"])
def test_an_edit_to_a_helper_is_never_missed(tmp_path, helper):
    file = tmp_path / f"{helper.replace('.', '/')}.py"
    file.parent.mkdir(exist_ok=True)
    env = written(tmp_path, f"from {helper} import gain\n" + SLIDER.replace("0.1 *", "gain() *"))
    for gain in (0.2, 0.3):
        file.write_text(f"import numba\n@numba.njit('f8()', cache=True)\ndef gain():\n    return {gain}\n")
        os.utime(file, (0, 0))  # The same size and time, which is all that caches compare.
        assert position_after_a_push(env) == gain


def test_two_folders_keep_their_own_helpers(tmp_path):
    for gain in (0.2, 0.3):
        (folder := tmp_path / str(gain)).mkdir()
        (folder / "constants.py").write_text(f"GAIN = {gain}")
        env = written(folder, "import constants\n" + SLIDER.replace("0.1 *", "constants.GAIN *"))
        assert position_after_a_push(env) == gain


def test_a_checkout_beside_the_file_is_no_helper(tmp_path):
    (tmp_path / "critsweep").symlink_to(Path(__file__).parents[2])
    written(tmp_path, SLIDER)
    assert helpers(tmp_path / "mine.py") == {}


@pytest.mark.parametrize(
    ("right", "wrong", "line", "message"),
    [
        ("action):", "action)", 5, "SyntaxError"),
        ("(state, action):", "(state):", 4, r"should take \(state, action\)"),
        ("action[0]", "acton[0]", 6, "acton"),
        ("action[0]", "action[1]", 6, "IndexError"),
        ("action[0]", "action[0] / state[0]", 6, "divide"),
        ("-abs(state[0] - 0.5), 1, GOING", "0.0, GOING", 4, r"should return \(reward, score gained, event\)"),
        ("1, GOING", "1, False", 4, "GOING, FAILED"),
        ("1, GOING", "1, 7", 4, "GOING, FAILED"),
        ('"x", -1, 1', '"x", 1, -1', 10, "low < high"),
        ('"x", -1, 1),', '"x", -1, 1)', 10, "tuple of one Dimension or more"),
        ("((-1, 1),)", "(-1, 1)", 11, r"\(low, high\) for each action"),
        ("dt=0.1", "dt=0", 12, "above 0"),
        ("time_limit=2", "time_limit=1e9", 13, "1,000,000 times dt"),
        ("step=step", "step=step, reset=lambda state: state", 15, "in place"),
        ("    worst_score=0,\n", "", 9, "worst_score"),
        ("TASK = Task(", "TASK = dict(", 9, "should be a critsweep.envs.task.Task"),
        ("TASK = Task(", "TASK = Task or Task(", 9, "is a class, but should be an instance"),
    ],
)
def test_a_mistake_names_its_line_and_what_was_expected(tmp_path, right, wrong, line, message):
    with pytest.raises(BadInputError, match=rf"mine\.py, line {line}: .*({message})") as caught:
        find_task(written(tmp_path, SLIDER.replace(right, wrong)))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("helper", "place", "message"),
    [
        ("def gain():\n    return 1.0", "mine.py, line 7", "needs @njit"),
        ("import numba\n@numba.njit\ndef gain():\n    return 'a' * 0.5", "tools.py, line 4", "mul"),
        ("import numba\n@numba.njit\ndef gain():\n    return typo", "tools.py, line 4", "typo"),
        ("\ngain = 1 / 0", "tools.py, line 2", "ZeroDivisionError"),
    ],
)
def test_a_mistake_in_a_helper_is_traced(tmp_path, helper, place, message):
    (tmp_path / "tools.py").write_text(helper)
    with pytest.raises(BadInputError, match=f"{place}: .*{message}"):
        find_task(written(tmp_path, "from tools import gain\n" + SLIDER.replace("0.1 *", "gain() *")))


def test_an_error_late_in_training_surfaces(tmp_path):
    late = SLIDER.replace("    return", "    assert not 0.5 < action[0] < 0.6, 'too late'\n    return")
    with pytest.raises(AssertionError, match="too late"):
        ActorCritic(Settings(env=written(tmp_path, late))).advance(100)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(BadInputError, match="Did you mean vision-reach"):
        find_task("vision_reach")
