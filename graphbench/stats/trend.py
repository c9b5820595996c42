"""Steps in a series of figures, one for each run, and whether the last figure stands out.

Runs on different nights vary more than the rounds of one night do. So the noise is taken from the
series itself, which also works with one round a night. All of it is done on the figures' logs.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import geometric_mean

import numpy as np

from graphbench.stats.decision import Decision, decide
from graphbench.stats.speedup import Speedup, welch_radius

MARGIN = 0.05  # a smaller change is never reported, however sure it is
_RECENT = 10  # the most runs that the latest is set against
_NOISE_WINDOW = 30  # the most runs that show how much runs vary
_LEAST_DEGREES_OF_FREEDOM = 2
# Odd nights are more common than a normal distribution allows, and one run is not averaged with any
# other. So its interval keeps the heavy tails of Student's t, however many runs went before.
_MOST_DEGREES_OF_FREEDOM_FOR_ONE_RUN = 5
LEAST_RUNS = _LEAST_DEGREES_OF_FREEDOM + 2

_Level = list[int]  # the places of consecutive figures that differ only by noise


@dataclass(frozen=True)
class Change:
    """The figure at `place`, or the level that starts there, against what came before it."""

    place: int
    before: float
    after: float
    speedup: Speedup

    @property
    def decision(self) -> Decision:
        return decide(self.speedup, MARGIN)

    @property
    def is_real(self) -> bool:
        return self.decision in (Decision.FASTER, Decision.SLOWER)


def steps(values: Sequence[float], error_rate: float) -> list[Change]:
    """The changes that lasted for two runs or more. A single odd run is no step."""
    logs = [math.log(value) for value in values]
    # A step could have been found at any pair of places, so each pair counts as a test.
    error_rate /= max(1, math.comb(len(logs), 2))
    levels = _levels(logs, list(range(len(logs))), error_rate)
    while any(len(level) == 1 for level in levels):
        lasting = [place for level in levels if len(level) > 1 for place in level]
        levels = _levels(logs, lasting, error_rate)
    changes = (_change(values, *pair, levels, error_rate) for pair in pairwise(levels))
    return [change for change in changes if change.is_real]


def latest(values: Sequence[float], found: Sequence[Change], error_rate: float) -> Change | None:
    """The last figure against the recent ones since the last step. None if it is the only one.

    Earlier odd runs count as noise, so a machine that often has them raises few alarms.
    """
    last = len(values) - 1
    if last < 1:
        return None
    bounds = [0, *(step.place for step in found), last]
    levels = [list(range(max(start, last - _NOISE_WINDOW), end)) for start, end in pairwise(bounds)]
    levels = [level for level in levels if level]
    return _change(values, levels[-1][-_RECENT:], [last], levels, error_rate)


def _change(
    values: Sequence[float], old: _Level, new: _Level, levels: list[_Level], error_rate: float
) -> Change:
    """Student's interval for two levels' ratio, with the variance pooled within all `levels`."""
    before, after = (geometric_mean(values[place] for place in level) for level in (old, new))
    degrees_of_freedom = sum(len(level) - 1 for level in levels)
    ratio, interval = before / after, None
    if degrees_of_freedom >= _LEAST_DEGREES_OF_FREEDOM:
        squares = sum(len(level) * np.log([values[p] for p in level]).var() for level in levels)
        variance = float(squares) / degrees_of_freedom * (1 / len(old) + 1 / len(new))
        if len(new) == 1:
            degrees_of_freedom = min(degrees_of_freedom, _MOST_DEGREES_OF_FREEDOM_FOR_ONE_RUN)
        radius = welch_radius([variance], [degrees_of_freedom + 1], error_rate)
        interval = math.log(ratio) - radius, math.log(ratio) + radius
    return Change(new[0], before, after, Speedup.around(ratio, interval, len(old)))


def _levels(logs: list[float], places: list[int], error_rate: float) -> list[_Level]:
    """Start with a level for each run, and merge the closest neighbours until all surely differ.

    Splitting from the top would be simpler, but there a second step looks like noise and hides the
    first. At least half of the runs are merged, since the noise is known only from merged ones.
    """
    levels = [[place] for place in places]
    sums, sizes = np.array([logs[place] for place in places]), np.ones(len(places))
    squares = 0.0
    while len(levels) > 1:
        added_squares = np.diff(sums / sizes) ** 2 / (1 / sizes[:-1] + 1 / sizes[1:])
        closest = int(added_squares.argmin())
        merged = len(places) - len(levels)
        if merged >= max(_LEAST_DEGREES_OF_FREEDOM, len(levels)):
            radius = welch_radius([squares / merged], [merged + 1], error_rate)
            if math.sqrt(added_squares[closest]) > radius:
                break
        squares += added_squares[closest]
        levels[closest] += levels.pop(closest + 1)
        sums[closest] += sums[closest + 1]
        sizes[closest] += sizes[closest + 1]
        sums, sizes = np.delete(sums, closest + 1), np.delete(sizes, closest + 1)
    return levels
