import errno
import os
import shutil
import signal
import threading
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sweep_support import TOY, ShuffledPool, assert_same_tables, sweep

from critsweep.analysis import load
from critsweep.analysis.folder import Folder
from critsweep.analysis.tables import RUN_TABLES, RUNS
from critsweep.envs.errors import BadInputError
from critsweep.sweep import parts, train

SMALL = ("sweep.trials=2", "sweep.seeds=1", "sweep.holdout_seeds=1")


@pytest.mark.parametrize("command", ["run", "train"])
def test_a_full_disk_at_any_write_loses_nothing(tmp_path, monkeypatch, command):
    arguments = (*SMALL, "sweep.early_stopping=true", "sweep.checkpoint_seconds=1e-9", "episodes=9")
    monkeypatch.setattr(parts, "PART_ROWS", 10)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    expected = sweep(tmp_path / "undisturbed", *arguments, command=command)
    replace, writes_left = Path.replace, 0

    def replace_until_full(path, target):
        nonlocal writes_left
        if (writes_left := writes_left - 1) == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_until_full)
    for failing_write in range(1, 1000):
        out, writes_left = tmp_path / str(failing_write), 0
        if command == "train":  # An extension also takes rows away.
            sweep(out, *arguments[:-1], "episodes=4", command=command)
        writes_left = failing_write
        try:
            sweep(out, *arguments, command=command)
            break
        except OSError:
            assert_same_tables(sweep(out, *arguments, command=command), expected)
            assert not list(out.rglob("*.partial"))
    assert failing_write > 8


def test_runs_that_an_extension_no_longer_needs_leave_nothing_behind(tmp_path):
    class InterruptedPool(ShuffledPool):
        def send(self, order):
            super().send(order)
            if order.assignment and order.assignment.settings["seed"] > 0:
                signal.raise_signal(signal.SIGINT)

    arguments = (*SMALL, "sweep.checkpoint_seconds=1e-9", "sweep.first=[{x: 0.9}, {x: 0.3}]")
    with pytest.raises(KeyboardInterrupt):
        sweep(tmp_path, *arguments[1:], "sweep.trials=1", pool=InterruptedPool())
    assert len(list((tmp_path / "networks").iterdir())) == 2
    found = sweep(tmp_path, *arguments)
    assert set(found["episodes"].run_id) == set(found["runs"].run_id)
    assert len(list((tmp_path / "networks").iterdir())) == 1


def test_a_reader_sees_no_gap_or_duplicate_while_the_sweep_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_ROWS", 100)
    arguments = ("sweep.checkpoint_seconds=1e-9", "sweep.sampler=random")
    writer = threading.Thread(target=sweep, args=(tmp_path, *arguments), kwargs={"pool": ShuffledPool(4)})
    writer.start()
    sizes = set()
    while writer.is_alive():
        if (tmp_path / "progress.json").exists():
            runs, episodes = pd.read_parquet(tmp_path / "runs"), pd.read_parquet(tmp_path / "episodes")
            assert episodes.episode.equals(episodes.groupby("run_id").cumcount() + 1) or episodes.empty
            assert (episodes.groupby("run_id").size()[runs.run_id] == 16).all()
            sizes.add(len(episodes))
    assert len(sizes) > 2


def test_many_runs_leave_few_files_with_the_declared_schemas(tmp_path):
    sweep(
        tmp_path, "sweep.trials=150", "sweep.sampler=random", "sweep.space.flag=[true, false]", "extras.a=1"
    )
    assert len(list(tmp_path.rglob("*.parquet"))) == 2 + len(RUN_TABLES)
    for name, declared in (RUN_TABLES | {"runs": RUNS}).items():
        schema = pq.read_table(tmp_path / name).schema
        assert schema.types[: len(declared)] == declared.types
        assert schema.metadata[b"critsweep.format_version"] == b"1"
    types = [schema.field(name).type for name in ("x", "size", "flag", "extras.a", "fault.unless_file")]
    assert types == [pa.float64(), pa.int64(), pa.bool_(), pa.int64(), pa.string()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("noise=0.5", "noise was 0.01, and is now 0.5"),
        ("episodes=32", "episodes was 16, and is now 32"),
        ("sweep.space.x.high=0.9", "sweep.space.x.high was 1.0, and is now 0.9"),
        ("sweep.parallel_trials=4", "sweep.parallel_trials was 3"),
    ],
)
def test_resuming_with_other_settings_is_refused(tmp_path, change, message):
    before = sweep(tmp_path, *SMALL)
    with pytest.raises(BadInputError, match=message):
        sweep(tmp_path, *SMALL, change)
    assert_same_tables(sweep(tmp_path, *SMALL), before)


def test_a_run_is_not_shortened_nor_turned_into_a_sweep(tmp_path):
    train(experiment=TOY, out=tmp_path, quiet=True)
    with pytest.raises(BadInputError, match="episodes was 16, and is now 3"):
        train(experiment=TOY, episodes=3, out=tmp_path)
    with pytest.raises(BadInputError, match="results of `critsweep train`"):
        sweep(tmp_path)


def test_results_of_edited_code_are_not_mixed_in_unasked(tmp_path):
    file = Path(shutil.copy(TOY.removesuffix(":Toy"), tmp_path))
    settings = {"experiment": f"{file}:Toy", "out": tmp_path / "out", "quiet": True}
    train(**settings)
    file.write_text(file.read_text().replace("np.full(len(scores), 10)", "np.full(len(scores), 11)"))
    with pytest.raises(BadInputError, match=r"toy\.py:Toy has changed"):
        train(**settings, episodes=17)
    assert train(**settings, episodes=17, allow_changed_code=True).episodes.steps.tolist() == [10] * 16 + [11]


def test_a_file_edited_during_a_sweep_is_never_mixed_in(tmp_path):
    file = Path(shutil.copy(TOY.removesuffix(":Toy"), tmp_path))
    source, mine = file.read_text(), {"experiment": f"{file}:Toy"}

    class EditingPool(ShuffledPool):
        def release(self, run_id):
            super().release(run_id)
            file.write_text(source.replace("np.full(len(scores), 10)", "np.full(len(scores), 11)"))

    with pytest.raises(BadInputError, match="A worker found another version"):
        sweep(tmp_path / "out", *SMALL, mine, pool=EditingPool())
    file.write_text(source)
    assert set(sweep(tmp_path / "out", *SMALL, mine)["episodes"].steps) == {10}


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (thesis := tmp_path / "thesis.tex").write_text("mine")
    for out in (tmp_path, thesis, thesis / "below"):
        with pytest.raises(BadInputError, match="--out"):
            sweep(out)
    assert list(tmp_path.iterdir()) == [thesis]
    assert thesis.read_text() == "mine"


def test_a_later_format_is_named(tmp_path):
    Folder(tmp_path).manifest_file.write_text('{"format_version": 99}')
    with pytest.raises(BadInputError, match="format 99"):
        load(tmp_path)
