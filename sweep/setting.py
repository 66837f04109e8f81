"""One resolved setting of an experiment, and the identity of its runs."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import NoneType
from typing import Any

from ..analysis.dotted import flatten
from ..analysis.trained import experiment_class
from ..core.experiment import Experiment, Outline, RunSettings
from ..envs.errors import BadInputError
from . import contract
from .memory import PROCESS_BYTES
from .reader import without
from .sweep_settings import SweepSettings
from .validation import known_paths, types_at, unknown_key, validate


@dataclass(frozen=True)
class Setting:
    kind: type[Experiment]
    model: RunSettings
    outline: Outline
    values: dict[str, Any]
    """Every setting by dotted path, defaults included."""
    named_by_length: bool
    """Whether `episodes` is part of a run's identity. Usually not, so that an extended run keeps its id."""

    @property
    def memory_bytes(self) -> int:
        return self.outline.memory_bytes + PROCESS_BYTES

    @cached_property
    def identity(self) -> str:
        """Equal for two settings that differ only in their seed, or in what has no effect."""
        ignored = {"seed"} if self.named_by_length else {"seed", "episodes"}
        ignored |= self.model.unused().keys()
        effective = {path: value for path, value in self.values.items() if path not in ignored}
        return hashlib.sha256(json.dumps(effective, sort_keys=True).encode()).hexdigest()

    def run_id(self, seed: int) -> str:
        return hashlib.sha256(f"{self.identity} {seed}".encode()).hexdigest()[:12]

    def types(self, path: str) -> frozenset[Any]:
        return types_at(self.kind.Settings, path)


def resolve(given: Mapping[str, Any], changes: Mapping[str, Any], named_by_length: bool = False) -> Setting:
    """Apply the changes to what the user gave, then the defaults, which may depend on both."""
    merged = without(given, changes) | dict(changes)
    kind = experiment_class(merged)
    own = {path: value for path, value in merged.items() if path != "experiment"}
    with contract.explained(kind, merged):
        contract.check_class(kind)
        for path, value in own.items():
            _check_key(kind.Settings, path, value)
        model = validate(kind.Settings, own)
        outline = contract.outline(kind, model)
    values = flatten(model.model_dump(mode="json"))
    if "experiment" in merged:
        values = {"experiment": merged["experiment"]} | values
    return Setting(kind, model, outline, values, named_by_length)


def _check_key(model: type[RunSettings], path: str, value: Any) -> None:
    """Catch what was meant for the `sweep` section, of which the experiment's settings know nothing."""
    group, _, end = path.rpartition(".")
    searched = path if isinstance(value, list) else group if end in ("low", "high") else ""
    if (types := types_at(model, searched)) and types <= {bool, int, float, str, NoneType}:
        raise BadInputError(f"{searched} takes one value. A list or a range belongs under sweep.space.")
    if not types_at(model, path):
        sweep_keys = [f"sweep.{key}" for key in known_paths(SweepSettings)]
        raise unknown_key(path, [*known_paths(model), "experiment", *sweep_keys])
