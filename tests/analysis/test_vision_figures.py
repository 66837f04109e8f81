import numpy as np
import pytest
from PIL import Image

from critsweep.analysis import figures, load
from critsweep.analysis.replay import write_replay
from critsweep.analysis.report import vision
from critsweep.analysis.report.story import Story
from critsweep.sweep import train

CASES = {
    "vision-search-reach": {"network.recurrent": True, "episodes": 300},
    "vision-line": {"network.recurrent": False, "episodes": 40},
}


@pytest.fixture(scope="module", params=CASES)
def results(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("robot") / "out"
    train({"env": request.param, **CASES[request.param]}, out=out)
    return load(out)


def test_the_skeleton_has_a_line_for_each_surviving_weight(results):
    (run,) = results.runs.itertuples()
    lines = figures.skeleton(results, run.run_id).axes[0].collections[-1]
    assert len(lines.get_segments()) == run.units


def test_every_stored_path_is_drawn(results):
    paths = results.table("paths")
    panels = figures.robot_paths(results, paths["run_id"][0]).axes
    drawn = np.concatenate(
        [line.get_xdata() for panel in panels for line in panel.lines if line.get_markevery()]
    )
    assert len(panels) == 2
    np.testing.assert_array_equal(np.sort(drawn), np.sort(paths["x"]))


def test_the_report_shows_both(results):
    titles = [panel.title.partition(":")[0] for panel in vision.panels(Story([results]))]
    assert titles == ["The surviving skeleton", "The robot's paths"]


@pytest.mark.slow
def test_the_replay_moves(results):
    with Image.open(write_replay(results)) as film:
        assert film.n_frames > 20
