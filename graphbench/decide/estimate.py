"""A speed-up, an interval that stays valid however often it is looked at, and the verdict."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

ERROR_RATE = 0.05  # of a whole comparison: every look, at every workload

# The weight, in observations, of the mixture's prior. This one is tightest from 5 to 50 pairs.
_PRIOR = 0.2
_KEPT_AT_LEAST = 4


class Verdict(StrEnum):
    FASTER = "faster"
    SLOWER = "slower"
    SAME = "same"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Estimate:
    """The base's time over the variant's. A `margin` of 0.05 is a factor of 1.05 either way."""

    speedup: float
    interval: tuple[float, float] | None

    def verdict(self, margin: float) -> Verdict:
        if self.interval is None:
            return Verdict.INCONCLUSIVE
        (low, high), factor = self.interval, 1 + margin
        if low > 1 and self.speedup > factor:
            return Verdict.FASTER
        if high < 1 and self.speedup < 1 / factor:
            return Verdict.SLOWER
        return Verdict.SAME if 1 / factor <= low and high <= factor else Verdict.INCONCLUSIVE

    def allows_slowdown(self, margin: float) -> bool:
        return self.interval is None or self.interval[0] < 1 / (1 + margin)

    def is_settled(self, margin: float) -> bool:
        """Stopping at the first estimate past the margin would let luck decide close calls."""
        if self.interval is None or self.verdict(margin) is Verdict.INCONCLUSIVE:
            return False
        (low, high), factor = self.interval, 1 + margin
        straddles = low < factor < high or low < 1 / factor < high
        return not straddles or high < low * factor

    @property
    def resolution(self) -> float | None:
        """The smallest change, as a share, that an interval this wide tells from none."""
        if self.interval is None or not self.interval[0]:
            return None
        return math.sqrt(self.interval[1] / self.interval[0]) - 1


def sequential(log_ratios: Sequence[float], error_rate: float) -> Estimate:
    """A trimmed mean, within Lai's (1976) confidence sequence for a mean of unknown variance.

    Up to a fifth is trimmed from each end, since one unlucky process would otherwise widen the
    interval for good. As in Tukey and McLaughlin's test, the variance is the winsorised one and
    the count is what is kept.
    """
    trimmed = max(0, (len(log_ratios) - _KEPT_AT_LEAST) // 5)
    kept = sorted(log_ratios)[trimmed : len(log_ratios) - trimmed]
    centre, count = fmean(kept), len(kept)
    winsorised = [*kept, *[kept[0], kept[-1]] * trimmed]
    mean = fmean(winsorised)
    variance = sum((each - mean) ** 2 for each in winsorised) / count

    weight = count + _PRIOR
    share = (error_rate**2 * _PRIOR / weight) ** (1 / count)
    if count < _KEPT_AT_LEAST or share * weight <= _PRIOR:
        return Estimate(math.exp(centre), None)
    radius = math.sqrt(variance * weight * (1 - share) / (share * weight - _PRIOR))
    radius = min(radius, 100)  # which says as little, and cannot overflow
    return Estimate(math.exp(centre), (math.exp(centre - radius), math.exp(centre + radius)))


def overall(estimates: Sequence[Estimate]) -> Estimate:
    """The geometric mean. The intervals hold together, so the means of their ends bound it."""
    speedup = _geometric_mean([each.speedup for each in estimates])
    intervals = [each.interval for each in estimates if each.interval]
    if len(intervals) < len(estimates):
        return Estimate(speedup, None)
    lows, highs = zip(*intervals, strict=True)
    return Estimate(speedup, (_geometric_mean(lows), _geometric_mean(highs)))


def _geometric_mean(values: Sequence[float]) -> float:
    return math.exp(fmean(map(math.log, values))) if min(values) else 0.0
