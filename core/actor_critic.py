"""The actor-critic with boxes at critical states, as an experiment that a sweep can run."""

import math

import numpy as np

from ..envs.task import Floats
from .episodes import DIVERGED, ENDINGS, Stage, run_episodes
from .experiment import Arrays, Experiment, Outline, Rows, Tables
from .geometry import find_geometry
from .learner import Rule, act_without_noise, new_learner
from .memory import memory_bytes, new_memory, path_in, restore_memory, save_memory
from .network import build_network, evaluate, network_bytes, restore_network, save_network, visited
from .rounds import hold_round, path_rows
from .rows import joined, joined_tables
from .samples import windows_of
from .schedule import evaluation_episodes, training_episodes
from .settings import Settings as ActorCriticSettings

_SCORED_SHARE = 0.05
_PARTS = ("network", "memory", "pairs", "before_boxes")


def _rule(settings: ActorCriticSettings) -> Rule:
    learner, dt = settings.learner, settings.task.dt
    shared = {name: value for name, value in learner if name in Rule._fields}
    return Rule(dt=dt, noise_steps=max(round(learner.noise_hold / dt), 1), **shared)


def _memory_shape(settings: ActorCriticSettings) -> tuple[int, int, int, int]:
    samples, tail_steps = (
        (settings.boxes.samples, windows_of(settings).tail) if settings.detects() else (0, 0)
    )
    return settings.learner.agents, samples, tail_steps, settings.max_boxes()


