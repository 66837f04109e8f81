"""A round: detect critical states, place boxes, and record both."""

from collections import Counter
from typing import Any

import numpy as np

from ..envs.task import Floats
from .detection import box_centre
from .experiment import Arrays, Rows, Tables
from .geometry import Geometry
from .memory import Memory, extend, path_in
from .network import Network
from .placement import Placed, Placement, control_centres, place_boxes
from .rows import joined
from .samples import VERDICTS, Candidate, examine
from .settings import Settings
from .visits import describe

_PAIRS_SHOWN = 3
_RESTART_LEAD = 2  # times lp: long enough before the parting for another action to matter

# Why a round found nothing is the last test that any sample reached.
_OUTCOMES = dict(
    zip(VERDICTS, ("no failures", "too short", "no match", "no divergence", "found"), strict=True)
)


def path_rows(kind: str, episode: int, states: Floats, pair: int = -1, critical_step: int = -1) -> Rows:
    steps = np.arange(len(states))
    constant: dict[str, Any] = {"kind": kind, "episode": episode, "pair": pair}
    return {name: np.full(len(states), value) for name, value in constant.items()} | {
        "step": steps,
        "critical": steps == critical_step,
        "state": states.copy(),
    }


def _pair_rows(pair: int, candidate: Candidate, memory: Memory, dimensions: int) -> list[Rows]:
    offset, _, step, _ = candidate.parting
    followed = path_in(memory.exemplars, candidate.agent)[offset : offset + len(candidate.tail)]
    return [
        path_rows("tail", candidate.episode, candidate.tail[:, :dimensions], pair, step),
        path_rows(
            "exemplar", memory.exemplars.episodes[candidate.agent], followed[:, :dimensions], pair, step
        ),
    ]


def _candidate_rows(candidates: list[Candidate], memory: Memory, geometry: Geometry) -> Rows:
    states = np.array([each.tail[each.parting.step, : len(geometry.periods)] for each in candidates])
    return {
        "match": np.array([each.parting.match for each in candidates]),
        "divergence": np.array([each.parting.divergence for each in candidates]),
        "passed": np.array([each.passed for each in candidates]),
        "state": states,
        **describe(states, memory, geometry),
    }


def _round_row(verdicts: Counter[str], placement: Placement) -> Rows:
    moved = sum(box.moved for box in placement.boxes)
    row = {
        "outcome": _OUTCOMES[max(verdicts, key=VERDICTS.index)] if verdicts else "control",
        "samples": verdicts.total(),
        **{verdict: verdicts[verdict] for verdict in VERDICTS},
        "covered": placement.covered,
        "dropped": placement.dropped,
        "placed": len(placement.boxes) - moved,
        "moved": moved,
    }
    return {name: np.array([value]) for name, value in row.items()}


def hold_round(
    episode: int, settings: Settings, geometry: Geometry, network: Network, memory: Memory
) -> tuple[Tables, Arrays]:
    """The round after that episode: its rows, and a few critical tails beside their exemplars."""
    dimensions, placement_rule = len(geometry.periods), settings.boxes.placement
    candidates, verdicts = (
        examine(memory, settings, geometry.periods) if settings.detects() else ([], Counter())
    )
    critical = [each for each in candidates if each.passed]
    if critical:
        starts = [
            each.tail[max(each.parting.step - _RESTART_LEAD * each.windows.parting, 0)] for each in critical
        ]
        extend(memory.critical_starts, np.array(starts))

    if placement_rule == "none":
        centres = np.empty((0, dimensions))
    elif placement_rule == "critical":
        centres = np.array(
            [box_centre(each.tail, each.parting.step, each.windows, geometry.periods) for each in critical]
        )
    else:
        centres = control_centres(
            placement_rule, memory, geometry, np.random.default_rng([settings.seed, episode])
        )
    placement = place_boxes(episode, centres, network, memory.firing[1:], settings.boxes, geometry)

    tables = {"rounds": _round_row(verdicts, placement)}
    if candidates:
        tables["critical_states"] = _candidate_rows(candidates, memory, geometry)
    if placement.boxes:
        tables["boxes"] = dict(
            zip(Placed._fields, map(np.array, zip(*placement.boxes, strict=True)), strict=True)
        )
    pairs = joined(
        rows
        for pair, each in enumerate(critical[:_PAIRS_SHOWN])
        for rows in _pair_rows(pair, each, memory, dimensions)
    )
    memory.tails.episodes[:] = memory.tails.lengths[:] = 0
    return {
        name: {"episode": np.full(len(next(iter(rows.values()))), episode), **rows}
        for name, rows in tables.items()
    }, pairs
