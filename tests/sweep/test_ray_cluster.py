"""One Ray cluster on loopback, whose head has no CPU and whose workers come and go."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from unittest.mock import patch

import pytest
from sweep_support import SWEEP, assert_same_tables, sweep, tables, wait_until

import critsweep.sweep
from critsweep.analysis.folder import Folder
from critsweep.envs.errors import BadInputError
from critsweep.sweep import run
from critsweep.sweep.ray_session import home_without_metadata_look_up, private_switches

CHECKOUT = Path(critsweep.sweep.__file__).parent.parent
SMALL = "sweep.trials=2", "sweep.holdout_seeds=0"
GATED_TOY = f"{Path(__file__).with_name('gated_toy.py')}:GatedToy"
NODE_BYTES = 10**9


@pytest.fixture(scope="module")
def cluster():
    with private_switches(), patch.dict(os.environ, home_without_metadata_look_up()):
        import ray
        from ray.cluster_utils import Cluster

        quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
        head = {"num_cpus": 0, "include_dashboard": False, "_system_config": quick_to_notice}
        cluster = Cluster(initialize_head=True, connect=True, head_node_args=head)
        try:
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture
def add_node(cluster):
    import ray

    yield lambda: cluster.add_node(num_cpus=1, memory=NODE_BYTES)
    for node in list(cluster.worker_nodes):
        cluster.remove_node(node)
    wait_until(lambda: sum(node["Alive"] for node in ray.nodes()) == 1)


@pytest.fixture
def in_background(tmp_path):
    """On a thread that cannot keep a failed test from ending."""

    def start(*overrides):
        def work():
            try:
                outcome.set_result(run(SWEEP, *overrides, out=tmp_path / "ray", backend="ray"))
            except BaseException as error:
                outcome.set_exception(error)

        outcome = Future()
        Thread(target=work, daemon=True).start()
        return outcome

    return start


def progress(tmp_path):
    return wait_until(Folder(tmp_path / "ray").progress)


def notices(tmp_path):
    return " ".join(progress(tmp_path).notices)


def demand(cluster):
    """The memory of each worker that the autoscaler is asked for."""
    from ray.autoscaler.v2.sdk import get_cluster_status

    demands = get_cluster_status(cluster.address).resource_demands.ray_task_actor_demand
    shapes = [shape for each in demands for shape in each.bundles_by_count]
    return [shape.bundle["memory"] for shape in shapes for _ in range(shape.count)]


def test_a_sweep_asks_for_nodes_takes_those_that_come_and_outlives_them(
    tmp_path, cluster, add_node, in_background, monkeypatch
):
    import ray

    monkeypatch.setattr("critsweep.sweep.ray_pool.QUIET_SECONDS", 0)
    monkeypatch.setattr("critsweep.sweep.scheduler.MOST_KILLS", 0)  # A lost node is not held against a run.
    gate, log = tmp_path / "gate", tmp_path / "episodes"
    held = f"experiment={GATED_TOY}", f"folder={tmp_path}", "sweep.checkpoint_seconds=1e-6", *SMALL
    finished = in_background(*held)
    wait_until(lambda: "No node offers a CPU" in notices(tmp_path))
    wait_until(lambda: len(demand(cluster)) == 4)
    assert all(300e6 < memory < 360e6 for memory in demand(cluster))

    log.write_text("")
    first, _ = add_node(), add_node()
    wait_until(lambda: log.read_text().split().count("10") == 2)
    wait_until(lambda: ray.available_resources()["memory"] <= ray.cluster_resources()["memory"] - 600e6)
    cluster.remove_node(first, allow_graceful=False)
    wait_until(lambda: progress(tmp_path).workers == 1)
    gate.touch()
    finished.result(120)

    assert log.read_text().split().count("10") == 5
    assert log.read_text().split().count("1") == 4  # The lost run went on from its checkpoint.
    assert_same_tables(tables(tmp_path / "ray"), sweep(tmp_path / "local", *held))
    wait_until(lambda: not demand(cluster) and ray.available_resources().get("CPU") == 1)


def test_a_node_with_other_code_is_refused(tmp_path, add_node, in_background):
    other = tmp_path / "other" / "critsweep"
    for folder in ("analysis", "core", "envs", "sweep"):
        shutil.copytree(CHECKOUT / folder, other / folder)
    with (other / "sweep" / "contract.py").open("a") as file:
        file.write("\nadvance = None\n")
    with patch.dict(os.environ, PYTHONPATH=str(other.parent)):
        add_node()
    with pytest.raises(
        BadInputError, match=r"No node .*\nNode 127.0.0.1 is refused: it has critsweep \w+ where"
    ):
        in_background(*SMALL).result(120)
    assert tables(tmp_path / "ray")["runs"].empty

    add_node()
    in_background(*SMALL, "sweep.retries=0").result(120)
    assert "is refused" in notices(tmp_path)
    assert_same_tables(tables(tmp_path / "ray"), sweep(tmp_path / "local", *SMALL))


def test_a_run_that_no_node_can_hold_is_explained_and_given_up_and_idle_workers_end(
    tmp_path, add_node, in_background, monkeypatch
):
    import ray

    monkeypatch.setattr("critsweep.sweep.ray_pool.QUIET_SECONDS", 0)
    add_node()
    sizes = "sweep.space.size=[2, 2000, 200]", "bytes_per_unit=1000000", "x=0.3"
    finished = in_background(*sizes, "sweep.sampler=grid", "sweep.holdout_seeds=0")
    wait_until(lambda: "needs 2.3 GB of memory, and the largest node has 1.0 GB" in notices(tmp_path))
    monkeypatch.setattr("critsweep.sweep.ray_pool.IDLE_SECONDS", 0)
    wait_until(lambda: progress(tmp_path).runs_done == 2 and ray.available_resources().get("CPU") == 1)
    monkeypatch.setattr("critsweep.sweep.ray_pool.GROWTH_SECONDS", 0)
    finished.result(120)
    trials = tables(tmp_path / "ray")["trials"]
    assert dict(zip(trials["size"], trials["status"], strict=True)) == {
        2000: "too_large",
        200: "complete",
        2: "complete",
    }


def test_submit_finds_the_uploaded_sweep_and_puts_its_results_in_the_home_folder(tmp_path, cluster, add_node):
    add_node()
    home, uploaded = tmp_path / "home", tmp_path / "runtime_resources" / "working_dir_files" / "job"
    home.mkdir()
    shutil.copytree(CHECKOUT / "examples", uploaded)
    script = shutil.copy(CHECKOUT / "sweep" / "submit.py", home)
    command = [sys.executable, script, "own-learner.yaml", *SMALL, "--out", "results/own"]
    environment = os.environ | {"HOME": str(home), "RAY_ADDRESS": cluster.address}
    done = subprocess.run(command, cwd=uploaded, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert list(tables(home / "results" / "own")["runs"]["status"]) == ["complete"] * 4
    written = b"".join(file.read_bytes() for file in (home / "results").rglob("*") if file.is_file())
    assert os.environ["RAY_AUTH_TOKEN"].encode() not in written + (done.stdout + done.stderr).encode()
