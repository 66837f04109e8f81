"""Loading what a user names as FILE.py:NAME."""

import difflib
import functools
import hashlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import BadInputError
from .user_sources import afresh, helpers

_base_folder = Path()
_frozen: dict[str, tuple[Path, str]] | None = None


def look_first_in(folder: Path) -> None:
    """Resolve relative files against this folder, the sweep file's, before the working one."""
    global _base_folder
    _base_folder = folder


@contextmanager
def frozen(versions: dict[str, tuple[Path, str]]) -> Iterator[None]:
    """Keep to the version of each file that is noted there, or first seen, whatever is edited meanwhile."""
    global _frozen
    outer, _frozen = _frozen, versions
    try:
        yield
    finally:
        _frozen = outer


def is_reference(value: object) -> bool:
    return isinstance(value, str) and (".py:" in value or value.endswith(".py"))


def locate(reference: str) -> Path:
    if _frozen and reference in _frozen:
        return _frozen[reference][0]
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise BadInputError(f"{reference!r} should have the form FILE.py:NAME.")
    places = dict.fromkeys((folder / Path(file).expanduser()).resolve() for folder in (_base_folder, Path()))
    for place in places:
        if place.is_file():
            return place
    raise BadInputError(f"{reference}: there is no file {' or '.join(map(str, places))}.")


def digest(reference: str) -> str:
    """It changes with the text of the file, or of a module beside it that it imports."""
    return _version(reference)[1]


def _version(reference: str) -> tuple[Path, str]:
    versions = {} if _frozen is None else _frozen
    if reference not in versions:
        path = locate(reference)
        texts = (file.read_bytes() for file in (path, *helpers(path).values()))
        versions[reference] = path, hashlib.sha256(b"\0".join(texts)).hexdigest()[:16]
    return versions[reference]


def load(reference: str) -> Any:
    """The named object. The file runs once in a process, and again after an edit."""
    (path, text_digest), name = _version(reference), reference.rpartition(":")[2]
    names = vars(_run(path, text_digest))
    if name not in names:
        nearest = difflib.get_close_matches(name, names, n=1)
        raise BadInputError(
            f"{path} defines no {name}." + (f" Did you mean {nearest[0]}?" if nearest else "")
        )
    return names[name]


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Turn an exception into a message that names the last line that it met in that file or its helpers."""
    try:
        yield
    except BadInputError:
        raise
    except (Exception, SystemExit) as error:
        files = {str(file) for file in (path, *helpers(path).values())}
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename in files:
            places, message = [(error.filename, error.lineno)], error.msg
        where = [path, *(f"{file}, line {line}" for file, line in places if file in files)][-1]
        raise BadInputError(f"{where}: {type(error).__name__}: {message}") from error


@functools.cache
def _run(path: Path, text_digest: str) -> ModuleType:
    # A name of its own, because the file may well be called envs.py or random.py.
    module = ModuleType(f"critsweep_user_{text_digest}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    with blamed_on(path), afresh(path):
        # Not through the import system, whose bytecode cache misses an edit within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
