"""An experiment whose results are known beforehand."""

import math
from typing import Literal

import numpy as np

from critsweep.core.experiment import Experiment, Outline, RunSettings

WORST = -10.0


def luck(seed):
    """The same for every setting, so that pairing by seed cancels it. Hold-out seeds are the less lucky."""
    return seed % 5 - (2 if seed >= 1000 else 0)


class LadderSettings(RunSettings):
    size: int = 10
    handicap: float = 0.0
    trouble: Literal["none", "crash", "diverge", "crash once", "diverge once"] = "none"
    note: str = ""


class Ladder(Experiment):
    """Scores 10 a decade of units up to 1,000 of them, plus the seed's luck, less the handicap."""

    Settings = LadderSettings

    def __init__(self, settings):
        self.settings, self.done = settings, 0
        self.score = 10 * min(math.log10(settings.size), 3) + luck(settings.seed) - settings.handicap
        spared = settings.trouble.endswith("once") and settings.seed % 5
        self.trouble = "none" if spared else settings.trouble.split()[0]

    @classmethod
    def outline(cls, settings):
        return Outline(settings.size, 0, WORST, "height (m)")

    def advance(self, episodes):
        if self.trouble == "crash":
            raise RuntimeError(self.settings.note)
        if self.trouble == "diverge" and self.done + episodes >= 300:
            episodes, self.status = 300 - self.done, "diverged"
        numbers = np.arange(self.done, self.done + episodes) + 1
        self.done += episodes
        restarted = numbers % 4 == 0
        rows = {
            "score": np.where(restarted, 1e6, self.score * np.minimum(numbers / 500, 1)),
            "steps": numbers % 7 + 1 + self.settings.seed % 5,
            "units": np.full(episodes, self.settings.size),
            "restarted": restarted,
        }
        return {"episodes": rows}

    def summary(self):
        return {"score": self.score, "units": self.settings.size, "visited_units": self.settings.size // 2}

    def save(self):
        return {"done": np.array(self.done)}

    def restore(self, saved):
        self.done = int(saved["done"])
