"""Putting batches of rows end to end."""

from collections.abc import Iterable

import numpy as np

from .experiment import Arrays, Rows, Tables


def joined(parts: Iterable[Rows]) -> Arrays:
    parts = [part for part in parts if part]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts else {}


def joined_tables(batches: Iterable[Tables]) -> Tables:
    """Tables that have no row are left out."""
    pieces: dict[str, list[Rows]] = {}
    for tables in batches:
        for name, rows in tables.items():
            if any(map(len, rows.values())):
                pieces.setdefault(name, []).append(rows)
    return {name: joined(parts) for name, parts in pieces.items()}
