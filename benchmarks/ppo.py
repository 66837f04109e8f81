"""The CPU time that Stable-Baselines3's PPO needs for a 15 m average on the Gymnasium biped.

Needs `pip install stable-baselines3`. Usage: python -m benchmarks.ppo RECIPE SEED CPU_SECONDS
"""

import sys
import time
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import RescaleAction
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import critsweep.envs  # noqa: F401

GOAL = 15.0
AVERAGED_EPISODES = 100
FAILURE_STEPS = 260  # Our τ over Δt.

# Many environments and large minibatches, since on one core PPO's time goes to torch's per-call overhead.
SHARED: dict[str, Any] = {
    "repeat": 1,
    "n_steps": 256,
    "batch_size": 512,
    "n_epochs": 5,
    "learning_rate": 1e-3,
    "gamma": 0.995,
}
ENVIRONMENTS = 32
RECIPES: dict[str, dict[str, Any]] = {
    "plain": {},
    "repeat-4": {"repeat": 4, "gamma": 0.985, "n_steps": 128},
    "repeat-8": {"repeat": 8, "gamma": 0.97, "n_steps": 64, "n_epochs": 10},
    "state-dependent-noise": {"use_sde": True, "sde_sample_freq": 8, "policy_kwargs": {"log_std_init": -1.5}},
}


class Repeated(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Holds each action for some steps: fewer decisions, and exploration that lasts."""

    def __init__(self, repeat: int) -> None:
        super().__init__(RescaleAction(gymnasium.make("critsweep/Biped-v0"), -1.0, 1.0))
        self.repeat = repeat

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        # The failure's reward stands for every later step, as it does for our learner.
        torques, total = self.env.action(action), 0.0
        for _ in range(self.repeat):
            observation, reward, failed, timed_out, info = self.unwrapped.step(torques)
            total += float(reward) * (FAILURE_STEPS if failed else 1)
            if failed or timed_out:
                break
        return observation, total, failed, timed_out, info


class Stopwatch(BaseCallback):
    def __init__(self, cpu_seconds: float) -> None:
        super().__init__()
        self.began, self.cpu_seconds, self.scores = time.process_time(), cpu_seconds, [0.0]

    def average(self) -> float:
        return float(np.mean(self.scores[-AVERAGED_EPISODES:]))

    def seconds(self) -> float:
        return time.process_time() - self.began

    def _on_step(self) -> bool:
        ended = np.flatnonzero(self.locals["dones"])
        self.scores += [self.locals["infos"][index]["score"] for index in ended]
        return not len(ended) or (self.average() < GOAL and self.seconds() < self.cpu_seconds)


def main(recipe: str, seed: int, cpu_seconds: float) -> None:
    torch.set_num_threads(1)
    settings = SHARED | RECIPES[recipe]
    envs = DummyVecEnv([partial(Repeated, settings.pop("repeat"))] * ENVIRONMENTS)
    model = PPO("MlpPolicy", VecNormalize(envs, gamma=settings["gamma"]), seed=seed, device="cpu", **settings)
    model.learn(1)  # Compiles the biped and warms torch up, off the clock.
    stopwatch = Stopwatch(cpu_seconds)
    model.learn(10**9, stopwatch)
    print(
        f"PPO, {recipe}, seed {seed}: {stopwatch.average():.1f} m after {stopwatch.seconds():.0f} CPU s "
        f"and {model.num_timesteps:,} decisions"
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))
