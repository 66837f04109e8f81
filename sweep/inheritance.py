"""Beginning a sweep with the trials and runs of an earlier one."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..analysis.folder import Folder
from ..envs.errors import BadInputError
from .opening import Resumption, check_same_code, manifest_of
from .plan import Plan
from .setting import Setting
from .store import Store
from .trial import Row, Trial, Types


@dataclass(frozen=True)
class Inheritance:
    source: Folder
    trials: list[Trial]
    runs: dict[str, Row]
    types: Types

    def hand_over(self, store: Store) -> None:
        """The trials go in last: until they are there, a resumed sweep does this again."""
        missing = self.runs.keys() - store.runs.rows.keys()
        for name in set(self.source.tables()) - {"runs", "trials"}:
            for part in self.source.parts(name):
                rows = pq.ParquetFile(part).read()
                store.add_rows(name, rows.filter(pc.is_in(rows["run_id"], pa.array(missing, pa.string()))))
                store.commit_if_full()
        for run_id in missing:
            store.runs.put(self.runs[run_id], self.types)
        store.commit()
        for run_id in self.runs:
            if self.source.network_file(run_id).exists():
                store.add_network(run_id, self.source.network_file(run_id).read_bytes())
                store.commit_if_full()
        for trial in self.trials:
            store.trials.put(*trial.row(on_front=False))
        store.commit()


def find_inheritance(plan: Plan, out: Path, resumption: Resumption) -> Inheritance | None:
    """The earlier trials that differ from this sweep's settings only in what it searches."""
    if plan.sweep.start_from is None or any(
        pq.read_metadata(part).num_rows for part in Folder(out).parts("trials")
    ):
        return None
    places = [folder / Path(plan.sweep.start_from).expanduser() for folder in (plan.base_folder, Path())]
    source = Folder(next((place for place in places if place.exists()), places[-1]))
    stored = source.manifest()
    if source.is_condensed:
        raise BadInputError(f"sweep.start_from={source.path}: a condensed copy has no episodes to take over.")
    if not resumption.allow_changed_code:
        check_same_code(stored, manifest_of(plan), source.path)
    table = pq.read_table(source.path / "runs")
    earlier = {row["run_id"]: row for row in table.to_pylist() if row["status"] in ("complete", "diverged")}
    trials: dict[str, Trial] = {}
    runs: dict[str, Row] = {}

    def adopt(setting: Setting, trial: int | None) -> bool:
        found = False
        for role, seeds in (("search", plan.search_seeds), ("holdout", plan.holdout_seeds)):
            for row in filter(None, (earlier.get(setting.run_id(seed)) for seed in seeds)):
                if row["episodes"] == setting.model.episodes:
                    baseline = plan.is_baseline(setting)
                    runs[row["run_id"]], found = (
                        row | {"trial": trial, "role": role, "baseline": baseline},
                        True,
                    )
        return found

    if plan.baseline:
        adopt(plan.baseline, None)
    for row in (row for row in earlier.values() if row["trial"] is not None):
        values = plan.searched_values(json.loads(row["settings_json"]))
        with suppress(BadInputError):
            setting = plan.setting(values)
            if setting.identity not in trials and adopt(setting, len(trials)):
                trials[setting.identity] = Trial(len(trials), values, setting, inherited=True)
    if not runs:
        raise BadInputError(
            f"sweep.start_from={plan.sweep.start_from}: none of its runs fits this sweep. "
            "They need the same seed, episodes and other settings, apart from those in sweep.space."
        )
    return Inheritance(
        source, list(trials.values()), runs, dict(zip(table.schema.names, table.schema.types, strict=True))
    )
