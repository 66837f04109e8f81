"""A results folder as pandas frames."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..envs.errors import BadInputError
from . import curves
from .folder import Folder
from .tables import RUN_TABLES, RUNS, TRIALS, Role

ROLE_NAMES = {"search": "search", "holdout": "hold-out"}

_SCHEMAS = {"runs": RUNS, "trials": TRIALS, **RUN_TABLES}


@dataclass(frozen=True)
class Group:
    """The finished runs of one setting in one role: what a statistic is taken over."""

    results: "Results"
    role: Role
    trial: int | None
    runs: pd.DataFrame = field(compare=False, repr=False)

    @property
    def label(self) -> str:
        if self.results.manifest.command == "train":
            return "run"
        return "baseline" if self.runs["baseline"].any() else f"trial {self.trial}"

    @cached_property
    def scored(self) -> pd.DataFrame:
        """Its runs that did not crash, by seed."""
        return self.runs[self.runs["status"] != "failed"].set_index("seed").sort_index()

    @property
    def best_run(self) -> str:
        return str(self.scored.nlargest(1, "score")["run_id"].item())

    def mean(self, column: str) -> float:
        return float(self.scored[column].mean())


class Results:
    """The tables of one `train` or `run`, finished or not. Each is read when first used, and then kept."""

    def __init__(self, folder: Folder, name: str | None = None) -> None:
        self.folder = folder
        self.manifest = folder.manifest()
        self.name = name or folder.path.resolve().name
        self._curves: dict[tuple[str, int | None], pd.DataFrame] = {}

    def __repr__(self) -> str:
        return f"<Results {self.name}: {len(self.trials)} trials, {len(self.runs)} finished runs>"

    def scan(
        self, table: str, run_ids: Collection[str] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """A table part by part, in bounded memory. With `run_ids`, that column comes as a dictionary."""
        wanted = None if run_ids is None else pa.array(list(run_ids), pa.string())
        for path in self.folder.parts(table):
            try:
                # One handle for both reads: the driver may replace the newest part between them.
                with pq.ParquetFile(path, read_dictionary=None if wanted is None else ["run_id"]) as part:
                    yield part.read(columns) if wanted is None else _rows_of(part, wanted, columns)
            except (pa.ArrowInvalid, OSError) as error:
                raise BadInputError(f"{path} cannot be read: {error}") from None

    def table(
        self, name: str, run_ids: Collection[str] | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Any table, or some of its runs and columns."""
        parts = list(self.scan(name, run_ids, columns))
        if not parts and name not in _SCHEMAS:
            raise BadInputError(f"{self.folder.path} has no table {name}: only {self.folder.tables()}.")
        whole = pa.concat_tables(parts or [_SCHEMAS[name].empty_table()], promote_options="permissive")
        frame = whole.to_pandas()
        return frame.astype({"run_id": "str"}) if "run_id" in frame else frame

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.table("runs").astype({"trial": "Int64"})

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.table("trials")

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """Every episode, which can be gigabytes. `curves` and `table` take less."""
        if self.is_condensed:
            raise BadInputError(f"{self.folder.path} is condensed: it has `curves()`, but no episodes.")
        return self.table("episodes")

    @property
    def is_condensed(self) -> bool:
        return self.folder.is_condensed

    def curves(self, run_ids: Iterable[str] | None = None, window: int | None = None) -> pd.DataFrame:
        """A row for each window of each run's episodes; by default of all finished runs."""
        run_ids = list(self.runs["run_id"] if run_ids is None else run_ids)
        if missing := {each for each in run_ids if (each, window) not in self._curves}:
            read = curves.read_curves(self, missing, window)
            found = dict(iter(read.groupby("run_id")))
            self._curves |= {(each, window): found.get(each, read[:0]) for each in missing}
        return pd.concat(
            [self._curves[each, window] for each in run_ids] or [curves.SCHEMA.empty_table().to_pandas()],
            ignore_index=True,
        )

    @cached_property
    def role(self) -> Role:
        """The seeds to report on: the hold-out ones, once the front and the baseline have all theirs."""
        held_out = self.runs[self.runs["role"] == "holdout"]
        front = self.trials.loc[self.trials["on_front"], "trial"]
        counts = [int((held_out["trial"] == trial).sum()) for trial in front]
        if self.manifest.sweep.get("baseline"):
            counts.append(int(held_out["baseline"].sum()))
        return "holdout" if counts and min(counts) >= self.manifest.sweep["holdout_seeds"] > 0 else "search"

    def runs_in(self, role: Role | None) -> pd.DataFrame:
        if role not in (None, *ROLE_NAMES):
            raise ValueError(f"role is {role!r}: use search or holdout")
        return self.runs[self.runs["role"] == (role or self.role)]

    def trial(self, number: int, role: Role | None = None) -> Group:
        runs = self.runs_in(role).query("trial == @number")
        if runs.empty:
            raise BadInputError(f"{self.name} has no finished {role or self.role} run of trial {number}.")
        return self._group(runs)

    def baseline(self, role: Role | None = None) -> Group | None:
        runs = self.runs_in(role).query("baseline")
        return None if runs["score"].isna().all() else self._group(runs)

    def groups(self, role: Role | None = None) -> list[Group]:
        """Every setting that has finished runs in that role."""
        return [self._group(runs) for _, runs in self.runs_in(role).groupby("trial", dropna=False)]

    def _group(self, runs: pd.DataFrame) -> Group:
        role, trial = runs["role"].iloc[0], runs["trial"].iloc[0]
        return Group(self, role, None if pd.isna(trial) else int(trial), runs)


def _rows_of(part: pq.ParquetFile, run_ids: pa.Array, columns: Sequence[str] | None) -> pa.Table:
    import pyarrow.compute as pc

    chunks = part.read(["run_id"])["run_id"].chunks
    present = [pc.is_in(chunk.dictionary, run_ids) for chunk in chunks]
    if not any(each.true_count for each in present):
        return part.read_row_groups([], columns)
    if not any(each.false_count for each in present):
        return part.read(columns)
    kept = [each.take(chunk.indices) for each, chunk in zip(present, chunks, strict=True)]
    return part.read(columns).filter(pa.chunked_array(kept))


def load(path: str | PathLike[str], name: str | None = None) -> Results:
    """The results in a folder. Frames and legends call them by `name`, or else by the folder's."""
    return Results(Folder(Path(path).expanduser()), name)


Source = Results | str | PathLike[str]
Sweeps = Source | Sequence[Source] | Mapping[str, Source]
"""One sweep or several, loaded or as paths, and by name if you like."""


def load_all(sweeps: Sweeps) -> list[Results]:
    """Sweeps of one task, with names that tell them apart."""
    if isinstance(sweeps, Mapping):
        sweeps = [
            load(each.folder.path if isinstance(each, Results) else each, name)
            for name, each in sweeps.items()
        ]
    given = sweeps if isinstance(sweeps, Sequence) and not isinstance(sweeps, str) else [sweeps]
    loaded = [each if isinstance(each, Results) else load(each) for each in given]
    if len({each.name for each in loaded}) < len(loaded):
        loaded = [Results(each.folder, str(each.folder.path)) for each in loaded]
    if not loaded or len({each.folder.path.resolve() for each in loaded}) < len(loaded):
        raise BadInputError("Name one or more results folders, each once.")
    if len({each.manifest.score_label for each in loaded}) > 1:
        scores = "; ".join(f"{each.name} scores {each.manifest.score_label}" for each in loaded)
        raise BadInputError(f"These results cannot be compared: {scores}.")
    return loaded