class ActorCritic(Experiment):
    Settings = ActorCriticSettings

    def __init__(self, settings: ActorCriticSettings) -> None:
        self.settings, self.task = settings, settings.task
        self.geometry = find_geometry(self.task, settings)
        self.network = build_network(settings, self.geometry)
        self.memory = new_memory(self.task, *_memory_shape(settings))
        self._learner = new_learner(_rule(settings), self.task.action_ranges)
        self._stage = Stage(
            True, self.task.blank_state()[None], np.zeros_like(self.memory.exemplars.states[0])
        )
        self._episodes_done = 0
        self._own_start_scores = [np.empty(0)]
        self._pairs: Arrays = {}
        self._before_boxes: Arrays = {}

    @classmethod
    def outline(cls, settings: ActorCriticSettings) -> Outline:
        task = settings.task
        return Outline(
            units=settings.grid_units() + settings.max_boxes() * settings.box_units(),
            memory_bytes=network_bytes(settings) + memory_bytes(task, *_memory_shape(settings)),
            worst_score=task.worst_score,
            score_label=task.score_label,
            longest_episode=task.max_steps,
            state_labels=tuple(f"{each.name} ({each.unit})".removesuffix(" ()") for each in task.dimensions),
        )

    @property
    def units(self) -> int:
        return self.settings.grid_units() + int(self.network.basis.box_count[0]) * self.settings.box_units()

    def advance(self, episodes: int) -> Tables:
        every, end = self.settings.boxes.every, self._episodes_done + episodes
        batches: list[Tables] = []
        while self._episodes_done < end and self.status == "running":
            done, has_rounds = self._episodes_done, self._has_rounds()
            # A round opens an episode rather than closes one, so that none follows a run's last.
            if has_rounds and done and done % every == 0:
                batches.append(self._hold_round())
            count = min(end - done, every - done % every if has_rounds else end)
            batches.append({"episodes": self._train(count)})
        return joined_tables(batches)

    def _has_rounds(self) -> bool:
        """They end once all boxes have settled, unless restarts still need critical states."""
        settings, most = self.settings, self.geometry.max_boxes
        if not most or settings.restarts_at_critical_states():
            return settings.detects()
        return self.network.basis.box_count[0] < most or settings.boxes.may_move(self._episodes_done)

    def _train(self, count: int) -> Rows:
        planned = training_episodes(self.settings, self._episodes_done + 1, count)
        if not self._has_rounds():
            planned["sample_slot"] = -1
        episodes = run_episodes(self.task, planned, self._stage, self.network, self._learner, self.memory)
        if episodes["ending"][-1] == DIVERGED:
            self.status, episodes["score"][-1] = "diverged", self.task.worst_score
        self._episodes_done += len(episodes)
        self._own_start_scores.append(episodes["score"][~episodes["restarted"]])
        rows = {name: episodes[name] for name in ("score", "steps", "total_reward", "td_error", "restarted")}
        return rows | {"units": np.full(len(episodes), self.units), "ending": ENDINGS[episodes["ending"]]}

    def _hold_round(self) -> Tables:
        had_boxes = self.network.basis.box_count[0] > 0
        tables, pairs = hold_round(
            self._episodes_done, self.settings, self.geometry, self.network, self.memory
        )
        self._pairs = pairs or self._pairs
        if "boxes" in tables and not had_boxes:
            self._before_boxes = dict(self._best_episode("best_before_boxes"))
        return tables

    def _best_episode(self, kind: str) -> Rows:
        agent, exemplars = int(self.memory.best_scores.argmax()), self.memory.exemplars
        return path_rows(
            kind, exemplars.episodes[agent], path_in(exemplars, agent)[:, : len(self.task.dimensions)]
        )

    def summary(self) -> dict[str, float]:
        sizes = {"units": self.units, "visited_units": int(visited(self.network).sum())}
        scores = np.concatenate(self._own_start_scores)
        if self.status == "diverged" or not len(scores):
            return {"score": self.task.worst_score, "eval_score": self.task.worst_score, **sizes}
        return {
            "score": float(scores[-math.ceil(_SCORED_SHARE * len(scores)) :].mean()),
            "eval_score": float(self._play(*evaluation_episodes(self.settings))["score"].mean()),
            **sizes,
        }

    def _play(self, episodes: np.ndarray, starts: Floats) -> np.ndarray:
        stage = self._stage._replace(learning=False, starts=starts)
        return run_episodes(self.task, episodes, stage, self.network, self._learner, self.memory)

    def demonstrate(self) -> tuple[Floats, float]:
        """The whole states and the score of an episode from the task's start, without noise or learning."""
        (episode,) = self._play(evaluation_episodes(self.settings)[0][:1], self._stage.starts)
        return self._stage.path[: episode["steps"] + 1].copy(), float(episode["score"])

    def act(self, observation: Floats) -> Floats:
        """The policy's action without noise, in the task's units; one a row for several observations."""
        observations = np.atleast_2d(observation)
        if observations.shape[1:] != (len(self.task.dimensions),):
            raise ValueError(f"an observation is {len(self.task.dimensions)} numbers, not {observation}")
        actions = np.empty((len(observations), len(self.task.action_ranges)))
        act_without_noise(self._learner, evaluate(self.network, observations), actions)
        return actions if np.ndim(observation) == 2 else actions[0]

    def final_tables(self) -> Tables:
        return {"trajectories": joined([self._best_episode("best"), self._before_boxes, self._pairs])}

    def save(self) -> Arrays:
        parts = save_network(self.network), save_memory(self.memory), self._pairs, self._before_boxes
        return {
            "episodes_done": np.array(self._episodes_done),
            "status": np.array(self.status),
            "scores": np.concatenate(self._own_start_scores),
            **{
                f"{part}.{name}": each
                for part, arrays in zip(_PARTS, parts, strict=True)
                for name, each in arrays.items()
            },
        }

    def restore(self, saved: Arrays) -> None:
        network, memory, self._pairs, self._before_boxes = (
            {name.removeprefix(f"{part}."): saved[name] for name in saved if name.startswith(f"{part}.")}
            for part in _PARTS
        )
        restore_network(self.network, network)
        restore_memory(self.memory, memory)
        self._episodes_done, self.status = int(saved["episodes_done"]), saved["status"].item()
        self._own_start_scores = [saved["scores"]]
