"""The one loop that keeps any pool of workers busy with an agenda's runs."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.folder import Progress
from ..envs.errors import BadInputError
from . import provenance
from .agenda import Agenda
from .checkpoint_budget import CheckpointBudget
from .contract import ContractError
from .memory import size_text
from .pool import Assignment, Loss, Order, Pool, Report
from .progress import Meter
from .store import Store
from .trial import TOO_LARGE, Run

REPORTS_PER_SECOND = 25
"""Each worker reports once a second, or less often when all of them together would exceed this."""
MOST_KILLS = 10
"""Without a checkpoint between them. A run that is always killed is probably too large."""

_WRITING_SHARE = 0.01
_LONGEST_COMMIT_GAP = 15.0
_GRACE_SECONDS = 5.0


@dataclass
class _Placement:
    run: Run
    saved_at: float


class Scheduler:
    def __init__(self, agenda: Agenda, pool: Pool, store: Store, show: Callable[[Progress], None]) -> None:
        self._agenda, self._pool, self._store, self._show = agenda, pool, store, show
        self._sweep = agenda.plan.sweep
        self._meter = Meter(agenda, pool, store.folder.progress())
        self._code = store.folder.manifest().code
        self._refusal: BadInputError | None = None
        self._placed: dict[str, _Placement] = {}
        self._crashes: Counter[str] = Counter()
        self._kills: Counter[str] = Counter()
        self._budget = CheckpointBudget(self._sweep.checkpoint_seconds)
        self._next_tick = self._next_commit = pool.now()
        self.stop = threading.Event()
        """Set it to have every run save, and `run` return."""

    def run(self) -> Progress:
        while not self.stop.is_set() and self._start_runs():
            self._keep_house()
            self._take_answers()
        deadline = self._pool.now() + _GRACE_SECONDS + self._order_seconds
        while self._placed and self._pool.now() < deadline:
            self._take_answers()
            self._store.commit_if_full()
        self._store.commit()
        if not self.stop.is_set():
            self._store.forget_unfinished(wanted=self._agenda.runs)
        progress = self._meter.read("interrupted" if self.stop.is_set() else "finished", [])
        self._store.write_progress(progress)
        if self._refusal:
            raise self._refusal
        return progress

    @property
    def _order_seconds(self) -> float:
        return min(max(1.0, len(self._placed) / REPORTS_PER_SECOND), self._sweep.checkpoint_seconds)

    @property
    def _out_of_time(self) -> bool:
        return self._sweep.hours is not None and self._meter.elapsed_seconds >= self._sweep.hours * 3600

    def _start_runs(self) -> bool:
        """Return whether there is anything left to wait for."""
        while not self.stop.is_set() and (run := self._agenda.next_run(self._out_of_time)):
            needed, largest = run.setting.memory_bytes, self._pool.largest_run_bytes()
            if needed > largest:
                self._agenda.take()
                self._agenda.finish(run, "failed", too_large(needed, largest))
            elif self._pool.reserve(run.id, needed):
                self._agenda.take()
                self._place(run)
            else:  # Smaller runs do not overtake it, or it might wait for ever.
                return True
        return bool(self._placed)

    def _place(self, run: Run) -> None:
        assert run.until is not None
        saved = self._store.network(run.id)
        self._placed[run.id] = _Placement(run, self._pool.now())
        keep, last_try = self._agenda.keeps_network(run), 0 < self._sweep.retries == self._crashes[run.id]
        assignment = Assignment(run.settings, run.until, saved, keep_network=keep, one_by_one=last_try)
        self._pool.send(Order(run.id, min(1.0, self._order_seconds), assignment=assignment))

    def _take_answers(self) -> None:
        for answer in self._pool.wait(0.25):
            placement = self._placed[answer.run_id]
            if isinstance(answer, Loss):
                self._retry(placement.run, answer)
            else:
                self._take_report(placement, answer)

    def _take_report(self, placement: _Placement, report: Report) -> None:
        run, error = placement.run, report.error
        if changed := provenance.changed_code(self._code, report.code):
            self._release(run)
            self.stop.set()
            self._refusal = BadInputError(
                f"A worker found another version of {changed} than the sweep began with, so the sweep has "
                "stopped. Give every worker the same code, and the same command goes on from here."
            )
            return
        run.position = report.position
        self._meter.note(report)
        if report.checkpoint:
            placement.saved_at = self._pool.now()
            self._budget.note(len(report.checkpoint))
            self._kills.pop(run.id, None)
        try:
            self._store.add_report(report)
        except ContractError as fault:
            error = str(fault)
        if error:
            self._retry(run, Loss(run.id, "crash", error))
        elif report.arrived:
            self._release(run)
            self._agenda.arrive(run)
        elif not self.stop.is_set():
            self._pool.send(Order(run.id, self._order_seconds, self._checkpoint_due(placement)))
        elif report.checkpoint:
            self._release(run)
        else:
            self._pool.send(Order(run.id, seconds=0.0, save=True))

    def _checkpoint_due(self, placement: _Placement) -> bool:
        now, most_bytes = self._pool.now(), placement.run.setting.outline.memory_bytes
        unsaved_seconds = now + self._order_seconds - placement.saved_at
        return self._budget.grant(now, unsaved_seconds, len(self._placed), most_bytes)

    def _retry(self, run: Run, loss: Loss) -> None:
        self._release(run)
        if self.stop.is_set():  # Whatever stops the driver may have hit its workers too.
            return
        if loss.cause != "machine":
            (self._crashes if loss.cause == "crash" else self._kills)[run.id] += 1
        if self._crashes[run.id] > self._sweep.retries or self._kills[run.id] > MOST_KILLS:
            self._agenda.finish(run, "failed", loss.message)
        else:
            self._agenda.enqueue(run)

    def _release(self, run: Run) -> None:
        del self._placed[run.id]
        self._pool.release(run.id)

    def _keep_house(self) -> None:
        now = self._pool.now()
        if now >= self._next_commit or self._store.is_full:
            self._store.commit()
            cost = self._pool.now() - now
            self._next_commit = now + min(max(1.0, cost / _WRITING_SHARE), _LONGEST_COMMIT_GAP)
        if now >= self._next_tick:
            self._next_tick = now + 1.0
            self._pool.expect(self._agenda.demand())
            progress = self._meter.read("running", [placement.run for placement in self._placed.values()])
            self._store.write_progress(progress)
            self._show(progress)


def too_large(needed: float, largest: float) -> str:
    return f"{TOO_LARGE}: it needs {size_text(needed)} of memory, and at most {size_text(largest)} can be had"
