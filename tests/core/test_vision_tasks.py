import math

import gymnasium
import numpy as np
import pytest
import vision_reference as reference
from gymnasium.utils.env_checker import check_env

import critsweep.envs  # noqa: F401
from critsweep.envs.vision import arena, fork

FORWARD, STILL = np.ones(2), np.zeros(2)


def make(name, pose=None, seed=0, **arguments):
    env = gymnasium.make(f"critsweep/Vision{name}-v0", **arguments).unwrapped
    pixels, _ = env.reset(seed=seed, options=None if pose is None else {"pose": pose})
    return env, pixels


def play(env, policy):
    """The steps, the last reward, and whether the episode timed out."""
    for steps in range(1, 200):
        _, reward, ended, timed_out, _ = env.step(policy(env.state))
        if ended or timed_out:
            return steps, reward, timed_out
    raise AssertionError("the episode never ended")


def towards(state, x, y):
    turn = 3 * math.remainder(math.atan2(y - state[1], x - state[0]) - state[2], math.tau)
    return np.array([0.5 - turn, 0.5 + turn])


@pytest.mark.parametrize("name", ["Search", "Reach", "SearchReach", "Obstacle", "Line"])
def test_gymnasium_accepts_it(name):
    check_env(make(name)[0])


def test_bad_input_is_refused():
    env, _ = make("Reach")
    for action in ([0.0], [0.0, np.nan]):
        with pytest.raises(ValueError, match="an action is 2 numbers"):
            env.step(action)
    with pytest.raises(ValueError, match="pose"):
        env.reset(options={"observation": np.zeros(64)})


@pytest.mark.parametrize("name", ["Reach", "Obstacle"])
def test_the_camera_matches_plain_ray_casting(name):
    random, seen = np.random.default_rng(0), set()
    for seed, pose in enumerate(random.uniform([-370, -370, -4], [370, 370, 4], (500, 3))):
        env, pixels = make(name, pose, seed)
        obstacle = env.state[[arena.OBSTACLE_X, arena.OBSTACLE_Y]] if name == "Obstacle" else None
        if np.hypot(*pose[:2]) > 48 and (obstacle is None or np.hypot(*(pose[:2] - obstacle)) > 43):
            np.testing.assert_allclose(pixels, reference.camera(pose[:2], pose[2], obstacle), atol=1e-6)
            seen |= set(np.sign(pixels))
    assert seen == {-1, 0, 1}


@pytest.mark.parametrize(
    ("name", "pose", "action", "outcome"),
    [
        ("Reach", (-100, 0, 0), FORWARD, (5, 0.4, False)),
        ("Reach", (-100, 0, 0), 9 * FORWARD, (5, 0.4, False)),
        ("Reach", (-100, 0, math.pi), -FORWARD, (7, -0.1, False)),
        ("Reach", (300, 0, 0), FORWARD, (10, -0.1, False)),
        ("Reach", (-100, 0, 0), STILL, (100, 0, True)),
        ("Search", (-100, 0, math.radians(3.9)), STILL, (3, 0.4, False)),
        ("Search", (-100, 0, math.radians(4.1)), STILL, (100, 0, True)),
    ],
)
def test_how_episodes_end(name, pose, action, outcome):
    assert play(make(name, pose)[0], lambda state: action) == outcome


def test_shaping_pays_for_approach():
    assert make("Reach", (-100, 0, 0), shaping=0.0005)[0].step(FORWARD)[1] == pytest.approx(0.004)


@pytest.mark.parametrize("seed", range(5))
def test_the_obstacle_blocks_the_straight_way(seed):
    env, _ = make("Obstacle", seed=seed)
    assert play(env, lambda state: towards(state, 0, 0))[1] == -0.1
    assert np.hypot(*env.state[:2]) > 100


def test_the_fork_looks_the_same_from_both_sides():
    views = {
        env.state[fork.SIDE]: pixels for env, pixels in (make("Line", (5, 2, 0), seed) for seed in range(8))
    }
    np.testing.assert_array_equal(views[1], views[-1])
    # The branches cross the strip at y = ±12.6, and are 13.1 wide there.
    y = 2 + 40 - 80 * (np.arange(64) + 0.5) / 64
    np.testing.assert_array_equal(
        views[1], abs(abs(y) - 15 * math.tan(fork.ANGLE)) <= 5 / math.cos(fork.ANGLE)
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("branch", "reward", "detour"), [(1, 0.4, fork.NO_DETOUR), (-1, -0.1, fork.ENTERED)])
def test_only_the_branch_on_the_starting_side_pays(seed, branch, reward, detour):
    env, _ = make("Line", seed=seed)
    side, poses = np.sign(env.state[1]), []

    def follow(state):
        poses.append(state[:3].copy())
        return towards(state, 80, 50 * side * branch) if state[0] >= 0 else towards(state, 2, 0)

    assert play(env, follow)[1] == reward
    assert env.state[fork.DETOUR] == detour
    x, y, heading = next(pose for pose in poses if pose[0] >= 0)
    assert (x, abs(y) <= 3, abs(heading) <= math.radians(5)) == (0, True, True)


def test_reversing_on_the_wrong_branch_is_noticed():
    env, _ = make("Line")
    side = env.state[fork.SIDE]
    env.state[[0, 1, 2, fork.RECENTRED]] = 30, -8 * side, -fork.ANGLE * side, 1
    env.step(FORWARD)
    env.step(-FORWARD)
    assert env.state[fork.DETOUR] == fork.REVERSED


def test_straying_from_the_line_fails():
    assert play(make("Line", (-40, 0, math.pi))[0], lambda state: FORWARD)[1:] == (-0.1, False)
