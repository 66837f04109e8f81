"""Taking a results folder: a new one, or one that this same request began."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..analysis.dotted import flatten
from ..analysis.folder import Folder, Manifest
from ..analysis.tables import state_column
from ..envs.errors import BadInputError
from . import provenance
from .parts import TEMPORARY_SUFFIX, replacing
from .plan import Plan
from .store import Store

_LOCK_SECONDS = 1.0  # `status` holds the lock for an instant, to see whether anybody else does.
_MAY_CHANGE = {"sweep.hours", "sweep.retries", "sweep.checkpoint_seconds"}
_MAY_GROW = {"run": {"sweep.trials", "sweep.seeds", "sweep.holdout_seeds"}, "train": {"episodes"}}


@dataclass(frozen=True)
class Resumption:
    retry_failed: bool = False
    allow_changed_code: bool = False


@contextmanager
def open_store(path: Path, plan: Plan, resumption: Resumption) -> Iterator[Store]:
    folder, manifest = Folder(path), manifest_of(plan)
    with _claim(folder):
        stored = folder.manifest() if folder.manifest_file.exists() else None
        if stored:
            if folder.is_condensed:
                raise BadInputError(f"{path} is a condensed copy, which cannot go on. Name the original.")
            _check_same_request(stored, manifest, path)
            if not resumption.allow_changed_code and _holds_results(folder):
                check_same_code(stored, manifest, path)
        with replacing(folder.manifest_file) as file:
            file.write(manifest.model_dump_json(indent=2).encode())
        store = Store(folder)
        store.recover(_runs_to_reopen(store, plan, resumption.retry_failed))
        yield store


def check_same_code(stored: Manifest, manifest: Manifest, path: Path) -> None:
    if changed := provenance.changed_code(stored.code, manifest.code):
        raise BadInputError(
            f"The code of {changed} has changed since the results in {path} were made. "
            "Use a new folder, or --allow-changed-code if the change leaves them valid."
        )


@contextmanager
def _claim(folder: Folder) -> Iterator[None]:
    if {"runtime_resources", "working_dir_files"} <= set(folder.path.resolve().parts):
        raise BadInputError(
            f"--out {folder.path} lies in the folder that Ray uploaded, which it deletes after the job. "
            "Name a lasting folder on the head, such as '~/results/sweep', in quotes."
        )
    lock = FileLock(folder.lock_file, timeout=_LOCK_SECONDS)
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in folder.path.iterdir()}
        ours = {folder.lock_file.name, f".{folder.manifest_file.name}{TEMPORARY_SUFFIX}"}
        if names - ours and folder.manifest_file.name not in names:
            raise BadInputError(
                f"--out {folder.path} holds other files, such as {min(names - ours)}. Name a new folder."
            )
        lock.acquire()
    except Timeout:
        raise BadInputError(
            f"Another critsweep is writing to {folder.path}. Watch it with `critsweep status`."
        ) from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise BadInputError(f"--out {folder.path} cannot be a results folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def manifest_of(plan: Plan) -> Manifest:
    return Manifest(
        command=plan.command,
        settings=plan.base.values,
        sweep=plan.sweep.model_dump(mode="json") | {"trials": plan.sweep.trial_limit},
        objectives=plan.sweep.objectives,
        score_label=plan.base.outline.score_label,
        worst_score=plan.base.outline.worst_score,
        state_labels=tuple(map(state_column, plan.base.outline.state_labels)),
        base_folder=str(plan.base_folder),
        code=provenance.code(plan.base.values),
        versions=provenance.versions(),
        machine=provenance.machine(),
    )


def _check_same_request(stored: Manifest, manifest: Manifest, path: Path) -> None:
    if stored.command != manifest.command:
        raise BadInputError(f"{path} holds the results of `critsweep {stored.command}`. Name a new folder.")
    before, now = (each.settings | flatten({"sweep": each.sweep}) for each in (stored, manifest))
    differences = [
        f"  {key} was {before.get(key, 'not set')}, and is now {now.get(key, 'not set')}"
        for key in sorted((before.keys() | now.keys()) - _MAY_CHANGE)
        if not _continues(key, before.get(key), now.get(key), manifest.command)
    ]
    if differences:
        advice = f"Only {', '.join(sorted(_MAY_GROW[manifest.command]))} may grow. Name a new folder"
        advice += "; with sweep.start_from it takes over these runs." if manifest.command == "run" else "."
        raise BadInputError("\n".join([f"{path} was begun with other settings:", *differences, advice]))


def _continues(key: str, before: Any, now: Any, command: str) -> bool:
    return before == now or (key in _MAY_GROW[command] and (before is None or now is None or now > before))


def _holds_results(folder: Folder) -> bool:
    progress = folder.progress()
    return bool(progress and progress.runs_done > progress.runs_failed) or any(folder.networks.glob("*.npz"))


def _runs_to_reopen(store: Store, plan: Plan, retry_failed: bool) -> list[str]:
    rows = store.runs.rows
    failed = [run_id for run_id, row in rows.items() if row["status"] == "failed"]
    if plan.command == "train" and any(row["episodes"] != plan.base.model.episodes for row in rows.values()):
        return list(rows)
    return failed if retry_failed or len(failed) == len(rows) else []
