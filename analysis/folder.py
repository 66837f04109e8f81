"""What a results folder holds, and where."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from ..envs.errors import BadInputError

FORMAT_VERSION = 1

Direction = Literal["max", "min"]


class Manifest(BaseModel):
    """What was asked for, and what made the results."""

    format_version: int = FORMAT_VERSION
    command: Literal["train", "run"]
    settings: dict[str, Any]
    """Resolved, by dotted path, before any trial's values."""
    sweep: dict[str, Any]
    """The resolved `sweep` section. Its `space`, `baseline` and `first` use dotted paths."""
    objectives: dict[str, Direction]
    score_label: str
    state_labels: tuple[str, ...] = ()
    worst_score: float
    base_folder: str
    """Where a relative FILE.py:NAME is looked for."""
    code: dict[str, str]
    """A digest of each piece of code that the results depend on."""
    versions: dict[str, str]
    machine: dict[str, str]


class RunProgress(BaseModel):
    run_id: str
    trial: int | None
    seed: int
    episodes_done: int
    episodes: int
    recent_score: float | None


class Progress(BaseModel):
    """The driver's last word on where it stands. A killed driver leaves `running` behind: see `is_driven`."""

    state: Literal["running", "finished", "interrupted"]
    phase: Literal["search", "holdout"]
    updated: float
    """Seconds since the epoch."""
    elapsed_seconds: float
    """Over every start of the command."""
    seconds_left: float | None
    trials_done: int
    trials: int | None
    """None when only wall time limits them."""
    runs_done: int
    runs_failed: int
    share_done: float
    workers: int
    busy_share: float
    """Of the workers' time since this start, the part spent on runs."""
    running: list[RunProgress]
    notices: list[str] = []
    """What holds it back, and what the user can change."""


@dataclass(frozen=True)
class Folder:
    """Each table is a folder of Parquet parts. Readers skip names that begin with a dot."""

    path: Path

    @property
    def manifest_file(self) -> Path:
        return self.path / "critsweep.json"

    @property
    def progress_file(self) -> Path:
        return self.path / "progress.json"

    @property
    def lock_file(self) -> Path:
        return self.path / ".lock"

    @property
    def networks(self) -> Path:
        """The checkpoints of unfinished runs, and the trained networks that are kept."""
        return self.path / "networks"

    def network_file(self, run_id: str) -> Path:
        return self.networks / f"{run_id}.npz"

    def part_file(self, table: str, number: int) -> Path:
        return self.path / table / f"part-{number:06}.parquet"

    def parts(self, table: str) -> list[Path]:
        return sorted((self.path / table).glob("part-*.parquet"))

    def tables(self) -> list[str]:
        return sorted(part.parent.name for part in self.path.glob(f"*/{self.part_file('', 0).name}"))

    @property
    def is_condensed(self) -> bool:
        """Whether it is a small copy, with averaged curves in place of the episodes."""
        return not self.parts("episodes") and bool(self.parts("curves"))

    def manifest(self) -> Manifest:
        if not self.manifest_file.is_file():
            raise BadInputError(f"{self.path} holds no results: it has no {self.manifest_file.name}.")
        try:
            stored = self.manifest_file.read_bytes()
            if (version := _Versioned.model_validate_json(stored).format_version) <= FORMAT_VERSION:
                return Manifest.model_validate_json(stored)
        except ValueError as error:
            raise BadInputError(f"{self.manifest_file} is damaged: {error}") from None
        raise BadInputError(
            f"{self.path} has format {version}, and this critsweep reads up to {FORMAT_VERSION}. Upgrade it."
        )

    def progress(self) -> Progress | None:
        if not self.progress_file.exists():
            return None
        return Progress.model_validate_json(self.progress_file.read_bytes())

    def is_driven(self) -> bool:
        """Whether a `train` or `run` is writing here now."""
        progress = self.progress()
        if progress and progress.state != "running":
            return False
        try:
            with FileLock(self.lock_file, timeout=0):
                return False
        except Timeout:
            return True


class _Versioned(BaseModel):
    format_version: int
