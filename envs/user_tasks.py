"""A task from a user's file: compiled, tried out, and refused with the line of its first mistake."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

from . import user_files
from .errors import BadInputError
from .gymnasium_tasks import task_from
from .task import FAILED, GOING, SETBACK, SUCCEEDED, Floats, Task
from .task_checks import mistakes
from .user_lines import compilation_blamed_on, line_of

_ARRAY = types.float64[::1]
_TRIED_STEPS = 1000
_STEP_RESULT = "(reward, score gained, event): two finite numbers, then GOING, FAILED, SUCCEEDED or SETBACK"


def user_task(reference: str) -> Task:
    return _checked(reference, user_files.locate(reference), user_files.digest(reference))


@functools.cache
def _checked(reference: str, path: Path, digest: str) -> Task:
    name = reference.rpartition(":")[2]
    with _bounds_checked():
        task = user_files.load(reference)
        if isinstance(task, gymnasium.Env):
            with user_files.blamed_on(path):
                return task_from(task)
        for field, expected in mistakes(task):
            raise BadInputError(f"{path}, line {line_of(path, name, field)}: {field or name} {expected}.")
        with user_files.blamed_on(path), compilation_blamed_on(path):
            reset = task.reset and _compiled_reset(task.reset)
            compiled = dataclasses.replace(task, step=_compiled_step(task.step), reset=reset)
    try:
        _try_out(compiled, task.step, task.reset)
    except BadInputError:
        raise
    except Exception:
        # Machine code leaves no traceback, so look for the line in Python, and only then settle for the file.
        with user_files.blamed_on(path), np.errstate(all="raise", under="ignore"):
            plain = dataclasses.replace(task, step=_python(task.step), reset=_python(task.reset))
            _try_out(plain, task.step, task.reset)
            raise
    return compiled


@contextmanager
def _bounds_checked() -> Iterator[None]:
    """Otherwise an index past the state's end would silently change other memory."""
    before, numba.config.BOUNDSCHECK = numba.config.BOUNDSCHECK, 1
    try:
        yield
    finally:
        numba.config.BOUNDSCHECK = before


def _python(function: Any) -> Any:
    return getattr(function, "py_func", function)


def _jitted(function: Callable[..., Any]) -> Any:
    return function if is_jitted(function) else numba.njit(function)


def _refusal(function: Callable[..., Any], problem: str) -> BadInputError:
    code = _python(function).__code__
    return BadInputError(f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name} {problem}.")


def _expect_arguments(function: Callable[..., Any], *names: str) -> None:
    try:
        inspect.signature(_python(function)).bind(*names)
    except TypeError:
        raise _refusal(function, f"should take ({', '.join(names)})") from None


def _result_type(jitted: Any, *arguments: Any) -> Any:
    context = jitted.typingctx
    context.refresh()
    return context.resolve_function_type(numba.typeof(jitted), arguments, {}).return_type


def _compiled_step(step: Callable[..., Any]) -> Any:
    _expect_arguments(step, "state", "action")
    jitted = _jitted(step)
    result = _result_type(jitted, _ARRAY, _ARRAY)
    number = types.Float | types.Integer | types.Boolean
    kinds = number, number, types.Integer
    if not (isinstance(result, types.BaseTuple) and len(result) == 3 and all(map(isinstance, result, kinds))):
        raise _refusal(step, f"returns {result}, but should return {_STEP_RESULT}")

    @numba.njit((_ARRAY, _ARRAY))
    def with_exact_types(state: Floats, action: Floats) -> tuple[float, float, int]:
        reward, gain, event = jitted(state, action)
        return np.float64(reward), np.float64(gain), np.int64(event)  # type: ignore[return-value]

    return with_exact_types


def _compiled_reset(reset: Callable[..., Any]) -> Any:
    _expect_arguments(reset, "state")
    jitted = _jitted(reset)
    if (result := _result_type(jitted, _ARRAY)) != types.none:
        raise _refusal(reset, f"returns {result}, but should change the state in place and return nothing")
    return numba.njit((_ARRAY,))(lambda state: jitted(state))


def _try_out(task: Task, step: Callable[..., Any], reset: Any) -> None:
    """Play an episode at each end of the action ranges, and one between. `step` and `reset` get the blame."""
    low, high = np.array(task.action_ranges, dtype=float).T
    for action in ((low + high) / 2, low, high):
        state = task.blank_state()
        if task.reset:
            task.reset(state)
            if not np.isfinite(state).all():
                raise _refusal(reset, f"gave the state {state}, which should be finite")
        for _ in range(min(task.max_steps, _TRIED_STEPS)):
            reward, gain, event = result = task.step(state, action.copy())
            if not math.isfinite(reward + gain) or event not in (GOING, FAILED, SUCCEEDED, SETBACK):
                raise _refusal(step, f"returned {result} for the action {action}. Expected {_STEP_RESULT}")
            if not np.isfinite(state).all():
                raise _refusal(step, f"gave the state {state} for the action {action}. It should stay finite")
            if event in (FAILED, SUCCEEDED):
                break
