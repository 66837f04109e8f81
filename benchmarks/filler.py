"""An experiment that learns nothing, and fills the tables as a biped run of the thesis's size does."""

import json

import numpy as np

from critsweep.core.experiment import Arrays, Experiment, Outline, RunSettings, Section, Tables

_ROUND, _SAMPLES, _DIMENSIONS = 10_000, 1000, 8


class Thresholds(Section):
    mu_match: float = 0.01
    mu_critical: float = 6.0


class FillerSettings(RunSettings):
    size: int = 1000
    boxes: Thresholds = Thresholds()


class Filler(Experiment):
    """More units always score more, so every trial is on the front and is held out."""

    Settings = FillerSettings

    def __init__(self, settings: FillerSettings) -> None:
        self.settings, self.done = settings, 0
        self.random = np.random.default_rng([settings.seed, settings.size])
        self.level = 30 * settings.size / (settings.size + 5000) + settings.seed % 3

    @classmethod
    def outline(cls, settings: FillerSettings) -> Outline:
        labels = tuple(f"angle {index} (rad)" for index in range(_DIMENSIONS))
        return Outline(settings.size, 10**8, -2.0, "distance (m)", labels)

    def advance(self, episodes: int) -> Tables:
        numbers, self.done = np.arange(self.done, self.done + episodes) + 1, self.done + episodes
        rows = {
            "score": self.random.normal(self.level * np.tanh(numbers / 50_000), 3),
            "steps": self.random.integers(50, 1000, episodes),
            "units": np.full(episodes, self.settings.size),
            "total_reward": self.random.random(episodes),
            "td_error": self.random.random(episodes),
            "restarted": self.random.random(episodes) < 0.3,
        }
        return {"episodes": rows, **self._rounds(numbers[numbers % _ROUND == 0])}

    def _rounds(self, after: np.ndarray) -> Tables:
        count, boxes = len(after) * _SAMPLES, self.settings.boxes
        match, divergence = self.random.lognormal(-4, 1, count), self.random.normal(5.8, 0.15, count)
        passed = (match < boxes.mu_match) & (divergence > boxes.mu_critical)
        found = passed.reshape(-1, _SAMPLES).sum(axis=1)
        candidates = {
            "episode": after.repeat(_SAMPLES),
            "match": match,
            "divergence": divergence,
            "passed": passed,
            "state": self.random.normal(size=(count, _DIMENSIONS)),
            "visit_density_rank": self.random.random(count),
            "td_error_rank": self.random.random(count),
        }
        rounds = {"episode": after, "samples": np.full(len(after), _SAMPLES), "passed": found}
        return (
            {"critical_states": candidates, "rounds": rounds | {"no_match": _SAMPLES - found}}
            if count
            else {}
        )

    def final_tables(self) -> Tables:
        steps = np.arange(1000)
        states = np.sin(steps[:, None] / 20 + np.arange(_DIMENSIONS))
        return {"trajectories": {"kind": np.full(len(steps), "best"), "step": steps, "state": states}}

    def summary(self) -> dict[str, float]:
        return {"score": self.level, "units": self.settings.size, "visited_units": self.settings.size / 2}

    def save(self) -> Arrays:
        return {"done": np.array(self.done), "random": np.array(json.dumps(self.random.bit_generator.state))}

    def restore(self, saved: Arrays) -> None:
        self.done = int(saved["done"])
        self.random.bit_generator.state = json.loads(saved["random"].item())
