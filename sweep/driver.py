"""One `train` or `run`, from a checked plan to its closing words."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..analysis.folder import Progress
from ..envs import user_files
from ..envs.errors import BadInputError, EveryRunFailedError
from . import memory
from .agenda import Agenda
from .display import closing_lines, live_progress
from .inheritance import find_inheritance
from .local_pool import InlinePool, LocalPool
from .opening import Resumption, open_store
from .plan import Plan
from .pool import Pool
from .scheduler import Scheduler, too_large

MAX_WORKERS = 100_000


def choose_pool(
    plan: Plan, workers: int | None = None, backend: str | None = None, address: str | None = None
) -> Callable[[], Pool]:
    """Check the choice now. The workers start when the result is called."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise BadInputError(f"--workers {workers}: should be from 1 to {MAX_WORKERS:,}.")
    if backend not in (None, "local", "ray"):
        raise BadInputError(f"--backend {backend}: should be local or ray.")
    if backend == "local" and address:
        raise BadInputError("--address names a Ray cluster, so it does not go with --backend local.")
    if backend == "ray" or address:
        from .ray_session import check_address, start_ray_pool

        check_address(address or "auto")
        return lambda: start_ray_pool(plan, workers, address)
    if plan.command == "run":
        modules = [] if "experiment" in plan.given else [plan.base.kind.__module__]
        return lambda: LocalPool(workers, plan.base_folder, modules)
    if plan.base.memory_bytes > (largest := memory.largest_run_bytes()):
        raise BadInputError(
            f"{too_large(plan.base.memory_bytes, largest)}. It has {plan.base.outline.units:,} units."
        )
    return InlinePool


def drive(
    plan: Plan, out: Path, start_pool: Callable[[], Pool], resumption: Resumption, quiet: bool
) -> Progress:
    out = out.expanduser()
    inheritance = find_inheritance(plan, out, resumption)
    with ExitStack() as stack:
        stack.enter_context(user_files.frozen({}))
        store = stack.enter_context(open_store(out, plan, resumption))
        pool = stack.enter_context(closing(start_pool()))
        if inheritance:
            inheritance.hand_over(store)
        agenda = Agenda(plan, store)
        show = (lambda _: None) if quiet else stack.enter_context(live_progress(plan.command))
        scheduler = Scheduler(agenda, pool, store, show)
        with _stopping_on_signals(scheduler.stop):
            progress = scheduler.run()
    if progress.state == "interrupted":
        raise KeyboardInterrupt
    if progress.runs_failed == progress.runs_done:
        errors = [run.row["error"] for run in agenda.runs.values() if run.row]
        raise EveryRunFailedError(f"Every run failed. {errors[0]}\nThe errors are in {out / 'runs'}.")
    if not quiet:
        print(*closing_lines(agenda), f"Results are in {out}", sep="\n")
    return progress


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """The first signal lets the runs save. A second one does not wait for that."""

    def on_signal(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, on_signal) for number in signals}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
