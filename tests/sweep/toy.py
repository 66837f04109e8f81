"""An experiment that takes no time, with a known best setting and faults on demand."""

import json
import os
import time
from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from critsweep.core.experiment import Experiment, Outline, RunSettings, Section

WORST = -10.0


class Fault(Section):
    kind: Literal["none", "diverge", "raise", "exit", "finish"] = "none"
    above: float = 0.5
    """It strikes the settings whose x is larger."""
    episode: int = 7
    unless_file: str | None = None


class ToySettings(RunSettings):
    episodes: int = Field(default=16, ge=1)
    x: float = Field(default=0.3, ge=0, le=1)
    size: int = Field(default=4, ge=1)
    most_size: int = 10**12
    signal: float = 1.0
    noise: float = 0.01
    shape: Literal["flat", "curved"] = "flat"
    curve: float = 0.0
    flag: bool = False
    pause: float = 0.0
    bytes_per_unit: int = 8
    extras: dict[str, int] = Field(default={})
    fault: Fault = Fault()

    @model_validator(mode="after")
    def _fits(self):
        if self.size > self.most_size:
            raise ValueError(f"size is {self.size}: it must not exceed most_size")
        return self

    def unused(self):
        return {"curve": "shape is flat"} if self.shape == "flat" else {}


class Toy(Experiment):
    """The score climbs to a level that is highest at x = 0.3, and rises with the size."""

    Settings = ToySettings

    def __init__(self, settings):
        self.settings, self.scores = settings, []
        self.random = np.random.default_rng([settings.seed, int(settings.x * 1e9), settings.size])

    @classmethod
    def outline(cls, settings):
        return Outline(settings.size, settings.size * settings.bytes_per_unit, WORST, longest_episode=20)

    def advance(self, episodes):
        settings, first = self.settings, len(self.scores)
        level = settings.signal * (1 - 1 / settings.size - 4 * (settings.x - 0.3) ** 2)
        while len(self.scores) < first + episodes and self.status == "running":
            done = len(self.scores) + 1
            self._strike(done)
            if settings.pause:
                time.sleep(settings.pause)
            self.scores.append(level * done / (done + 1) + settings.noise * self.random.normal())
        scores = np.array(self.scores[first:])
        rounds = np.array([done for done in range(first, len(self.scores)) if done and done % 4 == 0], int)
        return {
            "episodes": {
                "score": scores,
                "steps": np.full(len(scores), 10),
                "units": np.full(len(scores), settings.size),
            },
            "rounds": {"episode": rounds, "outcome": np.full(len(rounds), "no_match")},
        }

    def _strike(self, episode):
        fault = self.settings.fault
        if self.settings.x <= fault.above or episode != fault.episode:
            return
        if fault.unless_file and os.access(fault.unless_file, os.F_OK):
            return
        if fault.kind == "raise":
            raise RuntimeError("the toy broke")
        if fault.kind == "exit":
            os._exit(3)
        self.status = {"none": "running", "diverge": "diverged", "finish": "complete"}[fault.kind]

    def summary(self):
        score = np.nan if self.status == "diverged" else self.scores[-1]
        return {"score": score, "units": self.settings.size, "distance": abs(self.settings.x - 0.9)}

    def final_tables(self):
        return {"trajectories": {"step": np.arange(2), "state": np.full((2, 3), self.scores[-1])}}

    def save(self):
        return {
            "scores": np.array(self.scores),
            "random": np.array(json.dumps(self.random.bit_generator.state)),
        }

    def restore(self, saved):
        self.scores = list(saved["scores"])
        self.random.bit_generator.state = json.loads(saved["random"].item())
