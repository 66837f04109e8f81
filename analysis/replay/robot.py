"""A film of the camera robot, above the pixels that it sees."""

from collections.abc import Iterator

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex
from PIL import Image

from ...core.vision.experiment import DirectVision
from ...envs.task import Floats
from ...envs.vision import arena, fork, layout, tasks
from ...envs.vision.robot import HEADING
from ..figures.style import BLUE, FAINT, GREEN, INK, SKY
from ..results import Results
from .canvas import Canvas

_EPISODES = 4
_PAUSE_FRAMES = 10
_SIZE = (400, 460)
_VIEW = "#e6f2fa"
_PIXEL_COLOURS = LinearSegmentedColormap.from_list("pixels", [INK, "#d8dde4", GREEN])
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])


def _direction(angle: float) -> Floats:
    return np.array([np.cos(angle), np.sin(angle)])


def _scene(task: int, states: Floats) -> Canvas:
    state, reach = states[-1], 110 if task == tasks.LINE else layout.WALL
    position, heading, scale = state[:HEADING], state[HEADING], 185 / reach
    canvas = Canvas((0, 0), scale, _SIZE)
    if task == tasks.LINE:
        canvas.line(layout.line_points(state[fork.SIDE]), FAINT, 2 * layout.HALF_WIDTH * scale)
        strip = layout.HALF_STRIP * np.outer([-1, 1], _direction(heading + np.pi / 2))
        canvas.line(position + layout.LOOK_AHEAD * _direction(heading) + strip, GREEN, 2)
    else:
        edges = [arena.SIGHT * _direction(heading + side * layout.HALF_VIEW) for side in (-1, 1)]
        canvas.polygon(position + np.array([(0, 0), *edges]), _VIEW)
        canvas.line(layout.WALL * _SQUARE, FAINT, 2)
        canvas.discs((0, 0), GREEN, layout.TARGET_RADIUS * scale)
        if task == tasks.OBSTACLE:
            canvas.discs(state[[arena.OBSTACLE_X, arena.OBSTACLE_Y]], INK, layout.OBSTACLE_RADIUS * scale)
    canvas.line(states[:, :HEADING], SKY, 2)
    radius = min(layout.RADIUS, 14 / scale)  # At its true size it would hide the fork.
    canvas.discs(position, BLUE, radius * scale)
    canvas.line([position, position + radius * _direction(heading)], "white", 2)

    pixels = np.empty(layout.PIXELS, np.float32)
    tasks.look(task, state, pixels)
    half = reach / layout.PIXELS
    for index, colour in enumerate(_PIXEL_COLOURS((pixels + 1) / 2)):
        centre = (2 * index + 1) * half - reach, -1.13 * reach
        canvas.polygon(centre + _SQUARE * (half, 4 * half), to_hex(colour))
    return canvas


def film(experiment: DirectVision, results: Results, run_id: str) -> Iterator[Image.Image]:
    """A few episodes of the pruned network, a step a frame. Search-and-reach ends with the obstacle test."""
    units = experiment.network.surviving(experiment.settings.network.prune_below)
    for task in experiment.tested_tasks:
        for states, _ in experiment.paths(task, _EPISODES if task == experiment.task else 1):
            for step in range(len(states)):
                canvas = _scene(task, states[: step + 1])
                canvas.caption(f"step {step}   {units:,} weights", INK)
                if task == tasks.OBSTACLE:
                    canvas.caption("an unseen obstacle", INK, right=True)
                yield from [canvas.frame()] * (_PAUSE_FRAMES if step == len(states) - 1 else 1)
