"""Parquet tables that a notebook can read while they grow.

A file only ever appears whole or replaces its namesake, so a reader sees neither gaps nor duplicates.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..analysis.folder import Folder
from ..analysis.tables import OWN_TABLE, RUN_TABLES
from ..core.experiment import Rows
from .contract import ContractError, row_count

PART_ROWS = 250_000
TEMPORARY_SUFFIX = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file appears when the block ends, and is on the disk before anything written after it."""
    temporary = path.with_name(f".{path.name}{TEMPORARY_SUFFIX}")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


def to_arrow(table: str, run_id: str, rows: Rows) -> pa.Table:
    """In the table's declared types. Declared columns that are missing become nulls when it is written."""
    declared = RUN_TABLES.get(table, OWN_TABLE)
    columns = {}
    for name, values in rows.items():
        try:
            column = pa.array(values.ravel(), from_pandas=True)  # NaN is stored as null.
            if values.ndim == 2:
                column = pa.ListArray.from_arrays(np.arange(len(values) + 1) * values.shape[1], column)
            columns[name] = column.cast(declared.field(name).type) if name in declared.names else column
        except pa.ArrowException as error:
            raise ContractError(
                "advance", f"returned a column {table}.{name} that does not fit: {error}"
            ) from None
    return pa.table(columns | {"run_id": pa.repeat(run_id, row_count(rows))})


class GrowingTable:
    """Rows are added to the last part until it is full, so files stay few and memory bounded."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._folder, self._name = folder, name
        self._pending: list[pa.Table] = []
        self._open: pa.Table | None = None
        self._number = max(len(folder.parts(name)) - 1, 0)
        if not folder.parts(name):
            _write(_empty(RUN_TABLES.get(name, OWN_TABLE)), folder.part_file(name, 0))

    def append(self, rows: pa.Table) -> None:
        self._pending.append(rows)

    def flush(self) -> None:
        if not self._pending:
            return
        if self._open is None:
            self._open = pq.ParquetFile(self._folder.part_file(self._name, self._number)).read()
        if len(self._open) >= PART_ROWS:
            self._number, self._open = self._number + 1, _empty(self._open.schema)
        self._open = _concatenated([self._open, *self._pending])
        self._pending = []
        _write(self._open, self._folder.part_file(self._name, self._number))

    def trim(self, finished: Collection[str], allowed: Mapping[str, int]) -> None:
        """Keep all rows of the finished runs, and of any other run only as many as it is allowed."""
        left = Counter(allowed)
        for part in self._folder.parts(self._name):
            owners = pq.ParquetFile(part, read_dictionary=["run_id"]).read(["run_id"])["run_id"]
            present = {run_id for chunk in owners.chunks for run_id in chunk.dictionary.to_pylist()}
            keep = np.ones(len(owners), dtype=bool)
            for run_id in (run_id for run_id in present if run_id not in finished):
                rows = np.flatnonzero(pc.equal(owners, run_id).to_numpy())
                keep[rows[left[run_id] :]] = False
                left[run_id] = max(0, left[run_id] - len(rows))
            if not keep.all():
                _write(pq.ParquetFile(part).read().filter(keep), part)


class KeyedTable:
    """One sorted file whose rows can be replaced."""

    def __init__(
        self, folder: Folder, name: str, schema: pa.Schema, order: Sequence[tuple[str, str]]
    ) -> None:
        self._file, self._declared, self._order = folder.part_file(name, 0), schema, order
        self._key = schema.field(0)
        if not self._file.exists():
            _write(_empty(schema), self._file)
        self._table = pq.ParquetFile(self._file).read()
        self._types = dict(zip(self._table.schema.names, self._table.schema.types, strict=True))
        self.rows: dict[Any, dict[str, Any]] = {row[self._key.name]: row for row in self._table.to_pylist()}
        self._changed: set[Any] = set()

    def put(self, row: dict[str, Any], types: Mapping[str, pa.DataType]) -> None:
        """`types` covers the columns that the table may not have yet."""
        self._types = {**types, **self._types}
        key = row[self._key.name]
        if self.rows.get(key) != row:
            self.rows[key] = row
            self._changed.add(key)

    def remove(self, key: Any) -> None:
        del self.rows[key]
        self._changed.add(key)

    def flush(self) -> None:
        if not self._changed:
            return
        added = sorted(self._types.keys() - self._declared.names)
        schema = pa.schema([*self._declared, *((name, self._types[name]) for name in added)])
        new = pa.Table.from_pylist([self.rows[key] for key in self._changed if key in self.rows], schema)
        replaced = pc.is_in(self._table[self._key.name], pa.array(self._changed, self._key.type))
        table = _concatenated([self._table.filter(pc.invert(replaced)), new])
        self._table, self._changed = table.select(schema.names).sort_by(self._order), set()
        _write(self._table, self._file)


def _empty(schema: pa.Schema) -> pa.Table:
    return pa.Table.from_batches([], schema)  # `empty_table` would import pandas before the workers start.


def _concatenated(tables: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive").combine_chunks()


def _write(table: pa.Table, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    texts = [field.name for field in table.schema if field.type == pa.string()]
    with replacing(path) as file:
        pq.write_table(table, file, compression="zstd", use_dictionary=texts)
