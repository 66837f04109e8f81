"""A user's files, as the driver sends them to workers that do not share its disk."""

import ast
import hashlib
import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from platformdirs import user_cache_path

from ..envs import user_files
from ..envs.errors import BadInputError
from ..envs.user_sources import helpers
from .memory import size_text

if TYPE_CHECKING:
    from .plan import Plan

MAX_BYTES = 200 * 10**6


@dataclass(frozen=True)
class Parcel:
    """What one FILE.py:NAME needs."""

    file: str
    contents: dict[Path, bytes]
    """By place in that file's folder."""

    def unpack(self) -> Path:
        """Write it out once for the machine, and return where the named file is."""
        folder = (
            user_cache_path("critsweep") / "shipped" / hashlib.sha256(pickle.dumps(self)).hexdigest()[:16]
        )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            for place, content in self.contents.items():
                if not (copy := folder / place).exists() or copy.read_bytes() != content:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(content)
        return folder / self.file


def pack(plan: "Plan") -> dict[str, Parcel]:
    """A parcel for each reference that any trial may have."""
    values = [value for axis in plan.axes.values() for value in axis.choices or ()]
    for settings in (plan.base.values, plan.sweep.baseline, *plan.sweep.first):
        values += settings.values()
    return {reference: _parcel(reference) for reference in set(filter(user_files.is_reference, values))}


def _parcel(reference: str) -> Parcel:
    path = user_files.locate(reference)
    sources = [path, *helpers(path).values()]
    files = sorted({*sources, *(file for source in sources for file in _named_in(source, path.parent))})
    if (size := sum(file.stat().st_size for file in files)) > MAX_BYTES:
        raise BadInputError(
            f"{reference} and the files that it names come to {size_text(size)}, and at most "
            f"{size_text(MAX_BYTES)} are sent to workers. Put large files on each node, at an absolute path."
        )
    return Parcel(path.name, {file.relative_to(path.parent): file.read_bytes() for file in files})


def _named_in(source: Path, folder: Path) -> list[Path]:
    """The files in the folder whose paths from the source stand in it as text, as "table.npy" may."""
    constants = (
        node.value for node in ast.walk(ast.parse(source.read_bytes())) if isinstance(node, ast.Constant)
    )
    texts = (text for text in constants if isinstance(text, str) and not text.startswith("/"))
    places = (Path(os.path.normpath(source.parent / text)) for text in texts)
    # Unlike Path.is_file, this takes text that is too long to be a path.
    return [place for place in places if place.is_relative_to(folder) and os.path.isfile(place)]  # noqa: PTH113
