"""The values that a search may give each setting."""

import math
from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ..core.experiment import Section
from ..envs.errors import BadInputError
from .validation import unknown_key, validate

_FORMS = "a list of choices, or a range such as {low: 0.1, high: 10, log: true}"


class Range(Section):
    """Both ends are included."""

    low: float
    high: float
    log: bool = False
    step: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"low ({self.low:g}) should be below high ({self.high:g})")
        if not math.isfinite(self.high - self.low):
            raise ValueError("the range is too wide to draw from")
        if self.log and self.low <= 0:
            raise ValueError(f"a log range should begin above 0, not at {self.low:g}")
        if self.log and self.step:
            raise ValueError("a range takes log or step, not both")
        if self.step and not 1 - 1e-9 <= (self.high - self.low) / self.step <= 1e12:
            raise ValueError(f"step ({self.step:g}) should fit into the range 1 to 1e12 times")
        return self


class Axis:
    """A searched setting. Samplers see numbers: a value of a range, or the index of a choice."""

    def __init__(self, path: str, written: Range | Sequence[Any], types: frozenset[Any]) -> None:
        self.choices = None if isinstance(written, Range) else list(written)
        self.whole = self.choices is not None or float not in types
        if not isinstance(written, Range):
            self.low, self.high, self.log, self.step = 0.0, len(written) - 1.0, False, 1.0
            return
        if not types & {int, float}:
            raise BadInputError(f"sweep.space.{path}: it is no number, so give a list of choices.")
        self.low, self.high, self.log = written.low, written.high, written.log
        self.step = written.step or float(self.whole)
        """0 for a continuous range."""
        if self.whole and not all(number.is_integer() for number in (self.low, self.high, self.step)):
            raise BadInputError(f"sweep.space.{path}: it is a count, so low, high and step should be whole.")
        if self.step:
            self.high = self.point(self.size - 1)

    @property
    def size(self) -> int:
        """The number of values of an axis that has a step."""
        return math.floor((self.high - self.low) / self.step + 1e-9) + 1

    def point(self, index: int) -> float:
        return self._tidy(self.low + index * self.step)

    def value(self, number: float) -> Any:
        if self.choices is not None:
            return self.choices[round(number)]
        return round(number) if self.whole else self._tidy(number)

    def number(self, value: Any) -> float | None:
        """None for a value outside the axis."""
        if self.choices is not None:
            return self.choices.index(value) if value in self.choices else None
        return value if isinstance(value, int | float) and self.low <= value <= self.high else None

    def extremes(self) -> list[Any]:
        return self.choices or [self.value(self.low), self.value(self.high)]

    def _tidy(self, number: float) -> float:
        """0.1 + 2 × 0.1 is the user's 0.3."""
        return round(number, 9 - math.floor(math.log10(self.step))) if self.step else number


def read_space(values: Mapping[str, Any]) -> dict[str, Range | list[Any]]:
    """From the leaves under `sweep.space`. Sorted, because the order of a file's keys means nothing."""
    space: dict[str, Range | list[Any]] = {}
    ranges: dict[str, dict[str, Any]] = {}
    for path, value in values.items():
        setting, _, key = path.rpartition(".")
        if isinstance(value, list):
            space[path] = _read_choices(path, value)
        elif setting and key in Range.model_fields:
            ranges.setdefault(setting, {})[key] = value
        elif any(f"{setting}.{end}" in values for end in ("low", "high")):
            raise unknown_key(key, Range.model_fields, f"sweep.space.{setting}.")
        else:
            raise BadInputError(f"sweep.space.{path}={value!r}: should be {_FORMS}.")
    for setting, keys in ranges.items():
        if setting in space:
            raise BadInputError(f"sweep.space.{setting} is given twice, as a list and as a range.")
        space[setting] = validate(Range, keys, f"sweep.space.{setting}.")
    return dict(sorted(space.items()))


def _read_choices(path: str, choices: list[Any]) -> list[Any]:
    if not choices or not all(isinstance(choice, int | float | str | NoneType) for choice in choices):
        raise BadInputError(
            f"sweep.space.{path}={choices!r}: should list one or more numbers, flags or texts."
        )
    if len(set(choices)) < len(choices):
        raise BadInputError(f"sweep.space.{path}={choices!r}: a choice is listed twice.")
    return choices
