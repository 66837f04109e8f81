"""What the page shows for a point of the front: its figures, settings, and the command that repeats it."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...envs.user_files import is_reference
from ..results import ROLE_NAMES, Group, Results, Role
from ..summaries import summary
from ..wording import counted, duration, number, setting_text, span


def point_name(index: int, role: Role, trial: Any) -> str:
    return f"#point-{index}-{role}-{'baseline' if pd.isna(trial) else trial}"


def point_of(sweeps: list[Results], group: Group) -> str:
    return point_name(sweeps.index(group.results), group.role, group.trial)


def argument(path: str, value: Any) -> str:
    """KEY=VALUE for a shell. Text that YAML might read as something else keeps its quotes."""
    is_word = (
        isinstance(value, str) and value.isidentifier() and value.lower() not in ("true", "false", "null")
    )
    return shlex.quote(f"{path}={value if is_word else json.dumps(value, ensure_ascii=False)}")


def _points(results: Results, index: int, common: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    firsts = results.runs.sort_values("seed").drop_duplicates(["role", "trial"])
    keys, sweep = ["role", "trial"], results.manifest.sweep
    for row in summary(results).merge(firsts[[*keys, "run_id", "settings_json"]], on=keys).to_dict("records"):
        settings = json.loads(row["settings_json"])
        varied = [*sweep["space"], *((sweep.get("baseline") or ()) if row["baseline"] else ())]
        name = "Baseline" if row["baseline"] else f"Trial {row['trial']}"
        name = "The run" if results.manifest.command == "train" else name
        status = "" if pd.isna(row["status"]) or row["status"] == "complete" else f", {row['status']}"
        yield (
            point_name(index, row["role"], row["trial"]),
            {
                "sweep": index,
                "title": name,
                "subtitle": counted(row["seeds"], f"{ROLE_NAMES[row['role']]} seed") + status,
                "figures": [
                    (
                        results.manifest.score_label,
                        f"{number(row['score'])} ({span(row['low'], row['high'])})",
                    ),
                    ("units", number(row["units"])),
                    (
                        "CPU time of a run",
                        "–" if pd.isna(row["cpu_seconds"]) else duration(row["cpu_seconds"]),
                    ),
                ],
                "settings": [
                    (path, setting_text(settings[path])) for path in dict.fromkeys(varied) if path in settings
                ],
                "seed": str(settings["seed"]),
                "own": " ".join(
                    argument(path, value) for path, value in settings.items() if path not in common
                ),
                "out": f"repeat-{row['run_id']}",
            },
        )


def page_data(sweeps: list[Results]) -> dict[str, Any]:
    """A command names every setting, to outlive any change of defaults. Shared ones are stored once."""
    points: dict[str, Any] = {}
    shared = []
    for index, results in enumerate(sweeps):
        every = [json.loads(each) for each in results.runs["settings_json"]] or [{}]
        common = {
            path: value
            for path, value in every[0].items()
            if all(path in each and each[path] == value for each in every)
        }
        names_files = any(map(is_reference, every[0].values()))
        shared.append(
            {
                "name": results.name,
                "first": f"cd {shlex.quote(results.manifest.base_folder)} &&" if names_files else "",
                "common": " ".join(argument(*each) for each in common.items()),
            }
        )
        points |= _points(results, index, common)
    return {"sweeps": shared, "points": points}
