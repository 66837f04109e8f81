import json
import re
import shlex
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import matplotlib as mpl
import pandas as pd
import pytest
from filelock import FileLock
from PIL import Image
from typer.testing import CliRunner

from critsweep import analysis
from critsweep.analysis import figures
from critsweep.analysis.folder import RunProgress
from critsweep.analysis.report.points import argument, page_data
from critsweep.analysis.report.sentences import statement
from critsweep.analysis.report.story import Story
from critsweep.envs.errors import BadInputError
from critsweep.sweep import train
from critsweep.sweep.cli import app


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def figures(self):
        return {attributes["id"] for tag, attributes in self.tags if tag == "figure"}


def said(*sweeps, **target):
    story = Story(list(sweeps), **target)
    headline, details, cautions = statement(story, story.answers[-1])
    return [" ".join(" ".join(texts).split()) for texts in ([headline], details, cautions)]


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture
def unfinished(ladder, tmp_path):
    """The ladder as it stood before any run had finished."""
    folder = analysis.load(shutil.copytree(ladder.folder.path, tmp_path / "unfinished")).folder
    ladder.runs[:0].to_parquet(folder.part_file("runs", 0))
    ladder.trials[:1].assign(status="running", on_front=False).to_parquet(folder.part_file("trials", 0))
    run_id = ladder.runs["run_id"].iloc[0]
    running = [
        RunProgress(run_id=run_id, trial=0, seed=0, episodes_done=1003, episodes=2000, recent_score=4.5)
    ]
    changes = {
        "state": "running",
        "phase": "search",
        "share_done": 0.25,
        "seconds_left": 600,
        "running": running,
    }
    folder.progress_file.write_text(folder.progress().model_copy(update=changes).model_dump_json())
    return folder


def test_the_answer_against_a_baseline(ladder):
    headline, details, cautions = said(ladder)
    assert headline == "1,000 units reach 95% of the baseline's score: 1% of its 100,000 units."
    assert "on 10 hold-out seeds" in details
    assert not cautions
    assert said(ladder, score=15)[0] == "100 units reach a score of 15 m."
    assert said(ladder, score=99)[0].startswith("No setting reaches a score of 99 m. The best scores 30 m")


def test_the_answer_without_a_baseline_or_holdout_seeds(troubled):
    headline, _, cautions = said(troubled)
    assert (
        headline == "The best score, 29 m, takes 1,000 units. Nothing smaller on the front reaches 95% of it."
    )
    assert "flatter" in cautions
    assert "2 runs of 40 failed" in cautions


def test_a_comparison_is_whole_and_users_text_stays_text(ladder, troubled, hostile, tmp_path):
    out = tmp_path / "deep" / "both.html"
    printed = command("report", ladder.folder.path, troubled.folder.path, "--out", out, "--figures", tmp_path)
    page = Page(out)
    assert "1% of its 100,000" in printed
    assert {"the-front", "by-episode", "by-step", "by-cpu-time", "score-by-setting-troubled"} <= page.figures
    assert {file.stem for file in tmp_path.glob("*.svg")} == page.figures
    assert "At equal budgets" in page.text
    assert hostile in page.text
    assert "ladder <b>$x$" in page.text
    assert [tag for tag, _ in page.tags if tag in ("script", "img", "b")] == ["script", "script"]
    addresses = [
        value for _, each in page.tags for name, value in each.items() if name.endswith(("href", "src"))
    ]
    assert all(address.startswith(("#", "data:")) for address in addresses)


