"""From a sweep file and KEY=VALUE arguments to values by dotted path."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent

from ..analysis.dotted import leaves
from ..envs.errors import BadInputError

MAX_FILE_BYTES = 128 * 1024
MAX_DEPTH = 16
MAX_VALUES = 50_000

Source = str | PathLike[str] | Mapping[str, Any]
"""A sweep file, a KEY=VALUE, or settings as a mapping."""


@dataclass(frozen=True)
class Request:
    """What the user wrote, not yet checked against any settings."""

    values: dict[str, Any]
    base_folder: Path


def read(sources: Sequence[Source]) -> Request:
    """The first source may be a file or a mapping, and the others override it."""
    values: dict[str, Any] = {}
    base_folder = Path.cwd()
    if sources and isinstance(sources[0], Mapping):
        values, sources = by_path(_plain(sources[0])), sources[1:]
    elif sources and (file := _as_file(sources[0])):
        values, base_folder, sources = _read_file(file), file.resolve().parent, sources[1:]
    overrides = _once_each(pair for source in sources for pair in leaves(_read_override(source)))
    # Whoever fixes a searched setting on the command line means it.
    unsearched = without(values, [f"sweep.space.{path}" for path in overrides])
    return Request(without(unsearched, overrides) | overrides, base_folder)


def without(values: Mapping[str, Any], paths: Collection[str]) -> dict[str, Any]:
    """The values that new ones at those paths leave in force."""
    return {
        old: value for old, value in values.items() if not any(_replaces(new, old, value) for new in paths)
    }


def by_path(nested: Mapping[Any, Any]) -> dict[str, Any]:
    return _once_each(leaves(nested))


def _replaces(new: str, old: str, value: Any) -> bool:
    # One end of a setting's `[low, high]` does not replace it, or the other end would be lost unseen.
    is_pair = isinstance(value, list) and not old.startswith("sweep.space.")
    return f"{old}.".startswith(f"{new}.") or (new.startswith(f"{old}.") and not is_pair)


def _once_each(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for path, value in pairs:
        if path in values:
            raise BadInputError(f"{path} is given twice, as {values[path]!r} and as {value!r}.")
        values[path] = value
    return values


def _as_file(source: Source) -> Path | None:
    if isinstance(source, str) and "=" in source and not source.endswith((".yaml", ".yml")):
        return None
    return None if isinstance(source, Mapping) else Path(source)


def _read_file(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            text = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInputError(f"Cannot read the sweep file {file}: {error.strerror}.") from None
    document = _parse(text, str(file))
    if not isinstance(document, Mapping):
        raise BadInputError(f"{file} should hold `key: value` lines. `critsweep init` writes an example.")
    return by_path(document)


def _read_override(source: Source) -> Mapping[str, Any]:
    if isinstance(source, Mapping):
        return _plain(source)
    path, _, text = str(source).partition("=")
    if not path.strip() or not text.strip():
        raise BadInputError(f"{str(source)!r} should have the form KEY=VALUE, as in grid.positions=5.")
    return {path.strip(): _parse(text, path)}


def _parse(text: bytes | str, name: str) -> Any:
    if len(text) > MAX_FILE_BYTES:
        raise BadInputError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 1024} KiB.")
    try:
        depth = 0
        for event in YAML(typ="safe", pure=True).parse(text):  # Before loading, which recurses.
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            _check_depth(depth, name)
        return _plain(YAML(typ="safe", pure=True).load(text), name)
    except BadInputError:
        raise
    except (YAMLError, ValueError, TypeError, KeyError) as error:  # The last three: from `!!int x` and such.
        raise BadInputError(_describe(error, text, name)) from None


def _describe(error: Exception, text: bytes | str, name: str) -> str:
    if mark := getattr(error, "problem_mark", None):
        problem = ", ".join(filter(None, (getattr(error, part) for part in ("context", "problem"))))
        line = mark.buffer.rstrip("\0").split("\n")[mark.line : mark.line + 1]  # Shown with its odd spaces.
        return f"{name}, line {mark.line + 1}, column {mark.column + 1}: {problem}.\n  {''.join(line)[:80]!r}"
    advice = " It should be YAML, saved as UTF-8." if isinstance(text, bytes) else ""
    return f"{name}: {str(error).splitlines()[0]}.{advice}"


def _check_depth(depth: int, name: str) -> None:
    if depth > MAX_DEPTH:
        raise BadInputError(f"{name} is nested deeper than the limit of {MAX_DEPTH} levels.")


def _plain(document: Any, name: str = "The mapping") -> Any:
    """A copy in Python's own types, within limits that YAML's aliases would otherwise get around."""
    count = 0

    def copy(value: Any, depth: int) -> Any:
        nonlocal count
        if (count := count + 1) > MAX_VALUES:
            raise BadInputError(f"{name} holds more than the limit of {MAX_VALUES:,} values.")
        _check_depth(depth, name)
        if isinstance(value, Mapping):
            return {key: copy(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple | range | np.ndarray):
            return [copy(item, depth + 1) for item in value]
        if isinstance(value, PathLike):
            return str(value)
        return value.item() if isinstance(value, np.generic) else value

    return copy(document, 0)
