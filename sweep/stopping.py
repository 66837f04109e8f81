"""Early stopping with two objectives: a trial is judged against earlier ones of about its size."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .trial import Row, Run, Trial, mean_of

RUNG_SHARES = (1 / 8, 1 / 4, 1 / 2)
SIZE_FACTOR = 2.0
FEWEST_PEERS = 3


class Standing(NamedTuple):
    """A trial's means over its seeds at a rung."""

    score: float
    units: float


def rungs(episodes: int) -> list[int]:
    """The episodes at which a trial is judged."""
    return sorted({int(episodes * share) for share in RUNG_SHARES} - {0})


def should_stop(own: Standing, earlier: Sequence[Standing]) -> bool:
    """Whether it trails most trials of similar size, and one that is no larger. A smallest one never does."""
    peers = [
        other.score for other in earlier if own.units / SIZE_FACTOR <= other.units <= own.units * SIZE_FACTOR
    ]
    beaten = any(other.units <= own.units and other.score > own.score for other in earlier)
    return beaten and len(peers) >= FEWEST_PEERS and own.score < statistics.median(peers)


class Judge:
    """Keeps the runs' figures at each rung. It sees the same earlier trials as the sampler."""

    def __init__(self, trials: Sequence[Trial], parallel_trials: int, stored: Iterable[Row]) -> None:
        self._trials, self._parallel_trials = trials, parallel_trials
        self._figures = {(row["run_id"], row["episode"]): row for row in stored}
        self._standings: dict[int, list[Standing | None]] = defaultdict(list)

    def note(self, run: Run) -> None:
        self._figures[run.id, run.position.episodes] = run.position.figures

    def has_seen(self, run: Run, rung: int) -> bool:
        return (run.id, rung) in self._figures

    def stops(self, trial: Trial, rung: int) -> bool:
        visible, known = max(0, trial.number - self._parallel_trials + 1), self._standings[rung]
        known += [self._standing(other, rung) for other in self._trials[len(known) : visible]]
        own = self._standing(trial, rung)
        return own is not None and should_stop(own, [other for other in known[:visible] if other])

    def _standing(self, trial: Trial, rung: int) -> Standing | None:
        """A run that ended by itself before the rung counts as it ended. One that was stopped does not."""
        rows = []
        for run in trial.runs:
            ended = run.row and run.row["episodes_done"] <= rung and run.row["status"] != "stopped"
            rows.append(self._figures.get((run.id, rung)) or (ended and run.row) or {})
        score, units = mean_of(rows, "score"), mean_of(rows, "units")
        return None if score is None or units is None else Standing(score, units)
