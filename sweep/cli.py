"""The command line. Each command imports what it needs, so that `--help` is quick."""

import errno
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..analysis import commands
from . import GC_THRESHOLD, ONE_THREAD

app = typer.Typer(
    help="Sweeps that find how few basis units a task needs, and where they should go.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_OUT_HELP = "The results folder. The same command again goes on from where it stopped."
AllowChangedCode = Annotated[
    bool,
    typer.Option("--allow-changed-code", help="Go on although the code that made the results has changed."),
]


@app.command()
def train(
    out: Annotated[Path, typer.Option(metavar="DIR", help=_OUT_HELP)],
    sources: Annotated[list[str] | None, typer.Argument(metavar="[FILE] [KEY=VALUE]...")] = None,
    allow_changed_code: AllowChangedCode = False,
) -> None:
    """Train one run. With more episodes, it is extended."""
    from .driver import choose_pool, drive
    from .opening import Resumption
    from .plan import make_plan
    from .reader import read

    plan = make_plan("train", read(sources or []))
    drive(plan, out, choose_pool(plan), Resumption(allow_changed_code=allow_changed_code), quiet=False)


@app.command()
def run(
    sources: Annotated[list[str], typer.Argument(metavar="FILE [KEY=VALUE]...")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=_OUT_HELP)] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Runs at once. Default: every core.")
    ] = None,
    backend: Annotated[
        str | None, typer.Option(metavar="local|ray", help="Default: local processes.")
    ] = None,
    address: Annotated[str | None, typer.Option(help="The Ray cluster to join, or `auto`.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print units, memory and CPU hours only.")
    ] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Train the failed runs again.")
    ] = False,
    allow_changed_code: AllowChangedCode = False,
) -> None:
    """Run a sweep. With more trials or seeds, it is extended."""
    from .driver import choose_pool, drive
    from .opening import Resumption
    from .plan import make_plan
    from .reader import read

    if out is None and not dry_run:
        raise typer.BadParameter("name a folder for the results.", param_hint="--out")
    plan = make_plan("run", read(sources))
    start_pool = choose_pool(plan, workers, backend, address)
    if out and not dry_run:
        drive(plan, out, start_pool, Resumption(retry_failed, allow_changed_code), quiet=False)
    else:
        from .dry_run import estimate

        print(*estimate(plan, workers), sep="\n")


@app.command()
def init(example: Annotated[str, typer.Argument(help="A wrong name lists them all.")] = "sweep") -> None:
    """Write a commented sweep file to start from."""
    from .starters import write_example

    files = write_example(example, Path())
    print(
        f"Wrote {' and '.join(map(str, files))}. Next: critsweep run {files[0]} --out results/{files[0].stem}"
    )


commands.add_to(app)


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    os.environ.update(ONE_THREAD | dict(os.environ))
    try:
        app(prog_name="critsweep")
    except SystemExit as ending:
        if ending.code == 130:
            print("Interrupted. The same command goes on from here.", file=sys.stderr)
        raise
    except Exception as error:
        status, message = _explain(error)
        print(message, file=sys.stderr)
        sys.exit(status)


def _explain(error: Exception) -> tuple[int, str]:
    """An exit status and plain words for what a user can put right. Anything else keeps its traceback."""
    from ..envs.errors import BadInputError, EveryRunFailedError

    if isinstance(error, BadInputError | EveryRunFailedError):
        return 2 if isinstance(error, BadInputError) else 1, str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return 1, f"Cannot write: {error.strerror}. Make room, and the same command goes on from here."
    if isinstance(error, OSError) and error.filename:
        return 1, f"{error.filename}: {error.strerror}."
    raise error
