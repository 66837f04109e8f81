"""A learning step on a user's task, beside a bare step of Gymnasium's version, with no learner at all."""

import time
from pathlib import Path

import gymnasium

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.settings import Settings

ACROBOT = f"{Path(__file__).parent.parent / 'examples' / 'acrobot.py'}:ACROBOT"
BARE_STEPS = 20_000


def learning_step(env: str, episodes: int) -> float:
    run = ActorCritic(Settings(env=env))
    run.advance(1)
    began = time.process_time()
    steps = run.advance(episodes)["episodes"]["steps"].sum()
    return (time.process_time() - began) / steps


def bare_step(name: str) -> float:
    env = gymnasium.make(name, disable_env_checker=True)
    env.reset(seed=0)
    action = env.action_space.sample()
    began = time.process_time()
    for _ in range(BARE_STEPS):
        if any(env.step(action)[2:4]):
            env.reset()
    return (time.process_time() - began) / BARE_STEPS


def main() -> None:
    for env, episodes, name in ((ACROBOT, 1000, "Acrobot-v1"), ("Pendulum-v1", 100, "Pendulum-v1")):
        ours, bare = learning_step(env, episodes) * 1e6, bare_step(name) * 1e6
        print(f"{Path(env).name}: {ours:.1f} µs a learning step, {name} alone {bare:.1f} µs")


if __name__ == "__main__":
    main()
