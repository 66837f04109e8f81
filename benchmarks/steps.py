"""A whole learning step beside MuJoCo's `mj_step` on the same robot, with the activation mass it drops."""

import sys
import time
from pathlib import Path
from typing import Any

import mujoco
import numba
import numpy as np

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.basis import activate
from critsweep.core.energy import MOST_ENERGY
from critsweep.core.memory import held
from critsweep.core.network import Network
from critsweep.core.recent import START
from critsweep.core.settings import Settings
from critsweep.core.staircase import STAIR
from critsweep.envs.task import Floats

MODEL_FILE = str(Path(__file__).parents[1] / "tests" / "envs" / "biped.xml")
MODEL = mujoco.MjModel.from_xml_path(MODEL_FILE)
ROUNDS = 5
SECONDS_A_ROUND = 0.4


def grid(positions: int, velocities: int, **others: Any) -> dict[str, Any]:
    return {
        "grid": {"positions": positions, "velocities": velocities},
        "boxes": {"placement": "none"},
    } | others


def with_boxes(count: int, positions: int, velocities: int) -> dict[str, Any]:
    shape = {"max": count, "positions": positions, "velocities": velocities}
    return grid(3, 3, boxes={"placement": "random", "every": 1000, "per_round": count, **shape})


UNEVEN = {"counts": {"shin_a": 9, "hip": 7, "knee_b": 2, "hip_rate": 5, "knee_b_rate": 1}}
# Thresholds that pass most samples, so that two rounds place all that the thesis's cap allows.
ALL_BOXES = {"every": 1000, "short_episodes": True, "mu_match": 9, "mu_critical": 0}

# Name: settings, and the episodes trained before the clock starts.
CASES: dict[str, tuple[dict[str, Any], int]] = {
    "8-and-6, thesis": (grid(8, 6, preset="thesis"), 10_000),
    "8-and-6, tuned, early": (grid(8, 6), 1000),
    "8-and-6, tuned, walking": (grid(8, 6), 34_000),
    "8-and-6, tuned, online": (grid(8, 6, learner={"online": True}), 10_000),
    "7-and-5 with 647 boxes, thesis": ({"preset": "thesis", "boxes": ALL_BOXES}, 2001),
    "4-and-4, thesis": (grid(4, 4, preset="thesis"), 3000),
    "4-and-4, tuned": (grid(4, 4), 3000),
    "0.5 million units": (grid(7, 4), 3000),
    "50 million units": (grid(12, 7), 3000),
    # With the actor held still both flail alike, so these two differ in size alone.
    "0.5 million units, critic only": (grid(7, 4, learner={"beta": 0}), 3000),
    "50 million units, critic only": (grid(12, 7, learner={"beta": 0}), 3000),
    "default": ({}, 3000),
    "uneven grid": ({"grid": UNEVEN}, 3000),
    "3-and-3 with 16 boxes of 256": (with_boxes(16, 2, 2), 2001),
    "3-and-3 with 8 boxes of 20,736": (with_boxes(8, 4, 3), 2001),
    "3-and-2 with 6 boxes of 16": (grid(3, 2, boxes={"placement": "random"}), 3000),
    "cart-pole": ({"env": "cartpole"}, 1000),
}


def mujoco_step_seconds() -> float:
    data, calls, steps = mujoco.MjData(MODEL), 400, 50
    began = time.process_time()
    for _ in range(calls):
        mujoco.mj_resetDataKeyframe(MODEL, data, 0)
        mujoco.mj_step(MODEL, data, steps)
    return (time.process_time() - began) / (calls * steps)


def step_seconds(experiment: ActorCritic) -> tuple[float, float]:
    """And the mean score meanwhile."""
    began, batches = time.process_time(), []
    while time.process_time() - began < SECONDS_A_ROUND:
        batches.append(experiment.advance(100)["episodes"])
    seconds = time.process_time() - began
    return seconds / sum(rows["steps"].sum() for rows in batches), np.mean(
        [rows["score"] for rows in batches]
    )


@numba.njit
def _activations(network: Network, states: Floats) -> Floats:
    """The mass, the lattices and the units that each state activates."""
    found, listed = np.empty((3, len(states))), network.recent.staircases
    for row, state in enumerate(states):
        end, lattices, mass, _ = activate(network.basis, state, listed, START)
        stairs = listed.stairs[: end.stair]
        found[:, row] = mass, float(lattices), float(STAIR * (stairs[:, 2] - stairs[:, 1]).sum())
    return found


def activity(experiment: ActorCritic) -> tuple[float, float, float]:
    """Means over recently visited states: the share of mass dropped, and active lattices and units."""
    network, states = experiment.network, held(experiment.memory.visits)[::8].copy()
    exact = network._replace(basis=network.basis._replace(cutoff_energy=np.float32(MOST_ENERGY)))
    masses, lattices, units = _activations(network, states)
    return 1 - np.mean(masses / _activations(exact, states)[0]), lattices.mean(), units.mean()


def main(only: str = "") -> None:
    print("| Case | Units | Score | Step (µs) | `mj_step` (µs) | Ratio | Mass dropped | Lattices | Active |")
    print("|---" * 9 + "|")
    for name, (settings, episodes) in CASES.items():
        if only not in name:
            continue
        experiment = ActorCritic(Settings(**settings))
        experiment.advance(episodes)
        rounds = [(*step_seconds(experiment), mujoco_step_seconds()) for _ in range(ROUNDS)]
        ours, score, peer = np.median(rounds, axis=0)
        dropped, lattices, units = activity(experiment)
        print(
            f"| {name} | {experiment.units:,} | {score:.1f} | {ours * 1e6:.2f} | {peer * 1e6:.2f} "
            f"| {ours / peer:.2f} | {dropped:.1%} | {lattices:.0f} | {units:,.0f} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
