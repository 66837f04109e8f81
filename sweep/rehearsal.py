"""Two episodes of a user's own code, so that its mistakes show before a sweep starts."""

import inspect
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..analysis import checkpoint
from ..analysis.checkpoint import Position
from ..envs import user_files
from ..envs.errors import BadInputError
from .contract import ContractError, advance, checked_tables, summarise
from .memory import largest_run_bytes
from .parts import to_arrow
from .setting import Setting

_SETTINGS_TRIED = 3


def rehearse(examples: Sequence[Setting], figures_wanted: bool) -> set[str]:
    """Return the names of the summary's figures. A fault of only some settings is left to their runs."""
    references = [value for value in examples[0].values.values() if user_files.is_reference(value)]
    file = user_files.locate(references[0]) if references else Path(inspect.getfile(examples[0].kind))
    faults = []
    for setting in examples[:_SETTINGS_TRIED] if references or figures_wanted else ():
        try:
            with user_files.blamed_on(file):
                if setting.memory_bytes <= largest_run_bytes():
                    return _rehearse(setting)
        except BadInputError as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return set()


def _rehearse(setting: Setting) -> set[str]:
    try:
        experiment = setting.kind(setting.model)
        tables = advance(experiment, 1)
        figures = summarise(experiment)
        for name, rows in (tables | checked_tables(experiment.final_tables(), "final_tables")).items():
            to_arrow(name, "", rows)
        saved = checkpoint.pack(experiment, Position(status=experiment.status))
        if experiment.status == "running":
            expected = advance(experiment, 1)["episodes"]["score"]
            experiment = setting.kind(setting.model)
            checkpoint.unpack(saved, experiment)
            found = advance(experiment, 1)["episodes"]["score"]
            if not np.allclose(found, expected, rtol=1e-4, equal_nan=True):
                raise ContractError(
                    "restore",
                    f"should bring back all that `save` saw, random state included. The next episode scored "
                    f"{expected[0]:g} after `save`, but {found[0]:g} after `restore`",
                )
    except ContractError as error:
        code = inspect.unwrap(getattr(setting.kind, error.method)).__code__
        raise BadInputError(f"{Path(code.co_filename)}, line {code.co_firstlineno}: {error}.") from None
    return set(figures)
