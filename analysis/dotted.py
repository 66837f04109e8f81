"""Settings in their two forms: nested mappings, and dotted paths."""

from collections.abc import Iterator, Mapping
from typing import Any


def leaves(nested: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted path with its value. Lists and empty mappings are values."""
    for key, value in nested.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def flatten(nested: Mapping[str, Any]) -> dict[str, Any]:
    """Resolved settings by dotted path, without their empty groups."""
    return {path: value for path, value in leaves(nested) if value != {}}


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for path, value in flat.items():
        *groups, name = path.split(".")
        group = nested
        for key in groups:
            group = group.setdefault(key, {})
        group[name] = value
    return nested
