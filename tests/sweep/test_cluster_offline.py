"""What can be checked of the cluster path without starting Ray."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from filelock import FileLock
from sweep_support import SWEEP, ShuffledPool, sweep

import critsweep.sweep
from critsweep.analysis.folder import Folder
from critsweep.analysis.status import print_status
from critsweep.envs import user_files
from critsweep.envs.errors import BadInputError
from critsweep.sweep import checkpoint_budget, run, shipment
from critsweep.sweep.checkpoint_budget import CheckpointBudget
from critsweep.sweep.plan import make_plan
from critsweep.sweep.reader import read

CHECKOUT = Path(critsweep.sweep.__file__).parent.parent
CLUSTER_FILES = "cluster.yaml", "examples/cluster-aws.yaml"


@pytest.mark.parametrize("file", CLUSTER_FILES)
def test_ray_accepts_the_cluster_file_and_its_defaults_leave_it_safe(file):
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(yaml.safe_load((CHECKOUT / file).read_text()))
    validate_config(config)
    assert config["auth_mode"] == "token"
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    for kind in ("head", "worker"):
        assert "node.sh ray start" in config[f"{kind}_start_ray_commands"][-1]
        setup = " ".join(config[f"{kind}_setup_commands"])
        assert "node.sh install" in setup
        assert "ray-wheels" not in setup  # Ray's default for AWS is its nightly build.


@pytest.mark.parametrize(
    "address", ["head", "head:port", "head:70000", "ray://head:10001", "http://head:8265"]
)
def test_an_address_of_the_wrong_form_is_refused_before_any_work(tmp_path, address):
    with pytest.raises(BadInputError, match="should be `auto` or the head's HOST:PORT"):
        run(SWEEP, out=tmp_path / "out", address=address)
    assert not (tmp_path / "out").exists()


def test_an_address_where_nothing_listens_is_refused(tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(BadInputError, match="cannot join a Ray cluster there"):
            run(SWEEP, out=tmp_path / "out", address=f"127.0.0.1:{ours.getsockname()[1]}")


def test_results_do_not_go_into_the_folder_of_a_ray_job(tmp_path, monkeypatch):
    uploaded = tmp_path / "session" / "runtime_resources" / "working_dir_files" / "_ray_pkg_1"
    uploaded.mkdir(parents=True)
    monkeypatch.chdir(uploaded)
    with pytest.raises(BadInputError, match="deletes after the job"):
        sweep("results/mine")


def test_submit_says_how_to_send_a_missing_sweep_file(tmp_path):
    command = [sys.executable, CHECKOUT / "sweep" / "submit.py", "absent.yaml", "--out", "results"]
    environment = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "ray rsync-up" in done.stderr


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "node"))
    files = {
        "own/learner.py": "from pathlib import Path\nfrom parcel_kit.toy import Toy\n"
        "TABLE = (Path(__file__).parent / 'data/table.txt').read_text()\n"
        f"OTHER_TEXT = '../outside.txt', '', '\\0', '{'x' * 300}'\n",
        "own/parcel_kit/__init__.py": "",
        "own/parcel_kit/toy.py": Path(__file__).with_name("toy.py").read_text(),
        "own/data/table.txt": "1 2 3",
        "own/unnamed.txt": "",
        "outside.txt": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return make_plan("run", read([{"experiment": f"{tmp_path}/own/learner.py:Toy"}]))


def test_a_parcel_holds_what_the_file_imports_or_names_and_nothing_else(tmp_path, own_files):
    ((reference, parcel),) = shipment.pack(own_files).items()
    places = {"learner.py", "parcel_kit/__init__.py", "parcel_kit/toy.py", "data/table.txt"}
    assert set(map(str, parcel.contents)) == places
    parcel.unpack().write_text("cut sh")
    copy = parcel.unpack()
    assert user_files.digest(f"{copy}:Toy") == user_files.digest(reference)
    (tmp_path / "own").rename(tmp_path / "gone")
    assert user_files.load(f"{copy}:TABLE") == "1 2 3"


def test_too_much_to_ship_is_refused(tmp_path, own_files):
    os.truncate(tmp_path / "own/data/table.txt", shipment.MAX_BYTES)
    with pytest.raises(BadInputError, match="at most 200 MB are sent"):
        shipment.pack(own_files)


@pytest.mark.parametrize(("runs", "size", "interval"), [(4, 85e6, 30), (200, 85e6, 340), (1000, 37e6, 740)])
def test_checkpoints_keep_within_the_bandwidth_and_reach_every_run(runs, size, interval):
    budget, saved_at, granted = CheckpointBudget(30), [0.0] * runs, []
    round_seconds = max(1, runs / 25)
    for turn in range(int(4 * interval / round_seconds * runs)):
        now, run = turn * round_seconds / runs, turn % runs
        if budget.grant(now, now - saved_at[run], runs, most_bytes=size):
            saved_at[run] = now
            granted.append(now)
            budget.note(size)
    in_a_minute = max(sum(start <= at < start + 60 for at in granted) for start in granted[::5])
    assert in_a_minute * size <= 63 * checkpoint_budget.BYTES_PER_SECOND
    assert now - min(saved_at) < 2 * interval


@pytest.mark.parametrize(("workers", "told"), [(6, False), (7, True)])
def test_a_sweep_that_cannot_use_its_workers_says_what_to_change(tmp_path, capsys, workers, told):
    sweep(tmp_path, "sweep.trials=9", pool=ShuffledPool(workers))
    folder = Folder(tmp_path)
    folder.progress_file.write_text(folder.progress_file.read_text().replace("finished", "running"))
    with FileLock(folder.lock_file):
        print_status(tmp_path)
    status = capsys.readouterr().out
    assert ("at most 6 of 7 workers" in status and "sweep.parallel_trials=7" in status) == told
    assert bool(folder.progress().notices) == told
