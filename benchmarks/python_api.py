"""What a program pays for each call from Python, beside a NumPy network of the same units."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from critsweep.analysis import load_policy
from critsweep.core.lattice import list_units
from critsweep.core.memory import held
from critsweep.sweep import train

SECONDS_EACH = 1.0
GRIDS = {"default grid": {}, "8-and-6": {"positions": 8, "velocities": 6}}


def seconds_a_call(call: Callable[[], object]) -> float:
    call()
    began, calls = time.process_time(), 0
    while (seconds := time.process_time() - began) < SECONDS_EACH:
        call()
        calls += 1
    return seconds / calls


def time_policy(name: str, out: Path) -> None:
    policy = load_policy(train(episodes=2000, grid=GRIDS[name], out=out, quiet=True))
    states, axes = held(policy.memory.visits)[:, :8], policy.geometry.grid_axes
    weights = policy.network.table[0, list_units(axes)[0]]

    def dense() -> np.ndarray:
        activations = np.ones(1, np.float32)
        for axis, position in zip(axes, states[0], strict=True):
            factors = np.exp(-np.square((position - axis.centres) / axis.widths) / 2, dtype=np.float32)
            activations = np.outer(activations, factors).ravel()
        return activations @ weights / activations.sum()

    single, peer = seconds_a_call(lambda: policy.act(states[0])), seconds_a_call(dense)
    batched = seconds_a_call(lambda: policy.act(states)) / len(states)
    print(f"act, {name}: {single * 1e6:.1f} µs, {batched * 1e6:.2f} in a batch; NumPy {peer * 1e6:,.0f} µs")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in GRIDS:
            time_policy(name, Path(folder, name))
        seconds = seconds_a_call(lambda: train(episodes=1, out=tempfile.mkdtemp(dir=folder), quiet=True))
        print(f"train, of one episode, written and loaded: {seconds * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
