"""A learner of your own: hill climbing on a radial-basis policy that holds points still in a gusty wind."""

import json

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from critsweep.core.experiment import Arrays, Experiment, Outline, RunSettings, Tables

STEPS = 10
STARTS = np.linspace(-1, 1, 25)


class ClimberSettings(RunSettings):
    """Every field can be set in the sweep file, and searched."""

    centres: PositiveInt = 8
    step_size: PositiveFloat = 0.1


class Climber(Experiment):
    Settings = ClimberSettings

    def __init__(self, settings: ClimberSettings) -> None:
        self.settings = settings
        self.random = np.random.default_rng(settings.seed)
        self.weights = np.zeros(settings.centres)

    @classmethod
    def outline(cls, settings: ClimberSettings) -> Outline:
        return Outline(units=settings.centres, memory_bytes=100 * settings.centres, worst_score=-1.0)

    def play(self, weights: np.ndarray) -> float:
        """Minus the mean distance that the points drift."""
        places, distance = STARTS, 0.0
        centres = np.linspace(-1, 1, len(weights))
        for _ in range(STEPS):
            push = np.exp(-(((places[:, None] - centres) * len(weights) / 2) ** 2)) @ weights
            places = places + 0.05 * (np.tanh(push) + 0.8 * np.sin(7 * places))
            distance += np.abs(places - STARTS).mean()
        return -distance / STEPS

    def advance(self, episodes: int) -> Tables:
        scores = np.empty(episodes)
        best = self.play(self.weights)
        for episode in range(episodes):
            tried = self.weights + self.random.normal(0, self.settings.step_size, len(self.weights))
            scores[episode] = self.play(tried)
            if scores[episode] > best:
                self.weights, best = tried, scores[episode]
        steps, units = np.full(episodes, STEPS), np.full(episodes, len(self.weights))
        return {"episodes": {"score": scores, "steps": steps, "units": units}}

    def summary(self) -> dict[str, float]:
        return {"score": self.play(self.weights), "units": len(self.weights)}

    def save(self) -> Arrays:
        return {"weights": self.weights, "random": np.array(json.dumps(self.random.bit_generator.state))}

    def restore(self, saved: Arrays) -> None:
        self.weights = saved["weights"]
        self.random.bit_generator.state = json.loads(saved["random"].item())
