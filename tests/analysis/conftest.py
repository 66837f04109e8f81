"""Results that the real driver wrote, shared by all these tests."""

from pathlib import Path

import pytest

from critsweep.analysis import load
from critsweep.envs.errors import EveryRunFailedError
from critsweep.sweep import run, train

HOSTILE = """</script><img src=x onerror="alert(1)"> [bold]$\\x$ 'é' $(touch x) {{ 7*7 }}"""
LADDER = {"experiment": f"{Path(__file__).with_name('ladder.py')}:Ladder", "episodes": 1003, "note": HOSTILE}


def sweep_ladder(out, **sweep):
    return run(LADDER, sweep={"sampler": "grid", "retries": 0, **sweep}, out=out, workers=1, quiet=True)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def ladder(tmp_path_factory):
    """Its front is 10, 100 and 1,000 units. On hold-out seeds they score 10, 20 and the baseline's 30."""
    space = {"size": [10, 100, 1000, 10_000], "handicap": [0.0, 1.0], "note": [HOSTILE, "plain"]}
    out = tmp_path_factory.mktemp("results") / "ladder <b>$x$"
    return sweep_ladder(out, seeds=5, holdout_seeds=10, space=space, baseline={"size": 100_000})


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    """It has no hold-out seeds and no baseline."""
    space = {
        "size": [100, 1000],
        "trouble": ["none", "crash once", "diverge once", "diverge"],
        "handicap": [3.0],
    }
    return sweep_ladder(
        tmp_path_factory.mktemp("results") / "troubled", seeds=5, holdout_seeds=0, space=space
    )


@pytest.fixture(scope="session")
def by_handicap(tmp_path_factory):
    """Its objective picks a trial that is worse in score and no smaller. The baseline is smaller still."""
    sweep = {"space": {"handicap": [0.0, 1.0], "size": [1000]}, "objectives": {"handicap": "max"}}
    out = tmp_path_factory.mktemp("results") / "by-handicap"
    return sweep_ladder(out, seeds=1, holdout_seeds=0, baseline={"size": 100}, **sweep)


@pytest.fixture(scope="session")
def hopeless(tmp_path_factory):
    out = tmp_path_factory.mktemp("results") / "hopeless"
    with pytest.raises(EveryRunFailedError):
        sweep_ladder(out, seeds=2, space={"size": [10, 100], "trouble": ["crash"]})
    return load(out)


@pytest.fixture(scope="session")
def cartpole(tmp_path_factory):
    boxes = {"placement": "critical", "every": 50, "samples": 50, "mu_match": 100, "mu_critical": 4, "max": 3}
    out = tmp_path_factory.mktemp("results") / "cartpole"
    return train(env="cartpole", episodes=400, boxes=boxes, out=out, quiet=True)
