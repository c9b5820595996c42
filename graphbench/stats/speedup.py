"""A speed-up is the ratio of two settings' figures, on the sources that both have, at equal work.

Repeats inside one process share its luck, so intervals come from rounds or from pairs.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from graphbench.stats.samples import Samples, SourceId, Statistic
from graphbench.text import figure

CONFIDENCE = 0.95
ERROR_RATE = 0.05  # of a whole comparison: every look, at every workload
MIN_ROUNDS = 3

# The weight, in observations, of the mixture's prior. This one is tightest from 5 to 50 pairs.
_PRIOR = 0.2
_KEPT_AT_LEAST = 4
_LAST_LOOKS_SHARE = 0.1  # of the error rate. With more, over 1% of noisy gates raise a false alarm
# A round counts as at most this many times the next slowest. Other work can slow one round without
# limit, and would then decide the interval alone.
SLOWEST_ROUND = 1.5
_MOST_UNEVEN = 4 / 3  # the mean square of the sources' times, over the square of their mean


@dataclass(frozen=True)
class Speedup:
    estimate: float
    interval: tuple[float, float] | None  # None with too little measuring
    rounds: int = 0  # or pairs

    @classmethod
    def around(cls, estimate: float, logs: tuple[float, float] | None, rounds: int) -> Speedup:
        """The interval is widened to include the estimate, which pools all the runs."""
        if logs is None:
            return cls(estimate, None, rounds)
        low, high = (math.exp(max(-100, min(log, 100))) for log in logs)
        return cls(estimate, (min(low, estimate), max(high, estimate)), rounds)

    @property
    def interval_text(self) -> str:
        return "–".join(map(figure, self.interval or ()))


def can_pair(base: Samples, other: Samples) -> bool:
    return not (base.sources.isdisjoint(other.sources) or base.has_zero or other.has_zero)


def _at_equal_work(base: Samples, other: Samples) -> tuple[Samples, Samples]:
    """Scale both sides or neither. Two with the same looser rule do equal work as they are."""
    ours, theirs = base.at_equal_work, other.at_equal_work
    return (ours, theirs) if ours and theirs else (base, other)


def ratio(base: Samples, other: Samples, statistic: Statistic | None = None) -> float:
    base, other = _at_equal_work(base, other)
    shared = base.sources & other.sources
    return base.value_on(shared, statistic) / other.value_on(shared, statistic)


def by_rounds(base: Samples, other: Samples, error_rate: float = ERROR_RATE) -> Speedup:
    """The speed-up on one workload, with Welch's interval on the logs of the rounds' times."""
    sides = _at_equal_work(base, other)
    estimate, shared = ratio(*sides), base.sources & other.sources
    counts = [side.rounds(shared) for side in sides]
    if min(counts) < MIN_ROUNDS:
        return Speedup(estimate, None, min(counts))

    means, variances = [], []
    for side, count in zip(sides, counts, strict=True):
        *logs, slowest = sorted(map(math.log, side.round_values(shared).values()))
        logs.append(min(slowest, logs[-1] + math.log(SLOWEST_ROUND)))
        means.append(fmean(logs))
        variances.append(fmean((log - means[-1]) ** 2 for log in logs) / (count - 1))
    centre, radius = means[0] - means[1], welch_radius(variances, counts, error_rate)
    return Speedup.around(estimate, (centre - radius, centre + radius), min(counts))


def welch_radius(variances: Sequence[float], counts: Sequence[int], error_rate: float) -> float:
    """Half the interval of a sum or difference of means, from each mean's variance and count."""
    from scipy.special import stdtrit

    if not (total := math.fsum(variances)):
        return 0
    degrees_of_freedom = 1 / sum(
        (v / total) ** 2 / (n - 1) for v, n in zip(variances, counts, strict=True)
    )
    return float(stdtrit(degrees_of_freedom, 1 - error_rate / 2)) * math.sqrt(total)


def uncertainty(samples: Samples) -> float | None:
    """The share by which a time may be off: half of its interval, from the rounds alone."""
    if samples.has_zero or samples.rounds(samples.sources) < MIN_ROUNDS:
        return None
    logs = list(map(math.log, samples.round_values(samples.sources).values()))
    radius = welch_radius([stdev(logs) ** 2 / len(logs)], [len(logs)], ERROR_RATE)
    return math.expm1(min(100, radius))


