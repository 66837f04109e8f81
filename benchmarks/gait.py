"""Is the learned gait locomotion, or a flaw of our contact model? Run it in MuJoCo's.

Usage: python -m benchmarks.gait DIR [RUN_ID ...], for trained biped runs. Without them, it trains one.
"""

import sys
from math import pi

import mujoco
import numpy as np

from critsweep.analysis import load
from critsweep.analysis.policy import default_run
from critsweep.analysis.trained import trained_experiment
from critsweep.core.actor_critic import ActorCritic
from critsweep.core.settings import Settings
from critsweep.envs.biped import BIPED, joint_positions
from critsweep.envs.biped.chain import FOOT_A
from critsweep.envs.biped.contact import SLIDING_FRICTION, STATIC_FRICTION
from critsweep.envs.biped.walking import FORWARD, LOWEST_HIP, UPWARD
from critsweep.envs.task import Floats

from .steps import MODEL_FILE

STRETCH = 20  # steps
OFFSETS = np.array([0, -pi, pi, -pi])
LOW, HIGH = np.array([(dimension.low, dimension.high) for dimension in BIPED.dimensions[1:4]]).T


class MujocoBiped:
    """The same robot from one of our states, with the joint-limit damping that its file lacks."""

    def __init__(self, state: Floats) -> None:
        self.model = mujoco.MjModel.from_xml_path(MODEL_FILE)
        self.data = mujoco.MjData(self.model)
        directions, swings = np.cumsum(state[:4] + OFFSETS), np.cumsum(state[4:8]) * FOOT_A
        foot_velocity = state[[FORWARD, UPWARD]] + [-swings @ np.sin(directions), swings @ np.cos(directions)]
        self.data.qpos = [*joint_positions(state)[0], *state[:4] + OFFSETS]
        self.data.qvel = [*foot_velocity, *state[4:8]]

    def observation(self) -> Floats:
        return np.concatenate([self.data.qpos[2:] - OFFSETS, self.data.qvel[2:]])

    def hip(self) -> Floats:
        mujoco.mj_kinematics(self.model, self.data)
        return self.data.body("thigh_b").xpos[:2].copy()

    def step(self, torques: Floats) -> None:
        angles, rates = self.observation().reshape(2, 4)[:, 1:]
        distances = np.where(rates > 0, HIGH - angles, angles - LOW)
        self.model.dof_damping[3:] = (distances < pi / 6) * 2 / np.maximum(distances, 0.05)
        self.data.ctrl = torques
        mujoco.mj_step(self.model, self.data)


def replayed(states: Floats, torques: Floats) -> tuple[float, float]:
    """Over stretches that each start from our state: the distance summed, and the hip's median error."""
    distance, errors = 0.0, []
    for first in range(0, len(torques) - STRETCH + 1, STRETCH):
        robot = MujocoBiped(states[first])
        start = robot.hip()
        for each in torques[first : first + STRETCH]:
            robot.step(each)
        distance += robot.hip()[0] - start[0]
        errors.append(np.linalg.norm(robot.hip() - joint_positions(states[first + STRETCH])[2]))
    return distance, float(np.median(errors))


def walked_in_mujoco(experiment: ActorCritic, start: Floats, friction: float) -> float:
    robot = MujocoBiped(start)
    robot.model.geom_friction[:, 0] = friction  # It has one coefficient for our two.
    for _ in range(BIPED.max_steps):
        robot.step(experiment.act(robot.observation()))
        if robot.hip()[1] < LOWEST_HIP:
            break
    return robot.hip()[0] - joint_positions(start)[2, 0]


def describe(experiment: ActorCritic) -> str:
    states, distance = experiment.demonstrate()
    feet = np.array([joint_positions(state)[[0, 4]] for state in states])
    grounded = (feet[1:, :, 1] < 1e-4) & (feet[:-1, :, 1] < 1e-4)
    slides = np.diff(feet[..., 0], axis=0)[grounded]
    strides = np.count_nonzero(np.diff(feet[:, 0, 0] > feet[:, 1, 0]))
    in_stretches, error = replayed(states, experiment.act(states[:-1, :8]))
    grippy, slippery = (
        walked_in_mujoco(experiment, states[0], each) for each in (STATIC_FRICTION, SLIDING_FRICTION)
    )
    return (
        f"{distance:.1f} m, the feet passing each other {strides} times, "
        f"scuffing {slides[slides > 0].sum():.1f} m forward "
        f"and slipping {-slides[slides < 0].sum():.2f} m back. "
        f"In MuJoCo: {in_stretches:.1f} m in replayed stretches (hip off by {error * 100:.1f} cm), "
        f"and under the policy {grippy:.1f} m with static friction and {slippery:.1f} m with sliding"
    )


def main(folder: str | None = None, *run_ids: str) -> None:
    if folder is None:
        experiment = ActorCritic(Settings())
        experiment.advance(12_000)
        print(describe(experiment))
        return
    for run_id in run_ids or [default_run(load(folder))]:
        trained = trained_experiment(folder, run_id)
        assert isinstance(trained, ActorCritic)
        print(f"{run_id}: {describe(trained)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
