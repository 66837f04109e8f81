"""A copy of some results that is small enough to share, and that still gives a whole report."""

import shutil
import tempfile
from os import PathLike
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..envs.errors import BadInputError
from . import curves
from .critical import best_finder
from .folder import Folder
from .report.story import Story
from .results import Results, Source, load_all

_SMALL_TABLES = ("runs", "trials")


def _single_precision(schema: pa.Schema) -> pa.Schema:
    narrower = {pa.float64(): pa.float32(), pa.list_(pa.float64()): pa.list_(pa.float32())}
    return pa.schema([each.with_type(narrower.get(each.type, each.type)) for each in schema], schema.metadata)


def _copy(results: Results, copy: Folder, details: bool) -> None:
    story = Story([results])
    followed = story.with_baseline(filter(None, [*story.leaders, story.detecting])) if details else []
    in_detail = {run_id for group in followed for run_id in group.runs["run_id"]}
    reported = in_detail.union(*(group.runs["run_id"] for group in story.reported))
    drawn = {run_id for group in followed for run_id in (group.best_run, best_finder(group)) if run_id}
    kept = {"trajectories": drawn, **dict.fromkeys(_SMALL_TABLES)}
    tables = {"curves": pa.Table.from_pandas(results.curves(sorted(reported)), curves.SCHEMA, False)}
    for name in sorted(set(results.folder.tables()) - {"episodes", "curves"}):
        parts = results.scan(name, kept.get(name, in_detail))
        tables[name] = pa.concat_tables(parts, promote_options="permissive")
    for name, table in tables.items():
        copy.part_file(name, 0).parent.mkdir()
        stored = table if name in _SMALL_TABLES else table.cast(_single_precision(table.schema))
        texts = [each.name for each in stored.schema if each.type == pa.string()]
        pq.write_table(stored, copy.part_file(name, 0), compression="zstd", use_dictionary=texts)

    # The copy is for other people, who need neither the host's name nor where the sweep file lay.
    machine = {"cpu": results.manifest.machine["cpu"]}
    sweep = results.manifest.sweep | {"start_from": None}
    manifest = results.manifest.model_copy(update={"base_folder": ".", "machine": machine, "sweep": sweep})
    copy.manifest_file.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
    shutil.copyfile(results.folder.progress_file, copy.progress_file)


def write_condensed(source: Source, out: str | PathLike[str], details: bool = True) -> Path:
    """All of `runs` and `trials`, curves for episodes, and with `details` other rows that figures show."""
    (results,) = load_all(source)
    path, progress = Path(out), results.folder.progress()
    if path.exists():
        raise BadInputError(f"{path} exists already: name a new folder.")
    if not progress or progress.state != "finished":
        raise BadInputError(f"{results.folder.path} is unfinished, and a condensed copy cannot go on.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        copy = Folder(Path(scratch, "copy"))
        copy.path.mkdir()
        _copy(results, copy, details)
        copy.path.rename(path)
    return path
