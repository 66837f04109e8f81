"""Sweeps over compiled code."""

import shutil
import subprocess
import sys

import pandas as pd
from sweep_support import ShuffledPool, assert_same_tables, sweep

from critsweep.envs import compiled
from critsweep.sweep.pool import Report

CALL = "from copy_of.core.caller import answer; print(answer(), len(answer.stats.cache_misses))"


class UnluckyPool(ShuffledPool):
    """It loses the machine after each checkpoint."""

    def wait(self, seconds):
        (answer,) = answers = super().wait(seconds)
        self.loss_rate = isinstance(answer, Report) and bool(answer.checkpoint) and not answer.arrived
        return answers


def test_cold_processes_compile_once_and_an_edit_elsewhere_is_never_missed(tmp_path, monkeypatch):
    envs, core = tmp_path / "copy_of" / "envs", tmp_path / "copy_of" / "core"
    envs.mkdir(parents=True)
    core.mkdir()
    shutil.copy(compiled.__file__, envs)
    (core / "caller.py").write_text(
        "from ..envs.compiled import kernel\nfrom ..envs.constant import ANSWER\n"
        "@kernel\ndef answer():\n    return ANSWER\n"
    )
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def answers_and_compilations(answer, processes):
        (envs / "constant.py").write_text(f"ANSWER = {answer}")
        command = [sys.executable, "-B", "-c", CALL]
        started = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(processes)]
        return sorted(tuple(map(int, process.communicate()[0].split())) for process in started)

    assert answers_and_compilations(1, processes=3) == [(1, 0), (1, 0), (1, 1)]
    assert answers_and_compilations(2, processes=1) == [(2, 1)]


def test_the_actor_critic_with_boxes_survives_lost_machines_exactly(tmp_path):
    base = {
        "env": "cartpole",
        "episodes": 96,
        "boxes": {"placement": "visited", "every": 20},
        "sweep": {"trials": 2, "seeds": 1, "holdout_seeds": 1, "space": {"grid.positions": [3, 4]}},
    }
    expected = sweep(tmp_path / "calm", base=base)
    pool = UnluckyPool()
    found = sweep(tmp_path / "rough", "sweep.checkpoint_seconds=1e-9", base=base, pool=pool)
    assert any(assignment.checkpoint for assignment in pool.assignments)
    assert_same_tables(found, expected)
    calm, rough = (
        pd.read_parquet(tmp_path / name / "boxes").sort_values("run_id", kind="stable", ignore_index=True)
        for name in ("calm", "rough")
    )
    assert len(calm)
    pd.testing.assert_frame_equal(rough, calm, check_exact=True)
