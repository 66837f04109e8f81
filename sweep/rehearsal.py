"""Two episodes of a user's own code, so that its mistakes show before a sweep starts."""

from collections.abc import Sequence

import numpy as np

from ..analysis import checkpoint
from ..analysis.checkpoint import Position
from ..envs.errors import BadInputError
from .contract import ContractError, advance, checked_tables, explained, save, summarise
from .memory import largest_run_bytes
from .parts import to_arrow
from .setting import Setting

_SETTINGS_TRIED = 3


def rehearse(examples: Sequence[Setting]) -> set[str]:
    """Return the names of the summary's figures. A fault of only some settings is left to their runs."""
    faults = []
    for setting in [each for each in examples if each.memory_bytes <= largest_run_bytes()][:_SETTINGS_TRIED]:
        try:
            with explained(setting.kind, setting.values):
                return _rehearse(setting)
        except BadInputError as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return set()


def _rehearse(setting: Setting) -> set[str]:
    experiment = setting.kind(setting.model)
    tables = advance(experiment, 1)
    figures = summarise(experiment)
    for name, rows in (tables | checked_tables(experiment.final_tables(), "final_tables")).items():
        to_arrow(name, "", rows)
    saved = save(experiment, Position())
    if experiment.status == "running" and setting.model.episodes > 1:
        expected = advance(experiment, 1)["episodes"]["score"]
        experiment = setting.kind(setting.model)
        checkpoint.unpack(saved, experiment)
        found = advance(experiment, 1)["episodes"]["score"]
        if not np.allclose(found, expected, rtol=1e-4, equal_nan=True):
            raise ContractError(
                "restore",
                "should bring back all that `save` saw, random state included. The next episode scored "
                f"{expected[0]:g} after `save`, but {found[0]:g} after `restore`",
            )
    return set(figures)
