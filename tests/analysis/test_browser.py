"""The report in a real Chromium, which must be on PATH."""

import shutil
from xml.etree import ElementTree

import pytest
from PIL import Image

from critsweep import analysis

pytestmark = pytest.mark.slow

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Text boxes include room for accents and descenders, so neighbours may touch by a little.
TEXT_FAULTS = """() => [...document.querySelectorAll("figure > svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect(), slack = frame.width / 200, faults = [];
  const texts = [...svg.querySelectorAll("text")].map((each) =>
    [each.textContent, each.getBoundingClientRect()]);
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  texts.forEach(([words, box], index) => {
    if (shared(box, frame, "left", "right") < box.width - slack) faults.push(`${words} is cut off`);
    if (shared(box, frame, "top", "bottom") < box.height - slack) faults.push(`${words} is cut off`);
    if (Math.min(box.height, box.width * 2) < 7 && words.length > 1) faults.push(`${words} is tiny`);
    for (const [other, second] of texts.slice(index + 1)) {
      if (shared(box, second, "left", "right") > slack && shared(box, second, "top", "bottom") > slack)
        faults.push(`${words} overlaps ${other}`);
    }
  });
  return faults.map((fault) => `${svg.parentNode.id}: ${fault}`);
})"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "install Chromium, such as with `apt-get install chromium`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def reports(ladder, troubled, hopeless, cartpole, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    sweeps = {"compared": [ladder, troubled], "hopeless": hopeless, "single": cartpole}
    return {name: analysis.write_report(each, folder / f"{name}.html").path for name, each in sweeps.items()}


@pytest.fixture
def visit(browser, reports):
    """Opens a report. Any script error, dialog or request for anything else then fails the test."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    # What the page's own security policy blocks shows here.
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    own = ("data:", "blob:", *(path.as_uri() for path in reports.values()))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))

    def open_report(name, width=1200):
        page.set_viewport_size({"width": width, "height": 1000})
        page.goto(reports[name].as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


@pytest.mark.parametrize("width", [360, 1400])
@pytest.mark.parametrize("name", ["compared", "hopeless", "single"])
def test_nothing_overlaps_or_overflows(visit, name, width):
    page = visit(name, width)
    assert page.locator("h1").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(TEXT_FAULTS) == []


def test_the_check_sees_an_overlap(visit):
    page = visit("single")
    page.locator("svg text", has_text="episode").first.evaluate("(text) => text.after(text.cloneNode(true))")
    assert page.evaluate(TEXT_FAULTS) == ["by-episode: episode overlaps episode"]


def test_pointing_at_a_trial_shows_its_settings_and_command(visit, ladder, hostile):
    page = visit("compared")
    trial = analysis.front_groups(ladder)[0].trial
    box = page.locator(f'#the-front a[*|href="#point-0-holdout-{trial}"]').bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert page.inner_text("#card-title") == f"Trial {trial} of {ladder.name}"
    assert hostile in page.text_content("#card-settings")
    assert {"critsweep", "train", "size=10", "seed=1000000"} <= set(page.inner_text("#card-command").split())
    page.get_by_role("link", name="baseline").click()
    assert "size=100000" in page.inner_text("#card-command").split()


def test_a_figure_saves_as_svg_and_png(visit):
    page, saved = visit("single"), {}
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            page.click(f"#where-they-lie [data-save={kind}]")
        assert download.value.suggested_filename == f"where-they-lie.{kind}"
        saved[kind] = download.value.path()
    assert "angle (rad)" in ElementTree.parse(saved["svg"]).getroot().itertext()
    with Image.open(saved["png"]) as picture:
        assert picture.width == 1440
        assert picture.convert("L").getextrema()[0] < 100
