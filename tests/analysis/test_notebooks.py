from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

NOTEBOOKS = Path(__file__).parents[2] / "analysis" / "notebooks"


def execute(name, results=None):
    """The pictures that the notebook shows."""
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    (variable,) = (cell for cell in notebook.cells if cell.source.startswith("RESULTS = "))
    if results:
        variable.source = f"RESULTS = {results!r}"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(NOTEBOOKS)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    return [output.data["image/png"] for output in outputs if "image/png" in output.get("data", {})]


@pytest.mark.parametrize(("name", "pictures"), [("tour", 5), ("unit-efficiency", 5), ("critical-states", 8)])
def test_a_notebook_runs_on_the_sample(name, pictures):
    assert len(execute(name)) == pictures


def test_the_findings_are_redrawn_from_the_stored_results():
    assert len(execute("findings")) == 8


@pytest.mark.parametrize("name", ["tour", "unit-efficiency", "critical-states"])
def test_a_notebook_takes_a_single_run_of_another_task(name, cartpole):
    assert len(execute(name, str(cartpole.folder.path))) >= 3


def test_unit_efficiency_compares_sweeps(ladder, troubled):
    assert (
        len(execute("unit-efficiency", {"a": str(ladder.folder.path), "b": str(troubled.folder.path)})) == 5
    )
