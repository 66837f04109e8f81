from pathlib import Path

import pytest

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.settings import Settings


@pytest.mark.slow
def test_the_default_biped_walks_and_mujoco_agrees_on_its_torques(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks.gait import replayed

    experiment = ActorCritic(Settings())
    experiment.advance(14_000)
    assert experiment.summary()["score"] > 15

    states, distance = experiment.demonstrate()
    in_mujoco, hip_error = replayed(states, experiment.act(states[:-1, :8]))
    assert in_mujoco == pytest.approx(distance, rel=0.15)
    assert hip_error < 0.05
