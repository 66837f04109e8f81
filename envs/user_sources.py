"""The modules beside a user's file that it imports, and running them as they now stand on disk."""

import ast
import functools
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from itertools import accumulate
from pathlib import Path
from types import CodeType
from typing import Any


def helpers(path: Path) -> dict[str, Path]:
    """By name, the modules in the file's folder that it imports, directly or through each other."""
    found: dict[str, Path] = {}
    unread = [path]
    while unread:
        file = unread.pop()
        for name in _imported_names(file.read_bytes(), file.parent.relative_to(path.parent).parts):
            if name.partition(".")[0] == "critsweep":  # A checkout may lie there, and must not load twice.
                continue
            stem = path.parent.joinpath(*name.split("."))
            for candidate in (stem / "__init__.py", stem.with_suffix(".py")):
                if name not in found and candidate != path and candidate.is_file():
                    found[name] = candidate
                    unread.append(candidate)
    return found


@functools.cache
def _imported_names(source: bytes, package: tuple[str, ...]) -> list[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # Running the file will report it.
        return []
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            names += [".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names]
    return sorted({parent for name in names for parent in _with_parents(name)})


def _with_parents(name: str) -> Iterator[str]:
    return accumulate(name.split("."), "{}.{}".format)


class _SourceLoader(SourceFileLoader):
    def get_code(self, name: str) -> CodeType:
        # Python's bytecode cache misses an edit within the same second.
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder(dict[str, Path]):
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name not in self:
            return None
        return spec_from_file_location(name, self[name], loader=_SourceLoader(name, str(self[name])))


@contextmanager
def afresh(path: Path) -> Iterator[None]:
    """While the file runs, its helpers run again too, and `cache=True` finds no earlier machine code."""
    finder = _Finder(helpers(path))
    for name, file in finder.items():
        module = sys.modules.get(name)
        from_another_folder = isinstance(getattr(module, "__loader__", None), _SourceLoader)
        if from_another_folder or getattr(module, "__file__", None) == str(file):
            for stale in _with_parents(name):
                sys.modules.pop(stale, None)

    sys.meta_path.insert(0, finder)
    try:
        with _caching_only_ours() if _may_compile([path, *finder.values()]) else nullcontext():
            yield
    finally:
        sys.meta_path.remove(finder)


def _may_compile(files: list[Path]) -> bool:
    """A learner in plain Python should not wait for numba to load."""
    names = {name for file in files for name in _imported_names(file.read_bytes(), ())}
    return "numba" in sys.modules or not names.isdisjoint({"numba", f"{__package__}.compiled"})


def _caching_only_ours() -> AbstractContextManager[Any]:
    """numba's cache misses an edit to a function or a constant in another file."""
    from unittest.mock import patch

    from numba.core.caching import FunctionCache

    def enable(cache: Any) -> None:
        cache._enabled = str(cache._py_func.__module__).startswith("critsweep.")

    return patch.object(FunctionCache, "enable", enable)
