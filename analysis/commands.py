"""The commands that read results. Each imports its machinery when it runs, so that `--help` stays quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ResultsFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The results of `run` or `train`.")]


def status(folder: ResultsFolder) -> None:
    """Show the progress, the front so far, failures and the time left."""
    from .status import print_status

    print_status(folder)


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Results. Several are compared.")],
    share: Annotated[
        float | None,
        typer.Option(help="The share of the baseline's score to reach, or of the best.", show_default="0.95"),
    ] = None,
    score: Annotated[float | None, typer.Option(help="A score to reach, instead of a share.")] = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="The file to write.", show_default="DIR/report.html")
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(file_okay=False, help="Also save each figure as a file in this folder.")
    ] = None,
    file_format: Annotated[
        Literal["svg", "png", "pdf"], typer.Option("--format", help="Of those files.")
    ] = "svg",
) -> None:
    """Write one HTML file with the answer, the front and all figures."""
    from .report import write_report

    written = write_report(folders, out, score, share, figures, file_format)
    for name, statement in written.statements.items():
        typer.echo(f"{name}: {' '.join([statement.headline, *statement.cautions])}")
    typer.echo(f"Wrote {written.path}")


def replay(
    folder: ResultsFolder,
    run_id: Annotated[str | None, typer.Argument(show_default="the best run whose network was kept")] = None,
    out: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="The GIF to write.", show_default="DIR/replay-RUN_ID.gif"),
    ] = None,
) -> None:
    """Animate a trained policy, with its critical states marked."""
    from .replay import write_replay

    typer.echo(f"Wrote {write_replay(folder, run_id, out, typer.echo)}")


def condense(
    folder: ResultsFolder,
    out: Annotated[Path, typer.Option(help="A new folder.", show_default=False)],
    details: Annotated[bool, typer.Option(help="Keep rounds, states, boxes and trajectories.")] = True,
) -> None:
    """Copy what the report needs into a folder small enough to share or commit."""
    from .condense import write_condensed

    write_condensed(folder, out, details)
    size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    typer.echo(f"Wrote {out} ({size / 1e6:.1f} MB)")


def add_to(app: typer.Typer) -> None:
    for command in (status, report, replay, condense):
        app.command()(command)
