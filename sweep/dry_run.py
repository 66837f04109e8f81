"""What a sweep would cost, from its outlines and a moment's training."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..analysis.wording import counted, number
from ..envs.errors import BadInputError
from . import memory
from .plan import Plan
from .pool import Assignment, Order
from .search import Search
from .setting import Setting
from .training import Trainer
from .trial import Trial

_SETTINGS_SIZED = 50
_SETTINGS_TIMED = 3
_SECONDS_EACH = 0.7


def estimate(plan: Plan, workers: int | None) -> list[str]:
    sweep, search = plan.sweep, Search(_at_random(plan))
    settings = [trial.setting for trial in _opening_trials(search)]
    trials = min(
        sweep.trial_limit or math.inf, len(settings) if len(settings) < _SETTINGS_SIZED else search.size
    )
    units = [setting.outline.units for setting in settings]
    sizes = [setting.memory_bytes for setting in settings]
    fitting = [setting for setting in settings if setting.memory_bytes <= memory.largest_run_bytes()]
    at_once = min(workers or memory.usable_cores(), sweep.parallel_trials * sweep.seeds)
    at_once = max(1, min(at_once, int(memory.free_bytes() / statistics.fmean(sizes))))
    count = (
        f"as many trials as fit in {sweep.hours:g} hours"
        if trials == math.inf
        else counted(int(trials), "trial")
    )
    drawn = f"{counted(len(settings), 'setting')} drawn from the space"
    lines = [
        f"Search     {count} × {counted(sweep.seeds, 'seed')} × {plan.base.model.episodes:,} episodes",
        f"Units      {_from_to(map(number, (min(units), max(units))))}, in {drawn}",
        f"Memory     {_from_to(map(memory.size_text, (min(sizes), max(sizes))))} a run; {at_once} at once",
    ]
    if len(fitting) < len(settings):
        lines.append(f"Too large  {len(settings) - len(fitting)} of those settings, for this machine")
    if fitting:
        hours = _hours(fitting[:_SETTINGS_TIMED])
        if trials < math.inf:
            lines.append(f"CPU hours  {_span(hours, trials * sweep.seeds)} for the search")
            lines.append(f"Wall hours {_span(hours, trials * sweep.seeds / at_once)} for the search")
        if sweep.holdout_seeds:
            lines.append(
                f"CPU hours  {_span(hours, sweep.holdout_seeds)} for each trial on the front, held out"
            )
    if baseline := plan.baseline:
        fits = baseline.memory_bytes <= memory.largest_run_bytes()
        cost = (
            f"{_span(_hours([baseline]), sweep.holdout_seeds or sweep.seeds)} CPU hours"
            if fits
            else "too large"
        )
        lines.append(
            f"Baseline   {baseline.outline.units:,} units, {memory.size_text(baseline.memory_bytes)}, {cost}"
        )
    return [
        *lines,
        "Times run from episodes as long as the first ones to episodes as long as the task allows.",
    ]


def _at_random(plan: Plan) -> Plan:
    return replace(plan, sweep=plan.sweep.model_copy(update={"sampler": "random"}))


def _opening_trials(search: Search) -> list[Trial]:
    trials: list[Trial] = []
    while len(trials) < _SETTINGS_SIZED and (trial := search.propose(trials)):
        search.note(trial.setting)
        trials.append(trial)
    return trials


def _hours(settings: Sequence[Setting]) -> tuple[float, float]:
    """For one run: if its episodes stay as long as they begin, and if they are all as long as they can be."""
    least, most = [], []
    for setting in settings:
        episodes, trainer = setting.model.episodes, Trainer()
        assignment = Assignment(setting.values, episodes, None, keep_network=False, one_by_one=False)
        report = trainer.carry_out(Order("", 0.0, assignment=assignment))  # One episode, which may compile.
        if not (report.arrived or report.error):
            report = trainer.carry_out(Order("", _SECONDS_EACH))
        if report.error:
            raise BadInputError(f"A trial run failed: {report.error}")
        done = report.position
        least.append(done.cpu_seconds * (1 if report.arrived else episodes / done.episodes))
        most.append(
            max(least[-1], done.cpu_seconds / max(done.steps, 1) * episodes * setting.outline.longest_episode)
        )
    return statistics.fmean(least) / 3600, statistics.fmean(most) / 3600


def _span(hours: tuple[float, float], runs: float) -> str:
    return _from_to(number(each * runs, digits=2) for each in hours)


def _from_to(ends: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(ends))
