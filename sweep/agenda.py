"""Which runs a sweep needs, and what follows from their results. It knows nothing of workers."""

import heapq
import json
import math
from typing import Literal

from .plan import Plan
from .search import Search
from .setting import Setting
from .stopping import Judge, rungs
from .store import Store
from .sweep_settings import MAX_TRIALS
from .trial import Role, Run, Trial, front_with


class Agenda:
    """All of its state follows from the plan and the store, so a resumed sweep stands where it stood."""

    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan, self._store = plan, store
        self._search = Search(plan)
        self.trials: list[Trial] = []
        self.runs: dict[str, Run] = {}
        self.front: list[Trial] = []
        self.phase: Literal["search", "holdout"] = "search"
        inherited = sum(row["inherited"] for row in store.trials.rows.values())
        self.trial_limit = inherited + int(min(plan.sweep.trial_limit or MAX_TRIALS, self._search.size))
        self._waiting: list[tuple[float, int, str]] = []
        self._settled = 0
        """The trials before this one have all finished."""
        self._proposing = True
        self._judge = Judge(self.trials, plan.sweep.parallel_trials, store.rungs())
        for number, row in sorted(store.trials.rows.items()):
            values = json.loads(row["values_json"])
            self._add_trial(Trial(number, values, plan.setting(values), row["inherited"]))

    def next_run(self, out_of_time: bool) -> Run | None:
        """The run that should get a worker first. It stays there until it is taken."""
        while not self._waiting and self._plan_further(out_of_time):
            pass
        return self.runs[self._waiting[0][-1]] if self._waiting else None

    def take(self) -> None:
        heapq.heappop(self._waiting)

    def demand(self) -> list[int]:
        """The memory of each run that could start now. Trials not yet proposed count as the latest one."""
        unproposed = min(self.trial_limit, self._settled + self.plan.sweep.parallel_trials) - len(self.trials)
        latest = self.trials[-1].setting if self.trials else self.plan.base
        waiting = [self.runs[run_id].setting.memory_bytes for *_, run_id in self._waiting]
        return waiting + [latest.memory_bytes] * (unproposed * self.plan.sweep.seeds)

    def enqueue(self, run: Run) -> None:
        # The oldest trial first, since later ones wait for its result.
        rank = run.trial.number if run.trial and run.role == "search" else math.inf
        heapq.heappush(self._waiting, (rank, run.seed, run.id))

    def _plan_further(self, out_of_time: bool) -> bool:
        """Add a trial or a stage, unless that has to wait for results."""
        if self._proposing:
            may_propose = len(self.trials) < self.trial_limit and not (out_of_time and self.trials)
            if may_propose and len(self.trials) - self._settled >= self.plan.sweep.parallel_trials:
                return False
            if may_propose and (trial := self._search.propose(self.trials)):
                self._add_trial(trial)
            else:
                self._proposing, self.trial_limit = False, len(self.trials)
                self._add_baseline()
            return True
        if self.phase == "search" and self._settled == len(self.trials):
            self.phase = "holdout"
            for trial in self.front:
                for seed in self.plan.holdout_seeds:
                    self._send_off(self._run(trial.setting, seed, "holdout", trial))
            return True
        return False

    def arrive(self, run: Run) -> None:
        """A run has reached the episode that it was sent to, or its own end."""
        position = run.position
        if position.status != "running" or position.episodes >= run.setting.model.episodes:
            self.finish(run, "diverged" if position.status == "diverged" else "complete")
        else:
            assert run.trial is not None
            run.until = None
            self._judge.note(run)
            self._review(run.trial)

    def finish(self, run: Run, status: str, error: str | None = None) -> None:
        self._record(run, status, error)
        if run.trial and run.role == "search":
            self._review(run.trial)

    def keeps_network(self, run: Run) -> bool:
        """For now: a trial's networks go when it is seen not to be on the front."""
        first_seed = (self.plan.holdout_seeds or self.plan.search_seeds)[0]
        return (run.trial is not None and run.role == "search") or (run.baseline and run.seed == first_seed)

    def _record(self, run: Run, status: str, error: str | None = None) -> None:
        run.until = None
        run.row, types = run.final_row(status, error)
        self._store.runs.put(run.row, types)
        if not self.keeps_network(run):
            self._store.drop_network(run.id)

    def _run(self, setting: Setting, seed: int, role: Role, trial: Trial | None) -> Run:
        run = Run(setting, seed, role, trial, self.plan.is_baseline(setting))
        if run.id in self.runs:
            return self.runs[run.id]
        self.runs[run.id] = run
        run.position = self._store.positions.get(run.id, run.position)
        if stored := self._store.runs.rows.get(run.id):
            run.row = stored | run.labels
            self._store.runs.put(run.row, {})
            if not self.keeps_network(run):
                self._store.drop_network(run.id)
        return run

    def _send_off(self, run: Run, until: int | None = None) -> None:
        if run.row is None and run.until is None:
            run.until = until or run.setting.model.episodes
            self.enqueue(run)

    def _add_trial(self, trial: Trial) -> None:
        self.trials.append(trial)
        self._search.note(trial.setting)
        seeds = list(self.plan.search_seeds)
        stored = {seed: self._store.runs.rows.get(trial.setting.run_id(seed)) for seed in seeds}
        # More seeds would not revive a stopped trial.
        if any(row and row["status"] == "stopped" for row in stored.values()):
            seeds = [seed for seed in seeds if stored[seed]]
        trial.runs = [self._run(trial.setting, seed, "search", trial) for seed in seeds]
        self._write(trial)
        self._review(trial)

    def _add_baseline(self) -> None:
        if baseline := self.plan.baseline:
            trial = next((trial for trial in self.trials if self.plan.is_baseline(trial.setting)), None)
            role: Role = "holdout" if self.plan.holdout_seeds else "search"
            for seed in self.plan.holdout_seeds or (() if trial else self.plan.search_seeds):
                self._send_off(self._run(trial.setting if trial else baseline, seed, role, trial))

    def _review(self, trial: Trial) -> None:
        """Once none of its runs is under way: send them to the next rung, stop them, or conclude."""
        unfinished = [run for run in trial.runs if run.row is None]
        if any(run.until for run in unfinished):
            return
        furthest = max(run.row["episodes_done"] if run.row else run.position.episodes for run in trial.runs)
        checks = rungs(trial.setting.model.episodes) if self.plan.sweep.early_stopping else []
        for rung in (rung for rung in checks if rung >= furthest and unfinished):
            if behind := [run for run in unfinished if not self._judge.has_seen(run, rung)]:
                for run in behind:
                    self._send_off(run, rung)
                return
            if self._judge.stops(trial, rung):
                for run in unfinished:
                    self._record(run, "stopped")
                break
        for run in unfinished:
            self._send_off(run)
        if all(run.row for run in trial.runs):
            self._conclude(trial)

    def _conclude(self, trial: Trial) -> None:
        trial.conclude(self.plan.sweep.objectives)
        contenders = [*self.front, trial]
        self.front = front_with(trial, self.front)
        self._write(trial)
        for beaten in set(contenders) - set(self.front):
            self._write(beaten)
            for run in beaten.runs if self.plan.command == "run" else ():
                self._store.drop_network(run.id)
        while self._settled < len(self.trials) and self.trials[self._settled].status != "running":
            self._settled += 1

    def _write(self, trial: Trial) -> None:
        self._store.trials.put(*trial.row(on_front=trial in self.front))
