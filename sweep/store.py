"""Everything that the driver writes, in an order that survives a kill at any moment.

A commit writes rows, then checkpoints, then `trials`, then `runs`. A run with a row in `runs` is finished.
Any other goes on from its checkpoint, and loses the rows that were written after it.
"""

from collections.abc import Collection
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..analysis.checkpoint import Position, read_position
from ..analysis.folder import Folder, Progress
from ..analysis.tables import RUN_TABLES, RUNS, TRIALS
from .parts import TEMPORARY_SUFFIX, GrowingTable, KeyedTable, replacing, to_arrow
from .pool import Report

_MOST_PENDING_BYTES = 64 * 10**6


class Store:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        folder.networks.mkdir(exist_ok=True)
        for leftover in folder.path.glob(f"*/.*{TEMPORARY_SUFFIX}"):
            leftover.unlink()
        run_order = [("trial", "ascending"), ("role", "descending"), ("seed", "ascending")]
        self.runs = KeyedTable(folder, "runs", RUNS, run_order)
        self.trials = KeyedTable(folder, "trials", TRIALS, [("trial", "ascending")])
        names = {*RUN_TABLES, *folder.tables()} - {"runs", "trials"}
        self._tables = {name: GrowingTable(folder, name) for name in names}
        self.positions: dict[str, Position] = {}
        """The checkpoints of the runs that were unfinished at the start."""
        self._row_counts: dict[str, dict[str, int]] = {}
        self._new_networks: dict[str, bytes] = {}
        self._unwanted_networks: set[str] = set()
        self._pending_bytes = 0

    def recover(self, reopened: Collection[str]) -> None:
        """Take those runs for unfinished, and bring every unfinished run back to its checkpoint."""
        for run_id in reopened:
            self.runs.remove(run_id)
        self.runs.flush()
        files = [file for file in self.folder.networks.glob("*.npz") if file.stem not in self.runs.rows]
        self.positions = {file.stem: read_position(file) for file in files}
        self._row_counts = {run_id: dict(position.rows) for run_id, position in self.positions.items()}
        for name, table in self._tables.items():
            table.trim(
                self.runs.rows, {run_id: rows.get(name, 0) for run_id, rows in self._row_counts.items()}
            )

    def forget_unfinished(self, wanted: Collection[str]) -> None:
        """An extension can push a trial off the front in the middle of its hold-out runs."""
        if abandoned := [run_id for run_id in self.positions if run_id not in wanted]:
            for run_id in abandoned:
                self.folder.network_file(run_id).unlink()
            self.recover(reopened=())

    def rungs(self) -> list[dict[str, Any]]:
        return [row for part in self.folder.parts("rungs") for row in pq.ParquetFile(part).read().to_pylist()]

    def add_report(self, report: Report) -> None:
        tables = {name: to_arrow(name, report.run_id, rows) for name, rows in report.tables.items()}
        counts = self._row_counts.setdefault(report.run_id, {})
        for name, rows in tables.items():
            # After a lost worker, a run repeats the rows since its checkpoint.
            if (new := report.position.rows[name] - counts.get(name, 0)) > 0:
                self.add_rows(name, rows.slice(len(rows) - new))
                counts[name] = report.position.rows[name]
        if report.checkpoint:
            self.add_network(report.run_id, report.checkpoint)

    def add_rows(self, name: str, rows: pa.Table) -> None:
        if name not in self._tables:
            self._tables[name] = GrowingTable(self.folder, name)
        self._tables[name].append(rows)
        self._pending_bytes += rows.nbytes

    def add_network(self, run_id: str, packed: bytes) -> None:
        self._new_networks[run_id] = packed
        self._pending_bytes += len(packed)

    def network(self, run_id: str) -> bytes | None:
        file = self.folder.network_file(run_id)
        return self._new_networks.get(run_id) or (file.read_bytes() if file.exists() else None)

    def drop_network(self, run_id: str) -> None:
        self._new_networks.pop(run_id, None)
        self._unwanted_networks.add(run_id)

    @property
    def is_full(self) -> bool:
        return self._pending_bytes > _MOST_PENDING_BYTES

    def commit_if_full(self) -> None:
        if self.is_full:
            self.commit()

    def commit(self) -> None:
        for table in self._tables.values():
            table.flush()
        for run_id, packed in self._new_networks.items():
            with replacing(self.folder.network_file(run_id)) as file:
                file.write(packed)
        self.trials.flush()
        self.runs.flush()
        for run_id in self._unwanted_networks:
            self.folder.network_file(run_id).unlink(missing_ok=True)
        self._new_networks, self._unwanted_networks, self._pending_bytes = {}, set(), 0

    def write_progress(self, progress: Progress) -> None:
        with replacing(self.folder.progress_file) as file:
            file.write(progress.model_dump_json(indent=2).encode())
