"""The CPU time to propose one more trial, beside `ask` of a plain Optuna study with the same history."""

import random
import time

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

from critsweep.sweep.plan import make_plan
from critsweep.sweep.reader import read
from critsweep.sweep.search import Search
from critsweep.sweep.trial import Trial

from .empty_trials import empty_sweep, figures

ASKS = 20
SPACE: dict[str, BaseDistribution] = {
    "rate": FloatDistribution(1e-4, 1, log=True),
    "size": IntDistribution(1, 100),
    "x": FloatDistribution(0, 1),
}


def losses(values: dict) -> tuple[float, float]:
    found = figures(**values)
    return -found["score"], found["units"]


def ours(history: list[dict]) -> float:
    plan = make_plan("run", read([empty_sweep(len(history))]))
    search = Search(plan)
    trials = [Trial(number, each, plan.base, losses=losses(each)) for number, each in enumerate(history)]
    search.propose(trials)
    began = time.process_time()
    for _ in range(ASKS):
        trial = search.propose(trials)
        trial.losses = losses(trial.values)
        trials.append(trial)
    return (time.process_time() - began) / ASKS


def plain_optuna(history: list[dict]) -> float:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(directions=["minimize"] * 2, sampler=optuna.samplers.TPESampler(seed=0))
    study.add_trials(
        optuna.create_trial(params=each, distributions=SPACE, values=losses(each)) for each in history
    )
    began = time.process_time()
    for _ in range(ASKS):
        trial = study.ask(SPACE)
        study.tell(trial, losses(trial.params))
    return (time.process_time() - began) / ASKS


def main() -> None:
    draws = random.Random(0)
    for count in (50, 500, 5000):
        history = [
            {"rate": 10 ** draws.uniform(-4, 0), "size": draws.randint(1, 100), "x": draws.random()}
            for _ in range(count)
        ]
        mine, peer = ours(history) * 1e3, plain_optuna(history) * 1e3
        print(f"Ask at {count:,} trials: {mine:.1f} ms, Optuna {peer:.1f} ms ({peer / mine:.1f} × as fast)")


if __name__ == "__main__":
    main()
