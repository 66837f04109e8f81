import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sweep_support import TOY, write_sweep_file

from critsweep.sweep import cli, starters
from critsweep.sweep.plan import make_plan
from critsweep.sweep.reader import read

LEARNER = starters.EXAMPLES / "own_learner.py"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command line in a folder of its own. Return its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["critsweep", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return ending.value.code, "".join(capsys.readouterr())

    return call


def test_help_imports_no_heavy_library():
    code = "import sys, critsweep.sweep.cli; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"numpy", "numba", "pandas", "pyarrow", "optuna", "ray"} & set(imported.stdout.split())


def test_the_own_learner_example_runs_beside_a_users_own_modules(tmp_path, command):
    for name in ("analysis.py", "envs.py", "core.py", "queue.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    assert command("init", "own-learner")[0] == 0
    status, printed = command(
        "run", "own-learner.yaml", "sweep.trials=3", "episodes=20", "--out=out", "--workers=1"
    )
    assert status == 0
    assert "on 5 hold-out seeds" in printed
    assert "\x1b" not in printed
    held_out = pd.read_parquet("out/runs").query("role == 'holdout'").groupby("trial").score.mean()
    for trial, score in held_out.items():
        assert re.search(rf"^ *{trial} +{score:.4g} ±", printed.replace("−", "-"), re.MULTILINE)


def test_init_overwrites_nothing(command):
    Path("sweep.yaml").write_text("mine")
    assert command("init")[0] == 2
    assert Path("sweep.yaml").read_text() == "mine"
    status, printed = command("init", "nothing")
    assert (status, "own-learner" in printed) == (2, True)


def test_the_default_example_is_valid(command):
    command("init")
    assert make_plan("run", read(["sweep.yaml"])).baseline


def test_a_dry_run_gives_the_costs_and_writes_nothing(tmp_path, command):
    status, printed = command(
        "run", write_sweep_file(tmp_path), "bytes_per_unit=1e7", "--dry-run", "--out=out"
    )
    assert status == 0
    for expected in ("16 trials × 2 seeds", "2 to 12", "320 MB to 420 MB", "CPU hours"):
        assert expected in printed
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.yaml"],
        ["episodes=0"],
        ["--workers=0"],
        ["--backend=slurm"],
        ["--backend=local", "--address=auto"],
    ],
)
def test_bad_input_exits_with_2_before_any_work(command, arguments):
    status, printed = command("run", f"experiment={TOY}", *arguments, "--out=out")
    assert (status, len(printed.splitlines())) == (2, 1)
    assert not Path("out").exists()


def test_when_every_run_fails_it_exits_with_1(command):
    status, printed = command("train", f"experiment={TOY}", "x=0.9", "fault.kind=raise", "--out=out")
    assert (status, "the toy broke" in printed) == (1, True)


def test_a_full_disk_exits_with_1_and_says_how_to_go_on(command, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    status, printed = command("train", f"experiment={TOY}", "--out=out")
    assert (status, "No space left on device. Make room" in printed) == (1, True)


@pytest.mark.parametrize(
    ("right", "wrong", "line", "message"),
    [
        ("STEPS = 10", "STEPS = = 10", "STEPS = =", "SyntaxError"),
        ("np.empty(episodes)", "np.emptyy(episodes)", "np.emptyy", "AttributeError"),
        ('"steps": steps, ', "", "def advance", "`episodes` table with steps"),
        ("np.full(episodes, STEPS)", "np.full(episodes + 1, STEPS)", "def advance", "columns of one length"),
        ("np.full(episodes, STEPS)", "np.full(episodes, 0.5)", "def advance", "episodes.steps"),
        ('{"score": self.play', '{"reward": self.play', "def summary", "with score and units"),
        ("self.random.bit_generator.state = ", "", "def restore", "random state included"),
        ('{"weights": self.weights,', '{"weights": {},', "def save", "arrays of numbers or text"),
        ("def restore", "def load", "class Climber(", "should define restore"),
        ("return Outline(", "return dict(", "def outline", "should return an Outline"),
        ("100 * settings.centres", "100 * settings.centers", "settings.centers", "AttributeError"),
        ("Settings = ClimberSettings", "Settings = dict", "class Climber(", "subclass of RunSettings"),
    ],
)
def test_a_mistake_in_a_learner_names_its_line_before_the_sweep(command, right, wrong, line, message):
    source = LEARNER.read_text().replace(right, wrong)
    Path("mine.py").write_text(source)
    status, printed = command("run", "experiment=mine.py:Climber", "--out=out")
    number = next(number for number, text in enumerate(source.splitlines(), 1) if line in text)
    assert status == 2
    assert f"mine.py, line {number}:" in printed
    assert message in printed
    assert not Path("out").exists()
