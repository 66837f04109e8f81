"""Learning curves: episodes averaged over windows, one Parquet part at a time."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ..envs.errors import BadInputError
from ..envs.task import Floats

if TYPE_CHECKING:
    from .results import Group, Results

Clock = Literal["episode", "steps", "cpu_seconds"]

SCHEMA = pa.schema(
    {
        "run_id": pa.string(),
        "episode": pa.int64(),  # The window's last. Steps and CPU seconds count from the run's start to it.
        "steps": pa.int64(),
        "cpu_seconds": pa.float64(),
        "score": pa.float64(),
        "spread": pa.float64(),  # The standard deviation of its scores.
        "best": pa.float64(),
        "units": pa.int64(),
    }
)

_POINTS = 200
_COLUMNS = ["run_id", "episode", "score", "steps", "units", "restarted", "cpu_seconds"]
_JOINED_BY = {"episode": "max", "best": "max", "units": "last"} | dict.fromkeys(
    ("total", "squares", "scored", "steps"), "sum"
)


def _default_window(results: "Results") -> int:
    """The least of 1, 2, 5, 10, … that gives at most 200 windows, and some smoothing to short runs too."""
    progress = results.folder.progress()
    running = [run.episodes_done for run in progress.running] if progress else []
    longest = max([1, *running, *results.runs["episodes_done"].dropna()])
    least = max(longest / _POINTS, math.sqrt(longest) / 3)
    decade = 10 ** max(math.floor(math.log10(least)), 0)
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)


def _stretches(batch: pa.RecordBatch, window: int) -> pa.Table:
    """Sums over each stretch of neighbouring rows that share a run and a window."""
    runs, episodes = batch["run_id"].indices.to_numpy(), batch["episode"].to_numpy()
    windows = (episodes - 1) // window
    firsts = np.r_[0, np.flatnonzero((runs[1:] != runs[:-1]) | (windows[1:] != windows[:-1])) + 1]
    lasts = np.r_[firsts[1:], len(runs)] - 1
    scores = batch["score"].to_numpy(zero_copy_only=False)
    scored = ~(batch["restarted"].fill_null(False).to_numpy(zero_copy_only=False) | np.isnan(scores))
    counted = np.where(scored, scores, 0)
    return pa.table(
        {
            "run_id": batch["run_id"].take(firsts).dictionary_decode(),
            "window": windows[firsts],
            "episode": episodes[lasts],
            "total": np.add.reduceat(counted, firsts),
            "squares": np.add.reduceat(np.square(counted, dtype=float), firsts),
            "best": np.fmax.reduceat(np.where(scored, scores, np.nan), firsts),
            "scored": np.add.reduceat(scored, firsts, dtype=np.int32),
            "steps": np.add.reduceat(batch["steps"].to_numpy(), firsts),
            "units": batch["units"].take(lasts),
        }
    )


def _cpu_seconds(curve: pd.DataFrame, readings: pd.DataFrame) -> Floats:
    """The CPU clock is read once a batch. In between, time goes with the steps."""
    episodes, steps = np.r_[0, curve["episode"]], np.r_[0, curve["steps"]]
    read_at = np.interp(np.r_[0, readings["episode"]], episodes, steps)
    return np.interp(steps[1:], read_at, np.r_[0, readings["cpu_seconds"]])


def read_curves(results: "Results", run_ids: Collection[str], window: int | None) -> pd.DataFrame:
    if results.is_condensed:
        if window is not None:
            raise BadInputError(f"{results.folder.path} is condensed, so its curves' window is fixed.")
        return results.table("curves", run_ids)
    if window is not None and window < 1:
        raise ValueError(f"window is {window}: use 1 or more episodes")
    window = window or _default_window(results)
    stretches, readings = [], []
    for part in results.scan("episodes", run_ids, _COLUMNS):
        stretches += [_stretches(batch, window) for batch in part.to_batches() if len(batch)]
        readings.append(part.select(["run_id", "episode", "cpu_seconds"]).drop_null())
    if not stretches:
        return SCHEMA.empty_table().to_pandas()

    frame = pa.concat_tables(stretches).to_pandas().groupby(["run_id", "window"]).agg(_JOINED_BY)
    frame = frame.reset_index()
    frame["steps"] = frame.groupby("run_id")["steps"].cumsum()
    frame["score"] = frame["total"] / frame["scored"]
    frame["spread"] = np.sqrt((frame["squares"] / frame["scored"] - frame["score"] ** 2).clip(lower=0))
    clocks = pa.concat_tables(readings).to_pandas().groupby("run_id", observed=False)
    frame["cpu_seconds"] = np.concatenate(
        [_cpu_seconds(curve, clocks.get_group(run_id)) for run_id, curve in frame.groupby("run_id")]
    )
    return frame[SCHEMA.names]


def aligned_curves(
    group: "Group", by: Clock = "episode", value: str = "score", window: int | None = None
) -> pd.DataFrame:
    """A column for each of the group's runs, on a common clock.

    A run that ended early keeps its last value, and a diverged one the worst score: a mean over only the
    runs that go on would flatter. Steps and CPU time end where the first sound run ends.
    """
    curves = group.results.curves(group.scored["run_id"], window).dropna(subset=value)
    by_run = dict(iter(curves.groupby("run_id")))
    if not by_run:
        return pd.DataFrame(index=pd.Index([], name=by))
    diverged = set(group.runs.loc[group.runs["status"] == "diverged", "run_id"])
    sound = [curve[by] for run_id, curve in by_run.items() if run_id not in diverged]
    if by == "episode" or not sound:
        clock = max((curve[by] for curve in by_run.values()), key=max)
    else:
        clock = min(sound, key=max)
    after_diverging = group.results.manifest.worst_score if value == "score" else None
    columns = {
        run_id: np.interp(
            clock, curve[by], curve[value], right=after_diverging if run_id in diverged else None
        )
        for run_id, curve in by_run.items()
    }
    return pd.DataFrame(columns, index=pd.Index(clock, name=by))
