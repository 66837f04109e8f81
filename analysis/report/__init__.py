"""One HTML file that answers "how few units do I need?", and needs nothing else to open."""

import io
import re
from collections import defaultdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup
from matplotlib.collections import PathCollection

from .. import figures
from ..results import Results, Role, Sweeps, load_all
from . import listings
from .points import page_data, point_name, point_of
from .sections import SECTIONS
from .sentences import Statement, statement
from .story import Panel, Story


class Report(NamedTuple):
    path: Path
    statements: dict[str, Statement]
    """What it opens with, by sweep."""


class _Drawn(NamedTuple):
    name: str
    title: str
    caption: str
    svg: Markup


def _draw(panel: Panel, folder: Path | None, file_format: str) -> _Drawn:
    figure, file = panel.draw(), io.StringIO()
    name = re.sub(r"\W+", "-", panel.title.lower().replace("'", "")).strip("-")
    figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    if folder:
        for points in figure.findobj(PathCollection):
            points.set(urls=[None])  # They lead nowhere outside the page.
        figure.savefig(folder / f"{name}.{file_format}", dpi=300)
    # matplotlib has escaped the text in it.
    return _Drawn(name, panel.title, panel.caption, Markup(file.getvalue()[file.getvalue().index("<svg") :]))


def _front(story: Story) -> Panel:
    def link(results: Results, role: Role, trial: Any) -> str:
        return point_name(story.sweeps.index(results), role, trial)

    target = next(each.fewest.target for each in story.answers if each.group)
    caption = "Point at a trial for its settings; click to hold it. Bars are 95% intervals, given five seeds."
    if any(each.role == "holdout" for each in story.sweeps):
        caption += " Pale points are search scores, some of them lucky, so the front was run again."
    return Panel("The front", caption, partial(figures.front, story.sweeps, target=target, link=link))


def write_report(
    sweeps: Sweeps,
    out: str | PathLike[str] | None = None,
    score: float | None = None,
    share: float | None = None,
    figures_folder: str | PathLike[str] | None = None,
    figures_format: str = "svg",
) -> Report:
    """Write report.html in the first sweep's folder, or `out`. `score` and `share` are `fewest_units`'s."""
    story = Story(load_all(sweeps), score, share)
    statements = {answer.results.name: statement(story, answer) for answer in story.answers}
    path = Path(out or story.sweeps[0].folder.path / "report.html")
    folder = None if figures_folder is None else Path(figures_folder)
    for each in filter(None, (path.parent, folder)):
        each.mkdir(parents=True, exist_ok=True)
    draw = partial(_draw, folder=folder, file_format=figures_format)

    lead = draw(_front(story)) if story.featured and not story.is_one_run else None
    sections = defaultdict(list)
    for title, panels in SECTIONS:
        for panel in panels(story):
            sections[title].append(draw(panel))
    if story.featured and story.is_one_run:  # A front of one point says less than its curve.
        lead = sections["Learning"].pop(0)
    first_point = story.featured and point_of(story.sweeps, story.featured)

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        statements=statements,
        lead=lead,
        sections=sections,
        comparisons=listings.comparisons(story),
        records=listings.records(story),
        data=page_data(story.sweeps) | {"first": first_point},
    )
    path.write_text(page, encoding="utf-8")
    return Report(path, statements)
