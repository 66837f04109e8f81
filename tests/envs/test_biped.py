from math import pi
from pathlib import Path

import mujoco
import numpy as np
import pytest

from critsweep.envs.biped import BIPED, joint_positions
from critsweep.envs.biped.chain import DT, GRAVITY, LENGTHS, MASS, MASSES
from critsweep.envs.biped.walking import FORWARD, UPWARD
from critsweep.envs.faces import BipedEnv

MODEL = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("biped.xml")))
LIMP = np.zeros(3)
MAX_TORQUES = np.array([15, 20, 15])


def started(observation=None, lift=0.0):
    env = BipedEnv()
    env.reset(options={"lift": lift} | ({} if observation is None else {"observation": observation}))
    return env


def clear_of_limits(rng, rate):
    angles = rng.uniform([0.5, 2.3, -0.3, 2.25], [2.5, 4.0, 0.3, 2.45])
    return np.concatenate([angles, rng.uniform(-rate, rate, 4)])


def energy(state):
    """From the rods' own velocities, with none of the kernels' algebra."""
    joints = joint_positions(state)
    spins = np.cumsum(state[4:8])
    swings = spins[:, None] * np.diff(joints, axis=0) @ [[0, 1], [-1, 0]]
    velocities = np.cumsum(swings, axis=0) - swings / 2
    velocities += state[[FORWARD, UPWARD]] - MASSES @ velocities / MASS
    heights = (joints[:-1, 1] + joints[1:, 1]) / 2
    return MASSES @ ((velocities**2).sum(axis=1) / 2 + (LENGTHS * spins) ** 2 / 24 + GRAVITY * heights)


def flailing_steps(seed, episodes):
    """(state before, state after) under random torques that are held for a tenth of a second."""
    rng = np.random.default_rng(seed)
    for _ in range(episodes):
        env, ended = started(), False
        while not ended:
            torques = rng.uniform(-0.5, 0.5, 3) * MAX_TORQUES
            for _ in range(10):
                before = env.state.copy()
                if ended := env.step(torques)[2]:
                    break
                yield before, env.state.copy()


def test_start_pose():
    np.testing.assert_allclose(
        joint_positions(started().state)[::2], [(0, 0), (0.45, 1.879), (1.0, 0.027)], atol=1e-3
    )


@pytest.mark.parametrize("seed", range(20))
def test_accelerations_in_flight_match_mujoco(seed):
    rng = np.random.default_rng(seed)
    observation, torques = clear_of_limits(rng, rate=6), rng.uniform(-1, 1, 3) * MAX_TORQUES
    data = mujoco.MjData(MODEL)
    data.qpos, data.qvel = [0, 9, *observation[:4] + np.array([0, -pi, pi, -pi])], [0, 0, *observation[4:]]
    data.ctrl = torques
    mujoco.mj_forward(MODEL, data)
    mujoco.mj_subtreeVel(MODEL, data)

    env = started(observation, lift=9)
    np.testing.assert_allclose(env.state[[FORWARD, UPWARD]], data.subtree_linvel[1, :2], atol=1e-9)
    rates = env.step(torques)[0][4:]
    np.testing.assert_allclose((rates - observation[4:]) / DT, data.qacc[2:], rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_free_flight_keeps_energy(seed):
    env = started(clear_of_limits(np.random.default_rng(seed), rate=0.4), lift=9)
    before, steps = energy(env.state), 25
    for _ in range(steps):
        env.step(LIMP)
    lost_by_any_euler_fall = steps * MASS * (GRAVITY * DT) ** 2 / 2
    assert energy(env.state) == pytest.approx(before - lost_by_any_euler_fall, abs=2e-3)


@pytest.mark.parametrize("seed", range(20))
def test_landing_gains_no_energy(seed):
    rng = np.random.default_rng(seed)
    env = started(
        BIPED.blank_state()[:8] + rng.uniform(-1, 1, 8) * np.repeat([0.05, 1], 4), rng.uniform(0.3, 1)
    )
    energies = [energy(env.state)]
    while not env.step(LIMP)[2]:
        energies.append(energy(env.state))
    assert np.diff(energies).max() < 0
    assert np.diff(energies).min() < -0.5  # There was an impact.


def test_feet_do_not_sink():
    heights = [joint_positions(after)[[0, 4], 1].min() for _, after in flailing_steps(0, 50)]
    assert min(heights) > -1e-5
    assert np.mean(np.array(heights) < 1e-5) > 0.5


def test_a_planted_foot_does_not_creep():
    env = started([1.75, pi, 0.3, 2.2, -1.2, 0, 0, 0])
    for _ in range(40):
        observation = env.state[:8]
        env.step(np.clip(60 * ([pi, 0.3, 2.2] - observation[1:4]) - 3 * observation[5:], -15, 15))
    assert env.state[0] < 1.45  # It did swing over the foot.
    np.testing.assert_allclose(joint_positions(env.state)[0], 0, atol=1e-5)


def test_friction_stays_in_its_cone_and_opposes_sliding():
    stuck, sliding = [], []
    for before, after in flailing_steps(1, 200):
        feet = joint_positions(after)[[0, 4]]
        touching = feet[:, 1] < 1e-5
        push, lift = (after - before)[[FORWARD, UPWARD]] + [0, GRAVITY * DT]
        if touching.sum() == 1 and lift > 1e-6:
            slide = (feet - joint_positions(before)[[0, 4]])[touching, 0].item()
            if abs(slide) > 1e-5:
                sliding.append(push / lift * np.sign(slide))
            else:
                stuck.append(abs(push / lift))
    assert len(sliding) > 100
    np.testing.assert_allclose(sliding, -0.7)
    assert 0.9 < max(stuck) <= 1.0


@pytest.mark.parametrize("joint", [1, 2, 3])
@pytest.mark.parametrize("sign", [-1, 1])
def test_full_torque_creeps_past_a_limit(joint, sign):
    observation, angle = np.array([pi / 2, pi, 0, 2.4, 0, 0, 0, 0]), BIPED.dimensions[joint]
    observation[joint] = angle.high if sign > 0 else angle.low
    env = started(observation, lift=50)
    for _ in range(30):
        rates = env.step(sign * MAX_TORQUES * np.eye(3)[joint - 1])[0][4:]
    assert rates[joint] == pytest.approx(sign * MAX_TORQUES[joint - 1] / 40, rel=0.02)


def test_reward_score_and_failure():
    env = started()
    start = hip = joint_positions(env.state)[2]
    while True:
        _, reward, failed, _, info = env.step(LIMP)
        last, hip = hip, joint_positions(env.state)[2]
        if failed:
            break
        assert reward == pytest.approx((hip[0] - last[0]) / DT + hip[1] / 2 - 2)
    assert reward == -2
    assert info["score"] == pytest.approx(hip[0] - start[0])
