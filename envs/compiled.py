"""How functions become machine code, and where that code is kept between processes."""

import functools
import hashlib
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Full fastmath would also assume that NaN never occurs, and a diverged run would look like a perfect one.
_ARITHMETIC = {"fastmath": {"arcp", "contract", "nsz", "reassoc"}, "error_model": "numpy"}


@functools.cache
def source_hash() -> str:
    """A digest of every file that a kernel can call into or take a constant from."""
    package = Path(__file__).resolve().parent.parent
    sources = sorted(path for folder in ("core", "envs") for path in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def _cache_folder() -> Path:
    # numba only notices edits to a kernel's own file, so the folder's name covers the rest.
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("critsweep")) / source_hash()


@functools.cache
def _compile_lock() -> FileLock:
    return FileLock(_cache_folder() / "compile.lock")


class _SourceKeyedCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):  # Cut short by a crash: compile again.
            self.flush()
            return None


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once per machine. It may not allocate arrays.

    Reference counting is off, because it costs more than the arithmetic of a small function.
    """
    dispatcher = numba.njit(function, _nrt=False, **_ARITHMETIC)
    dispatcher._cache = _SourceKeyedCache(function)
    compile_or_load = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        # Processes that start cold wait for the first one's code, and never write the cache at once.
        with _compile_lock():
            return compile_or_load(signature)

    dispatcher.compile = compile_in_turn
    return cast(Function, dispatcher)


def typed_once(dispatcher: Function, *first_types: Any) -> Function:
    """A kernel whose arguments keep the types of its first call, but for the leading ones given here.

    For nested tuples, working the types out at each call takes numba ten times as long as the call.
    """
    compiled = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            others = map(numba.typeof, arguments[len(first_types) :])
            compiled = cast(Any, dispatcher).compile((*first_types, *others))
        return compiled(*arguments)

    return cast(Function, call)


def inlined(function: Function) -> Function:
    """Compile a function into the kernels that call it. Python cannot call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, _nrt=False, **options, **_ARITHMETIC))
