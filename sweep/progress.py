"""How far a sweep has come, and how long the rest should take."""

import math
import time
from collections.abc import Sequence
from typing import Literal

from ..analysis.folder import Progress, RunProgress
from .agenda import Agenda
from .pool import Pool, Report
from .sweep_settings import MAX_TRIALS
from .trial import Run


class Meter:
    def __init__(self, agenda: Agenda, pool: Pool, earlier: Progress | None) -> None:
        self._agenda, self._pool = agenda, pool
        self._started = self._last_read = pool.now()
        self._earlier_seconds = earlier.elapsed_seconds if earlier else 0.0
        self._marks: list[tuple[float, float]] = []
        self._busy_seconds = self._offered_seconds = 0.0
        self._recent_scores: dict[str, float] = {}

    @property
    def elapsed_seconds(self) -> float:
        return self._earlier_seconds + self._pool.now() - self._started

    def note(self, report: Report) -> None:
        self._busy_seconds += report.busy_seconds
        if "episodes" in report.tables:
            self._recent_scores[report.run_id] = float(report.tables["episodes"]["score"].mean())

    def read(self, state: Literal["running", "finished", "interrupted"], running: Sequence[Run]) -> Progress:
        agenda, now = self._agenda, self._pool.now()
        self._offered_seconds += (now - self._last_read) * self._pool.size
        self._last_read = now
        done = self._runs_done()
        rate = self._rate(now, done)
        planned = max(self._runs_planned(done, rate), done, 1)
        rows = [run.row for run in agenda.runs.values() if run.row]
        return Progress(
            state=state,
            phase=agenda.phase,
            updated=time.time(),
            elapsed_seconds=self.elapsed_seconds,
            seconds_left=(planned - done) / rate if rate else None,
            trials_done=sum(trial.status != "running" for trial in agenda.trials),
            trials=agenda.trial_limit if agenda.trial_limit < MAX_TRIALS else None,
            runs_done=len(rows),
            runs_failed=sum(row["status"] == "failed" for row in rows),
            share_done=done / planned,
            workers=self._pool.size,
            busy_share=self._busy_seconds / self._offered_seconds if self._offered_seconds else 0.0,
            running=[self._of(run) for run in running],
            notices=[*self._pool.notices(), *self._too_few_parallel_trials()],
        )

    def _too_few_parallel_trials(self) -> list[str]:
        sweep, workers, trials = self._agenda.plan.sweep, self._pool.size, self._agenda.trial_limit
        at_once = sweep.parallel_trials * sweep.seeds
        if at_once >= workers or sweep.parallel_trials >= trials:
            return []
        # Twice what would fill the workers, since each trial waits for the slowest run of an earlier one.
        enough = min(trials, math.ceil(2 * workers / sweep.seeds))
        return [
            f"The search can use at most {at_once:,} of {workers:,} workers: sweep.parallel_trials is "
            f"{sweep.parallel_trials}, and sweep.seeds {sweep.seeds}. Set sweep.parallel_trials={enough} "
            "with a new --out; sweep.start_from takes over the finished runs."
        ]

    def _rate(self, now: float, done: float) -> float | None:
        """Runs a second, lately: compiling comes first, and episodes lengthen as a policy learns."""
        if self._busy_seconds:
            self._marks.append((now, done))
        then, done_then = self._marks[len(self._marks) // 3] if self._marks else (now, done)
        return (done - done_then) / (now - then) if done > done_then else None

    def _runs_done(self) -> float:
        runs = self._agenda.runs.values()
        return sum(1 if run.row else run.position.episodes / run.setting.model.episodes for run in runs)

    def _runs_planned(self, done: float, rate: float | None) -> float:
        """The hold-out is reckoned for the front as it stands."""
        agenda, sweep = self._agenda, self._agenda.plan.sweep
        if agenda.phase == "holdout":
            return len(agenda.runs)
        search = agenda.trial_limit * sweep.seeds
        if sweep.hours and rate:
            in_time = done + rate * max(0.0, sweep.hours * 3600 - self.elapsed_seconds)
            search = min(search, max(round(in_time), len(agenda.trials) * sweep.seeds))
        baseline = (sweep.holdout_seeds or sweep.seeds) if sweep.baseline else 0
        return search + max(1, len(agenda.front)) * sweep.holdout_seeds + baseline

    def _of(self, run: Run) -> RunProgress:
        return RunProgress(
            run_id=run.id,
            trial=run.labels["trial"],
            seed=run.seed,
            episodes_done=run.position.episodes,
            episodes=run.setting.model.episodes,
            recent_score=self._recent_scores.get(run.id),
        )
