"""`step` through `gymnasium.make`, beside Gymnasium's own CartPole."""

import time

import gymnasium

import critsweep.envs  # noqa: F401

STEPS = 50_000


def step_seconds(name: str) -> float:
    env = gymnasium.make(name)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(STEPS)]
    env.reset(seed=0)
    env.step(actions[0])
    began = time.process_time()
    for action in actions:
        _, _, failed, timed_out, _ = env.step(action)
        if failed or timed_out:
            env.reset()
    return (time.process_time() - began) / STEPS


def main() -> None:
    peer = step_seconds("CartPole-v1")
    for name in ("critsweep/CartPole-v0", "critsweep/Biped-v0"):
        ours = step_seconds(name)
        print(f"{name}: {ours * 1e6:.1f} µs a step, CartPole-v1 {peer * 1e6:.1f} µs, ratio {ours / peer:.2f}")


if __name__ == "__main__":
    main()
