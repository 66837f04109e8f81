from math import pi

import numpy as np
import pytest

from critsweep.core.actor_critic import ActorCritic
from critsweep.core.lattice import list_units
from critsweep.core.memory import extend
from critsweep.core.network import box_centres, evaluate, put_box
from critsweep.core.placement import control_centres, place_boxes
from critsweep.core.settings import Settings
from critsweep.core.visits import describe


def cartpole(**boxes):
    return ActorCritic(Settings(env="cartpole", preset="thesis", boxes={"placement": "critical"} | boxes))


def along_x(*xs):
    return np.outer(xs, [1.0, 0, 0, 0])


def place(experiment, xs, firing=(), episode=500):
    fired = np.zeros(experiment.geometry.max_boxes)
    fired[: len(firing)] = firing
    placement = place_boxes(
        episode, along_x(*xs), experiment.network, fired, experiment.settings.boxes, experiment.geometry
    )
    assert not fired.any()
    return placement


def xs_of(experiment):
    return box_centres(experiment.network)[:, 0].tolist()


def test_at_the_cap_the_box_that_fired_least_moves():
    experiment = cartpole(max=3)
    place(experiment, [0, 1])
    placement = place(experiment, [2, 3], firing=[5, 4])
    assert xs_of(experiment) == [0, 3, 2]
    assert [(box.box, box.moved, box.firing) for box in placement.boxes] == [(2, False, 0), (1, True, 4)]


def test_an_idle_box_moves_before_a_new_one_is_added():
    experiment = cartpole(max=5, mu_fire=0.5)
    place(experiment, [0, 1])
    place(experiment, [2, 3], firing=[0.5, 0.6])
    assert xs_of(experiment) == [2, 1, 3]


def test_settled_boxes_stay_even_if_idle_while_others_are_still_added():
    experiment = cartpole(max=3, settle=500)
    place(experiment, [0, 1])
    assert place(experiment, [2, 3], firing=[0, 4], episode=501).dropped == 1
    assert xs_of(experiment) == [0, 1, 2]


@pytest.mark.parametrize(("most", "settle", "last_round"), [(2, 50, 50), (7, 20, 70), (2, None, 90)])
def test_rounds_end_once_all_boxes_are_placed_and_settled(most, settle, last_round):
    experiment = cartpole(placement="random", every=10, per_round=1, max=most, settle=settle)
    assert experiment.advance(100)["rounds"]["episode"].tolist() == list(range(10, last_round + 1, 10))


def test_a_box_never_moves_in_the_round_that_placed_it():
    experiment = cartpole(max=2)
    assert place(experiment, [0, 1, 2, 3]).dropped == 2
    assert xs_of(experiment) == [0, 1]


def test_limits_per_round_and_on_units():
    assert len(place(cartpole(per_round=2), [0, 1, 2]).boxes) == 2
    experiment = cartpole(max_units=625 + 3 * 36 - 1)
    place(experiment, [0, 1, 2])
    assert experiment.units == 625 + 2 * 36


def test_a_covered_state_gets_no_box():
    experiment = cartpole(separation=0.5)  # Boxes reach 1.4 along x.
    assert place(experiment, [0, 0.625, 0.75]).covered == 1
    assert xs_of(experiment) == [0, 0.75]


def test_a_box_that_keeps_the_shape_jumps_far_less_than_a_reset_one():
    jumps = {}
    for keep_shape in (True, False):
        experiment = cartpole(placement="random")
        experiment.advance(300)
        states = experiment.demonstrate()[0][:10, :4]
        before = evaluate(experiment.network, states)[:, 0]
        put_box(experiment.network, experiment.geometry, 0, states[5], keep_shape)
        jumps[keep_shape] = np.abs(evaluate(experiment.network, states)[:, 0] - before).mean()
    assert 0 < jumps[True] < jumps[False] / 5


def test_firing_sums_each_lattices_share_of_every_step():
    experiment = cartpole()
    place(experiment, [0, 50])
    steps = experiment.advance(5)["episodes"]["steps"].sum()
    grid, near, far = experiment.memory.firing[:3]
    assert (grid + near, far) == (pytest.approx(steps), 0)
    assert near > 0


def test_the_thesis_has_its_unit_counts_and_box_shape():
    proposed = Settings(preset="thesis")
    conventional = Settings(
        preset="thesis", grid={"positions": 8, "velocities": 6}, boxes={"placement": "none"}
    )
    assert (proposed.grid_units(), proposed.box_units()) == (1_500_625, 1296)
    assert ActorCritic.outline(conventional).units == 5_308_416
    assert ActorCritic.outline(proposed).units / 5_308_416 == pytest.approx(0.4406, abs=5e-5)
    reach = np.array([pi / 6, pi / 7, 3 * pi / 35, pi / 14] + [4 * pi / 3] * 4)
    centres = list_units(ActorCritic(proposed).geometry.box_axes)[1]
    np.testing.assert_allclose(centres.max(axis=0), reach * np.repeat([2 / 3, 1 / 2], 4), rtol=1e-6)


def test_a_narrowed_grid_is_denser_in_the_middle():
    experiment = ActorCritic(Settings(env="cartpole", preset="thesis", grid={"narrow": {"angle_rate": 0.2}}))
    np.testing.assert_allclose(
        experiment.geometry.grid_axes[3].centres, [-7.4, -3.2, 0, 3.2, 7.4], atol=1e-12
    )


@pytest.fixture
def visited():
    """Mostly at x = 0, on a unit of the grid. The rare visits surprise, and one is far from any unit."""
    experiment = cartpole()
    extend(experiment.memory.visits, np.vstack([np.zeros((8, 5)), [1.4, 0, 0, 0, 0], [-2.1, 1.6, 0, 0, 0]]))
    experiment.memory.visit_errors[:10] = [1] * 8 + [9, 7]
    return experiment.memory, experiment.geometry


@pytest.mark.parametrize(("control", "xs"), [("visited", [0] * 8), ("td_error", [1.4, -2.1, 0])])
def test_controls_order_the_visits(visited, control, xs):
    assert control_centres(control, *visited, np.random.default_rng(0))[: len(xs), 0].tolist() == xs


def test_incremental_wants_a_large_error_and_no_active_unit(visited):
    assert control_centres("incremental", *visited, np.random.default_rng(0))[:, 0].tolist() == [-2.1]


def test_states_are_described_by_the_visits_around_them(visited):
    columns = describe(along_x(0, 1.4), *visited)
    near = np.exp(-2)  # One spacing is two widths.
    np.testing.assert_allclose(columns["visit_density"], [(8 + near) / 10, (8 * near + 1) / 10], rtol=1e-3)
    assert columns["td_error"][1] == pytest.approx((8 * near + 9) / (8 * near + 1), rel=1e-3)
    assert (columns["visit_density_rank"][1], columns["td_error_rank"][1]) == (0.1, 0.8)
