"""The file that holds a run part-way, or its trained network."""

import io
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ..core.experiment import Arrays, Experiment, Status

_POSITION = "critsweep.position"


class Position(BaseModel, ser_json_inf_nan="constants"):
    """How far a run has come."""

    status: Status = "running"
    episodes: int = 0
    steps: int = 0
    cpu_seconds: float = 0.0
    cpu: str | None = None
    rows: dict[str, int] = {}
    """How many rows each table holds of it. Any more were written after this checkpoint."""
    figures: dict[str, float] = {}
    """Its summary, if it has ended or stands at a rung of early stopping."""


def pack(saved: Arrays, position: Position) -> bytes:
    file = io.BytesIO()
    arrays: Arrays = {**saved, _POSITION: np.array(position.model_dump_json())}
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpack(packed: bytes, experiment: Experiment) -> Position:
    """Restore a newly built experiment."""
    arrays = dict(np.load(io.BytesIO(packed)))
    position = Position.model_validate_json(arrays.pop(_POSITION).item())
    experiment.restore(arrays)
    experiment.status = position.status
    return position


def read_position(file: Path) -> Position:
    with np.load(file) as arrays:
        return Position.model_validate_json(arrays[_POSITION].item())