def by_pairs(
    base: Samples,
    other: Samples,
    error_rate: float,
    *,
    are_sources_apart: bool = False,
    is_last_look: bool = False,
) -> Speedup:
    """The speed-up from paired rounds. Its interval holds however often it is looked at."""
    base, other = _at_equal_work(base, other)
    logs = _log_ratios(base, other, base.sources & other.sources)
    observations = (are_sources_apart and _by_invocations(base, other, logs)) or logs
    interval = interval_at_look(observations, error_rate, is_last=is_last_look)
    return Speedup.around(ratio(base, other), interval, len(logs))


def _log_ratios(base: Samples, other: Samples, sources: frozenset[SourceId]) -> list[float]:
    ours, theirs = (side.round_values(sources) for side in (base, other))
    return [math.log(ours[pair] / theirs[pair]) for pair in ours if pair in theirs]


def _by_invocations(base: Samples, other: Samples, pair_logs: list[float]) -> list[float]:
    """One observation for each source of each pair, where sources run in separate processes.

    Noise is measured around each source's own mean, since sources may differ in speed-up too. The
    list is empty if a few sources take most of the time, as the rest then say little about it.
    """
    sources, pairs = base.sources & other.sources, len(pair_logs)
    shares = {
        source: max(side.value_on([source]) / side.value_on(sources) for side in (base, other))
        for source in sources
    }
    if pairs < MIN_ROUNDS or fmean(share**2 for share in shares.values()) > _MOST_UNEVEN:
        return []
    observations, centre = [], fmean(pair_logs)
    for source, share in shares.items():
        logs = _log_ratios(base, other, frozenset([source]))
        scale, own = share * math.sqrt(pairs / (pairs - 1)), fmean(logs)
        observations += [centre + scale * (log - own) for log in logs]
    return observations


def interval_at_look(
    values: Sequence[float], error_rate: float, *, is_last: bool
) -> tuple[float, float] | None:
    """The confidence sequence, or at the last look Student's interval if that is narrower.

    A sequence pays for looks without end. The budget fixes one look whatever the values are, so
    that one can be a plain test, with its own share of the error rate.
    """
    interval = confidence_sequence(values, (1 - _LAST_LOOKS_SHARE) * error_rate)
    if not (interval and is_last):
        return interval
    mean, variance, count = _trimmed_moments(values, trims=True)
    radius = welch_radius([variance / (count - 1)], [count], _LAST_LOOKS_SHARE * error_rate)
    return max(interval[0], mean - radius), min(interval[1], mean + radius)


def confidence_sequence(
    values: Sequence[float], error_rate: float, *, trims: bool = True
) -> tuple[float, float] | None:
    """Lai's (1976) confidence sequence for a mean of unknown variance, around a trimmed mean."""
    if len(values) < _KEPT_AT_LEAST:
        return None
    mean, variance, count = _trimmed_moments(values, trims=trims)
    weight = count + _PRIOR
    share = (error_rate**2 * _PRIOR / weight) ** (1 / count)
    if share * weight <= _PRIOR:
        return None
    radius = math.sqrt(variance * weight * (1 - share) / (share * weight - _PRIOR))
    return mean - radius, mean + radius


def _trimmed_moments(values: Sequence[float], *, trims: bool) -> tuple[float, float, int]:
    """The mean, the variance and the count, with up to a fifth trimmed from each end.

    One unlucky process would otherwise widen the interval for good. As in Tukey and McLaughlin's
    test, the variance is the winsorised one and the count is what is kept.
    """
    trimmed = (len(values) - _KEPT_AT_LEAST) // 5 if trims else 0
    kept = sorted(values)[trimmed : len(values) - trimmed]
    winsorised = kept + [kept[0], kept[-1]] * trimmed
    mean = fmean(winsorised)
    return fmean(kept), sum((value - mean) ** 2 for value in winsorised) / len(kept), len(kept)


def overall(speedups: Sequence[Speedup]) -> Speedup:
    """The geometric mean of speed-ups. Their intervals hold together, so their ends bound it."""
    estimate = _geometric_mean([speedup.estimate for speedup in speedups])
    intervals = [speedup.interval for speedup in speedups if speedup.interval]
    if len(intervals) < len(speedups):
        return Speedup(estimate, None)
    lows, highs = zip(*intervals, strict=True)
    return Speedup(estimate, (_geometric_mean(lows), _geometric_mean(highs)))


def _geometric_mean(values: Sequence[float]) -> float:
    return math.prod(value ** (1 / len(values)) for value in values)
