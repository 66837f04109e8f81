"""Films of the actor-critic's tasks. A pose close to a critical state stays behind in orange."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from PIL import Image

from ...core.geometry import differences, find_geometry
from ...core.settings import Settings
from ...envs import cartpole
from ...envs.biped import joint_positions
from ...envs.task import Floats, Task
from ..figures.style import BLUE, FAINT, INK, MUTED, RED, SKY
from ..results import Results
from .canvas import FRAMES_A_SECOND, HEIGHT, WIDTH, Canvas

_GHOST = "#eebf99"  # A tint of RED.
_MOST_MARKS = 12
_NEAR = 0.1  # of what the grid covers of each compared dimension
_MARK_SECONDS = 0.3

Scene = Callable[[Task, Floats, Floats], Canvas]
"""A frame, from the task, the states so far, and those of them that are marked."""


def critical_steps(settings: Settings, states: Floats, critical: Floats) -> list[int]:
    """For each critical state the nearest step of an episode, if any comes near it."""
    task = settings.task
    spans = np.ptp([settings.grid.range_of(each) for each in task.dimensions], axis=1)
    periods = find_geometry(task, settings).periods
    compared = np.array([each.compared for each in task.dimensions])
    steps = set()
    for state in critical:
        gaps = np.abs(differences(states, state, periods)) / spans
        near = np.flatnonzero((gaps[:, compared] < _NEAR).all(axis=1))
        if len(near):
            steps.add(int(near[np.square(gaps[near]).sum(axis=1).argmin()]))
    return sorted(steps)


def _biped(task: Task, states: Floats, marked: Floats) -> Canvas:
    joints = joint_positions(states[-1])
    # The camera follows the hip's recent mean, or it would shake with every step.
    middle = np.mean([joint_positions(state)[2, 0] for state in states[:-41:-4]])
    canvas = Canvas((middle - 0.4, 1.2), 66)
    canvas.line([(middle - 6, 0), (middle + 6, 0)], FAINT, 2)
    for metre in range(math.floor(middle) - 6, math.floor(middle) + 7):
        canvas.line([(metre, 0), (metre, -0.1)], FAINT)
        if metre % 2 == 0:
            canvas.label((metre, -0.3), f"{metre} m", MUTED)
    for state in marked:
        canvas.line(joint_positions(state), _GHOST, 3)
    canvas.line(joints[2:], SKY, 6)
    canvas.line(joints[:3], BLUE, 6)
    canvas.discs(joints[2], INK, 7)
    return canvas


def _cartpole(task: Task, states: Floats, marked: Floats) -> Canvas:
    def pole(state: Floats) -> Floats:
        x, _, angle = state[:3]
        return (x, 0) + 2 * cartpole.HALF_LENGTH * np.array([(0, 0), (math.sin(angle), math.cos(angle))])

    canvas, end = Canvas((0, 0.1), 82), cartpole.TRACK_END
    canvas.line([(-end, 0), (end, 0)], FAINT, 2)
    for x in (-end, end):
        canvas.line([(x, -0.12), (x, 0.12)], FAINT, 2)
        canvas.label((x, -0.3), f"{x:g} m", MUTED)
    for state in marked:
        canvas.line(pole(state), _GHOST, 3)
    canvas.polygon(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (0.25, 0.11) + (states[-1, 0], 0), INK)
    canvas.line(pole(states[-1]), BLUE, 6)
    return canvas


def _traces(task: Task, states: Floats, marked: Floats) -> Canvas:
    """Nothing says what a user's task looks like, so each dimension is drawn against time."""
    count, row, length = len(task.dimensions), 48, 500
    canvas = Canvas((length / 2 - 55, 14 - count * row / 2), 1, (WIDTH, max(count * row + 44, HEIGHT)))
    times = np.arange(len(states)) * length / task.max_steps
    for index, dimension in enumerate(task.dimensions):
        values, middle = states[:, index], -(index + 0.5) * row
        bounds = np.array([dimension.low, dimension.high])
        low, high = bounds if np.isfinite(bounds).all() else (values.min(), values.max())
        points = np.c_[times, middle + np.interp(values, (low, high), (-0.4 * row, 0.4 * row))]
        canvas.line([(0, middle), (length, middle)], FAINT)
        canvas.label((-10, middle), dimension.name, MUTED, "rm")
        canvas.line(points, BLUE, 1.5)
        canvas.discs(points[(states[:, None] == marked).all(axis=2).any(axis=1)], RED, 3)
    return canvas


_SCENES: dict[str, Scene] = {"biped": _biped, "cartpole": _cartpole}


def film(experiment: Any, results: Results, run_id: str) -> Iterator[Image.Image]:
    """One episode without noise, in real time, marked with the run's latest critical states."""
    task, scene = experiment.task, _SCENES.get(experiment.settings.env, _traces)
    states, _ = experiment.demonstrate()
    found = results.table("critical_states", [run_id]).query("passed")
    latest = found.sort_values(["episode", "divergence"]).tail(_MOST_MARKS)
    marks = np.array(critical_steps(experiment.settings, states, np.array(list(latest["state"]))), dtype=int)
    last = len(states) - 1
    for step in [*np.arange(0, last, 1 / (FRAMES_A_SECOND * task.dt)).astype(int), last]:
        passed = marks[marks <= step]
        canvas = scene(task, states[: step + 1], states[passed])
        canvas.caption(f"{step * task.dt:.1f} s   {experiment.units:,} units", INK)
        if len(passed) and (step - passed[-1]) * task.dt < _MARK_SECONDS:
            canvas.caption("near a critical state", RED, right=True)
        yield canvas.frame()
