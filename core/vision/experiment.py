"""A direct-vision run: learn until a test passes, then, with FIL, thin the network."""

from enum import IntEnum

import numpy as np

from ...envs.task import FAILED, SUCCEEDED, Floats
from ...envs.vision import fork, tasks
from ...envs.vision.layout import PIXELS
from ...envs.vision.robot import MAX_STEPS, START_DRAWS, Pixels
from ..episodes import ENDINGS
from ..experiment import Arrays, Experiment, Outline, Rows, Tables
from ..rows import joined
from .episodes import LEARNING_DRAWS, Driver, Learning, act
from .network import Cost, Network, blank_activity, random_network, weight_count
from .rows import path_rows, weight_rows
from .settings import VisionSettings

SCORED_STARTS = 1000
KEPT_PATHS = 12


class Phase(IntEnum):
    LEARNING = 1
    """J1, or backpropagation."""
    FORGETTING = 2
    SELECTIVE_FORGETTING = 3
    DONE = 4


class Stream(IntEnum):
    WEIGHTS = 0
    TRAINING = 1
    TESTS = 2
    SCORING = 3


class DirectVision(Experiment):
    Settings = VisionSettings

    def __init__(self, settings: VisionSettings) -> None:
        self.settings = settings
        self.task = tasks.TRAINED[settings.env]
        self.tested_tasks = [self.task, tasks.OBSTACLE] if self.task == tasks.SEARCH_REACH else [self.task]
        random = np.random.default_rng([Stream.WEIGHTS, settings.seed])
        self.network = random_network(settings.network.hidden, settings.network.recurrent, random)
        self._kept = self.network.copy()  # The sparsest that has passed a test.
        self._driver = Driver(self.network)
        self._acting = blank_activity(self.network)
        self._phase = Phase.LEARNING
        self._episode = self._phase_began = self._completed_at = 0
        self._units = self.network.surviving(settings.network.prune_below)

    @classmethod
    def outline(cls, settings: VisionSettings) -> Outline:
        weights = weight_count(settings.network.hidden, settings.network.recurrent)
        return Outline(
            units=weights,
            memory_bytes=20 * weights,  # Five copies at most, in single precision.
            worst_score=0.0,
            score_label="success rate",
            longest_episode=MAX_STEPS,
        )

    def advance(self, episodes: int) -> Tables:
        every, last = self.settings.test.every, self._episode + episodes
        blocks = []
        while self._episode < last and self.status == "running":
            blocks.append(self._train(min(last - self._episode, every - self._episode % every, 1000)))
            if self._episode % every == 0:
                self._test()
                blocks[-1]["units"][-1] = self._units
        return {"episodes": joined(blocks)} if blocks else {}

    def _draws(self, stream: Stream, first: int, count: int, width: int = START_DRAWS) -> Floats:
        """Rows of an endless table of random numbers, which leaves no random state to save."""
        bits = np.random.PCG64([stream, self.settings.seed]).advance(first * width)
        return np.random.Generator(bits).uniform(-1, 1, (count, width))

    def _cost(self) -> Cost:
        fil = self.settings.fil
        if self._phase == Phase.LEARNING:
            return Cost(cross_entropy=self.settings.learner.rule == "fil")
        if self._phase == Phase.FORGETTING:
            return Cost(True, fil.beta, fil.j2_epsilon)
        return Cost(True, fil.beta, fil.j3_epsilon, fil.theta_beta, fil.theta_epsilon)

    def _train(self, count: int) -> Rows:
        learner = self.settings.learner
        noise = learner.noise if self._phase == Phase.LEARNING else self.settings.fil.noise
        learning = Learning(self._cost(), learner.rate, learner.gamma, noise, learner.shaping)
        draws = self._draws(Stream.TRAINING, self._episode, count, LEARNING_DRAWS)
        outcomes = self._driver.run(self.task, self.network, draws, learning)
        self._episode += count
        return {
            "score": outcomes.succeeded.astype(float),
            "steps": outcomes.steps,
            "units": np.full(count, self._units),
            "total_reward": outcomes.total_reward,
            "td_error": outcomes.td_error,
            "ending": ENDINGS[outcomes.event],
        }

    def _passes(self, network: Network) -> bool:
        starts = self.settings.test.starts
        draws = self._draws(Stream.TESTS, self._episode * starts, starts)
        return bool(self._driver.run(self.task, network, draws, until_failure=True).succeeded.all())

    def _test(self) -> None:
        """Keep the network if it is the best yet, and move on if its phase is over."""
        settings, below = self.settings, self.settings.network.prune_below
        spent = self._episode - self._phase_began
        if self._phase == Phase.LEARNING:
            if self._passes(self.network):
                self._completed_at, self._kept = self._episode, self.network.copy()
                self._begin(Phase.FORGETTING if settings.learner.rule == "fil" else Phase.DONE)
            elif spent >= settings.learner.give_up:
                self._begin(Phase.DONE)
        else:
            if self.network.surviving(below) < self._kept.surviving(below) and self._passes(self.pruned()):
                self._kept = self.network.copy()
            forgetting = self._phase == Phase.FORGETTING
            if spent >= (settings.fil.j2_episodes if forgetting else settings.fil.j3_episodes):
                self._begin(Phase(self._phase + 1))
        self._units = self.network.surviving(below)

    def _begin(self, phase: Phase) -> None:
        if self._completed_at:  # Forgetting can erase what was learnt.
            self.network = self._kept.copy()
        self._phase, self._phase_began = phase, self._episode
        if phase == Phase.DONE:
            self.status = "complete"

    def pruned(self) -> Network:
        return self.network.pruned(self.settings.network.prune_below)

    def act(self, observation: Pixels) -> Floats:
        """The pruned network's wheel commands. A recurrent one remembers, until `begin_episode`."""
        if np.shape(observation) != (PIXELS,):
            raise ValueError(f"an observation is {PIXELS} numbers, not {observation}")
        self._acting.inputs[:PIXELS] = observation
        following = np.zeros_like(self._acting.inputs)
        commands = act(self.pruned(), self._acting, following)
        self._acting.inputs[:] = following
        return np.array(commands)

    def begin_episode(self) -> None:
        self._acting.inputs[:] = 0

    def paths(self, task: int, count: int) -> list[tuple[Floats, int]]:
        """The states and last event of the first few episodes that `summary` scores."""
        network = self.pruned()
        return [self._driver.path(task, network, draws) for draws in self._draws(Stream.SCORING, 0, count)]

    def final_tables(self) -> Tables:
        paths = [
            path_rows(task, attempt, *path)
            for task in self.tested_tasks
            for attempt, path in enumerate(self.paths(task, KEPT_PATHS))
        ]
        return {"weights": weight_rows(self.pruned()), "paths": joined(paths)}

    def summary(self) -> dict[str, float]:
        network, draws = self.pruned(), self._draws(Stream.SCORING, 0, SCORED_STARTS)
        outcomes = self._driver.run(self.task, network, draws)
        units = network.surviving(self.settings.network.prune_below)
        figures = {
            "score": outcomes.succeeded.mean(),
            "units": units,
            "pruned": 1 - units / self.outline(self.settings).units,
            "completed": bool(self._completed_at),
            # As an objective, a run that was cut short must not look like a quick one.
            "episodes_to_completion": self._completed_at or self.settings.learner.give_up,
        }
        if tasks.OBSTACLE in self.tested_tasks:
            events = self._driver.run(tasks.OBSTACLE, network, draws).event
            figures["obstacle_success"] = np.mean(events == SUCCEEDED)
            figures["obstacle_collision"] = np.mean(events == FAILED)
        if self.task == tasks.LINE:
            detours = outcomes.last_state[:, fork.DETOUR]
            figures["wrong_branch"] = np.mean(detours >= fork.ENTERED)
            figures["recovered"] = np.mean((detours >= fork.ENTERED) & outcomes.succeeded)
            figures["backed_out"] = np.mean((detours == fork.REVERSED) & outcomes.succeeded)
        return {name: float(figure) for name, figure in figures.items()}

    def save(self) -> Arrays:
        saved = {
            "progress": np.array(
                [self._phase, self._episode, self._phase_began, self._completed_at, self._units]
            )
        }
        for name, current, kept in zip(Network._fields, self.network, self._kept, strict=True):
            saved |= {name: current.copy(), f"kept_{name}": kept.copy()}
        return saved

    def restore(self, saved: Arrays) -> None:
        phase, self._episode, self._phase_began, self._completed_at, self._units = saved["progress"].tolist()
        self._phase = Phase(phase)
        self.status = "complete" if self._phase == Phase.DONE else "running"
        self.network = Network(*(saved[name].copy() for name in Network._fields))
        self._kept = Network(*(saved[f"kept_{name}"].copy() for name in Network._fields))
