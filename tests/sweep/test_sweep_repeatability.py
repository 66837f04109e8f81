import json

import pandas as pd
import pytest
from sweep_support import SWEEP, TOY, ShuffledPool, assert_same_tables, sweep, tables

from critsweep.analysis.trained import trained_experiment
from critsweep.envs.errors import BadInputError
from critsweep.sweep import run, train

EVENTFUL = ("sweep.early_stopping=true", "fault.kind=diverge", "fault.above=0.8", "sweep.baseline.size=30")
SHORT_ORDERS = "sweep.checkpoint_seconds=1e-9"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("undisturbed")


@pytest.fixture(scope="module")
def undisturbed(folder):
    found = sweep(folder, *EVENTFUL)
    assert set(found["runs"].status) == {"complete", "stopped", "diverged"}
    return found


@pytest.mark.parametrize("seed", range(3))
def test_workers_finishing_order_and_lost_machines_change_nothing(tmp_path, undisturbed, seed):
    pool = ShuffledPool(workers=2 + 3 * seed, seed=seed, loss_rate=0.2)
    assert_same_tables(sweep(tmp_path, *EVENTFUL, SHORT_ORDERS, "sweep.retries=0", pool=pool), undisturbed)


@pytest.mark.parametrize("backend", ["local", "ray"])
def test_each_back_end_gives_the_same_tables(tmp_path, undisturbed, backend):
    out = tmp_path / "résultats du jour"
    results = run(SWEEP, *EVENTFUL, out=out, workers=2, backend=backend, quiet=True)
    assert_same_tables(tables(out), undisturbed)
    assert results.runs.cpu_seconds.gt(0).all()


def test_more_trials_extend_to_the_longer_sweep(tmp_path, undisturbed):
    sweep(tmp_path, *EVENTFUL, "sweep.trials=12", "sweep.holdout_seeds=1")
    extended = sweep(tmp_path, *EVENTFUL)
    pd.testing.assert_frame_equal(extended["trials"], undisturbed["trials"])
    assert set(undisturbed["runs"].run_id) <= set(extended["runs"].run_id)


def test_more_seeds_are_added_to_the_same_trials(tmp_path):
    before = sweep(tmp_path, "sweep.seeds=1", "sweep.holdout_seeds=0")
    after = sweep(tmp_path, "sweep.holdout_seeds=0", pool=(pool := ShuffledPool()))
    assert after["trials"].x.equals(before["trials"].x)
    assert [each.settings["seed"] for each in pool.assignments] == [1] * 16
    assert after["trials"].score.tolist() == pytest.approx(
        after["runs"].groupby("trial").score.mean().tolist()
    )


def test_a_finished_sweep_trains_nothing_and_keeps_its_networks(folder, undisturbed):
    networks = sorted((folder / "networks").iterdir())
    assert_same_tables(sweep(folder, *EVENTFUL, pool=(pool := ShuffledPool())), undisturbed)
    assert not pool.assignments
    assert sorted((folder / "networks").iterdir()) == networks


def test_train_gives_a_row_again(tmp_path, undisturbed):
    row = undisturbed["runs"].query("status == 'complete'").iloc[5]
    again = train(json.loads(row.settings_json), out=tmp_path, quiet=True).runs.iloc[0]
    same = ["run_id", "seed", "score", "units", "steps", "x", "settings_json"]
    assert again[same].tolist() == row[same].tolist()


def test_an_extended_run_equals_a_longer_one(tmp_path):
    one = {"command": "train", "base": {"experiment": TOY}}
    sweep(tmp_path / "extended", "episodes=8", **one)
    extended = sweep(tmp_path / "extended", "episodes=21", **one, pool=(pool := ShuffledPool()))
    assert pool.assignments[0].checkpoint
    assert_same_tables(extended, sweep(tmp_path / "longer", "episodes=21", **one))
    assert extended["episodes"].episode.tolist() == list(range(1, 22))


def test_only_the_fronts_networks_are_kept_and_others_are_rebuilt(folder, undisturbed):
    runs, front = undisturbed["runs"], undisturbed["trials"].query("on_front").trial
    kept = (runs.trial.isin(front) & (runs.role == "search")) | (runs.baseline & (runs.seed == 1_000_000))
    assert {file.stem for file in (folder / "networks").iterdir()} == set(runs.run_id[kept])
    for row in runs.query("status != 'diverged'").groupby([kept, "status"]).head(1).itertuples():
        assert trained_experiment(folder, row.run_id).summary()["score"] == row.score


def test_a_rebuilt_network_must_give_its_stored_score(tmp_path):
    runs = sweep(tmp_path, "sweep.trials=1")["runs"]
    runs.assign(score=runs.score + 1e-6).to_parquet(next((tmp_path / "runs").iterdir()))
    with pytest.raises(BadInputError, match="not the stored"):
        trained_experiment(tmp_path, runs.run_id.iloc[-1])


def test_a_wider_sweep_takes_over_earlier_runs(tmp_path):
    earlier = sweep(tmp_path / "earlier")
    wider = ("sweep.space.size.high=50", "sweep.space.signal=[1, 2]", "sweep.trials=4")
    wider += ({"sweep.start_from": tmp_path / "earlier"},)
    later = sweep(tmp_path / "later", *wider, pool=(pool := ShuffledPool()))
    assert later["trials"].inherited.tolist() == [True] * 16 + [False] * 4
    assert later["trials"].score[:16].equals(earlier["trials"].score)
    assert len(pool.assignments) == len(later["runs"]) - len(earlier["runs"])
    assert len(later["episodes"]) == 16 * len(later["runs"])
    assert_same_tables(sweep(tmp_path / "later", *wider), later)
    with pytest.raises(BadInputError, match="none of its runs fits"):
        sweep(tmp_path / "other", *wider, "noise=0.5")


def test_a_searched_length_gives_runs_of_their_own(tmp_path):
    found = sweep(tmp_path, "x=0.3", "size=3", "sweep.space.episodes=[4, 8]", "sweep.holdout_seeds=0")
    assert sorted(found["episodes"].groupby("run_id").size()) == [4, 4, 8, 8]
