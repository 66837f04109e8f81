"""Early stopping with two objectives: a trial is judged against earlier ones of about its size."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

RUNG_SHARES = (1 / 8, 1 / 4, 1 / 2)
SIZE_FACTOR = 2.0
FEWEST_PEERS = 3


class Standing(NamedTuple):
    """A trial's means over its seeds at a rung."""

    score: float
    units: float


def rungs(episodes: int) -> list[int]:
    """The episodes at which a trial is judged."""
    return sorted({int(episodes * share) for share in RUNG_SHARES} - {0})


def should_stop(own: Standing, earlier: Sequence[Standing]) -> bool:
    """Whether it trails most trials of similar size, and one that is no larger. A smallest one never does."""
    peers = [
        other.score for other in earlier if own.units / SIZE_FACTOR <= other.units <= own.units * SIZE_FACTOR
    ]
    beaten = any(other.units <= own.units and other.score > own.score for other in earlier)
    return beaten and len(peers) >= FEWEST_PEERS and own.score < statistics.median(peers)