def test_a_single_run_has_the_theses_figures_and_needs_no_numba(cartpole):
    script = (
        "import sys; from critsweep.analysis import write_report as w; w(sys.argv[1]); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, cartpole.folder.path], text=True).split()
    assert "numba" not in modules
    page = Page(cartpole.folder.path / "report.html")
    assert {
        "by-episode",
        "round-by-round",
        "where-they-lie",
        "best-episodes",
        "match-and-divergence",
    } <= page.figures
    assert "a-failure-parts-from-the-best-episode" in page.figures
    assert "1 seed is too few" in page.text
    assert "angle (rad)" in page.text


def test_a_sweep_where_everything_failed(hopeless, hostile):
    page = Page(analysis.write_report(hopeless).path)
    assert re.search(r"All \d runs failed\.", page.text)
    assert hostile in page.text
    assert hostile in command("status", hopeless.folder.path)


def test_an_unfinished_sweep(unfinished):
    page = Page(analysis.write_report(unfinished.path).path)
    assert "No run has finished yet." in page.text
    assert "Interrupted, 25% done" in page.text
    assert page.figures == {"runs-so-far"}
    with pytest.raises(BadInputError, match="unfinished"):
        analysis.write_condensed(unfinished.path, unfinished.path / "small")


def test_status_tells_a_live_driver_from_a_dead_one(unfinished):
    assert "Not running" in command("status", unfinished.path)
    with FileLock(unfinished.lock_file):
        live = command("status", unfinished.path)
    assert "25% done" in live
    assert "about 10 min left" in live
    assert re.search(r"1,003 of 2,000 +4\.5", live)


def test_status_shows_the_front(ladder):
    printed = command("status", ladder.folder.path)
    assert "on hold-out seeds" in printed
    rows = re.findall(r"^ *(?:\d+|baseline) +([\d,]+) +(\d+) ", printed, re.MULTILINE)
    assert rows == [("10", "10"), ("100", "20"), ("1,000", "30"), ("100,000", "30")]


def test_status_follows_the_sweeps_own_objectives(by_handicap):
    printed = command("status", by_handicap.folder.path)
    assert re.findall(r"^ *(\w+) +[\d,]+ .*too few seeds", printed, re.MULTILINE) == ["1", "baseline"]
    assert analysis.summary(by_handicap).columns.is_unique


def test_an_answer_larger_than_the_baseline_says_so(by_handicap):
    headline, *_ = said(by_handicap)
    assert headline == "It takes 1,000 units to reach 95% of the baseline's score: more than its own 100."


def test_a_dimension_may_be_named_like_a_column(tmp_path):
    task = tmp_path / "task.py"
    task.write_text(
        "from critsweep.envs.task import Dimension, Task\n"
        "def step(state, action):\n    return 0.0, 1.0, 0\n"
        "TASK = Task((Dimension('step', 0, 1, start=0.5),), ((-1, 1),), 0.1, 1, 0, step)"
    )
    results = train(env=f"{task}:TASK", episodes=3, out=tmp_path / "out", quiet=True)
    best = analysis.states_of(results, "trajectories", results.runs["run_id"].item())
    assert (list(best["step"]), set(best["step (state)"])) == (list(range(11)), {0.5})


def test_the_command_shown_repeats_the_run(cartpole, tmp_path):
    data = page_data([cartpole])
    (point,) = data["points"].values()
    command(
        "train", "--out", tmp_path / "again", *shlex.split(f"{point['own']} {data['sweeps'][0]['common']}")
    )
    columns = ["run_id", "score", "units", "steps"]
    pd.testing.assert_frame_equal(analysis.load(tmp_path / "again").runs[columns], cartpole.runs[columns])


def test_text_survives_the_shell_and_the_reader(ladder, hostile, tmp_path):
    from critsweep.sweep.reader import read

    values = {"a": hostile, "b": "1e3", "c": "null", "d": None, "e": 1e-7, "f": True, "g": "", "h": "x: y"}
    line = " ".join(argument(*each) for each in values.items())
    words = subprocess.check_output(f"printf '%s\\0' {line}", shell=True, cwd=tmp_path, text=True)
    assert read(words.split("\0")[:-1]).values == values


def test_a_condensed_copy_gives_the_same_answers(ladder, tmp_path):
    command("condense", ladder.folder.path, "--out", tmp_path / "small")
    small = analysis.load(tmp_path / "small", ladder.name)
    pd.testing.assert_frame_equal(analysis.summary(small), analysis.summary(ladder))
    curves = [analysis.mean_curve(each.baseline()) for each in (small, ladder)]
    pd.testing.assert_frame_equal(*curves, rtol=1e-6)
    assert "host" not in json.loads(small.folder.manifest_file.read_text())["machine"]
    with pytest.raises(BadInputError, match="exists already"):
        analysis.write_condensed(ladder, tmp_path / "small")
    with pytest.raises(BadInputError, match="condensed"):
        small.episodes  # noqa: B018


def test_a_copy_without_details_keeps_its_curves_and_gets_a_report(cartpole, tmp_path):
    command("condense", cartpole.folder.path, "--out", tmp_path / "small", "--no-details")
    small = analysis.load(tmp_path / "small")
    assert small.table("critical_states").empty
    assert not cartpole.table("critical_states").empty
    pd.testing.assert_frame_equal(small.curves(), cartpole.curves(), check_dtype=False, rtol=1e-6)
    command("report", tmp_path / "small")
    assert "<svg" in (tmp_path / "small" / "report.html").read_text(encoding="utf-8")


def test_figures_export_and_leave_matplotlib_as_it_was(ladder, tmp_path):
    before = dict(mpl.rcParams)
    figure = figures.front(ladder)
    figure.savefig(tmp_path / "front.png")
    figure.savefig(tmp_path / "front.svg")
    assert Image.open(tmp_path / "front.png").width == 960
    assert ">height (m)<" in (tmp_path / "front.svg").read_text(encoding="utf-8")
    assert dict(mpl.rcParams) == before
