"""From raw samples to times, spreads and speed-ups.

Sources differ in the work they cause, and that is not noise. So every statistic is taken source
by source and only then averaged, and two drivers are compared on the sources that both ran.
Repeats inside one process share its luck, so intervals come from rounds alone.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

from graphbench.results.record import Record

Source = int | str | None
Statistic = Callable[[Sequence[float]], float]

STATISTICS: dict[str, Statistic] = {"median": median, "min": min, "mean": fmean}
CONFIDENCE = 0.95
MIN_ROUNDS = 3


@dataclass(frozen=True)
class Timing:
    time_ms: float  # by the chosen statistic
    min_ms: float
    median_ms: float
    mean_ms: float
    stddev_ms: float | None  # between runs from the same source
    warmup_ms: float | None
    build_ms: float | None
    mteps: float | None
    peak_memory_bytes: int | None
    device_memory_bytes: int | None
    sources: int
    rounds: int  # of the source that has the fewest
    samples: int

    @property
    def spread(self) -> float | None:
        """The standard deviation as a share of the mean."""
        return None if self.stddev_ms is None or not self.mean_ms else self.stddev_ms / self.mean_ms


@dataclass(frozen=True)
class _LogTime:
    """A mean over sources of log time, and how far it would move if the rounds were repeated."""

    pooled: float
    mean_of_rounds: float
    variance: float
    rounds: int


@dataclass(frozen=True)
class Speedup:
    estimate: float
    interval: tuple[float, float] | None  # None with too few rounds
    rounds: int


class Samples:
    """The records of one driver setting on one workload, every one of them with times."""

    def __init__(self, records: Sequence[Record], statistic: str) -> None:
        self._records, self._statistic = records, STATISTICS[statistic]
        self._by_source: dict[Source, list[Record]] = defaultdict(list)
        for record in records:
            self._by_source[record.source].append(record)
        self._pooled_ms = {
            source: [sample for record in rounds for sample in record.times_ms]
            for source, rounds in self._by_source.items()
        }
        self._log_times: dict[frozenset[Source], _LogTime] = {}

    @cached_property
    def sources(self) -> frozenset[Source]:
        return frozenset(self._by_source)

    @cached_property
    def has_zero_time(self) -> bool:
        """Whether a run was too short for its clock, which leaves a ratio undefined."""
        return not min(map(min, self._pooled_ms.values()))

    @cached_property
    def timing(self) -> Timing:
        groups = list(self._pooled_ms.values())
        means = [fmean(group) for group in groups]
        squares = sum((x - mean) ** 2 for g, mean in zip(groups, means, strict=True) for x in g)
        samples = sum(map(len, groups))
        time_ms = fmean(map(self._statistic, groups))
        edges = [rounds[-1].edges for rounds in self._by_source.values()]
        warmups = [record.warmup_ms[0] for record in self._records if record.warmup_ms]
        builds = [record.build_ms for record in self._records if record.build_ms is not None]
        return Timing(
            time_ms=time_ms,
            min_ms=fmean(map(min, groups)),
            median_ms=fmean(map(median, groups)),
            mean_ms=fmean(means),
            stddev_ms=math.sqrt(squares / freedom) if (freedom := samples - len(groups)) else None,
            warmup_ms=fmean(warmups) if warmups else None,
            build_ms=median(builds) if builds else None,
            mteps=_mteps(edges, time_ms),
            peak_memory_bytes=max(each.peak_memory_bytes or 0 for each in self._records) or None,
            device_memory_bytes=max(r.device_memory_bytes or 0 for r in self._records) or None,
            sources=len(groups),
            rounds=min(map(len, self._by_source.values())),
            samples=samples,
        )

    def log_time(self, sources: frozenset[Source]) -> _LogTime:
        if sources not in self._log_times:
            self._log_times[sources] = self._log_time(sources)
        return self._log_times[sources]

    def _log_time(self, sources: frozenset[Source]) -> _LogTime:
        centres = []
        deviations: dict[tuple[str, int], list[float]] = defaultdict(list)
        for source in sources:
            rounds = self._by_source[source]
            logs = [math.log(self._statistic(record.times_ms)) for record in rounds]
            centres.append(centre := fmean(logs))
            unbiasing = math.sqrt(len(logs) / max(1, len(logs) - 1))
            for record, log in zip(rounds, logs, strict=True):
                deviations[record.run, record.round].append((log - centre) * unbiasing)
        return _LogTime(
            pooled=fmean(math.log(self._statistic(self._pooled_ms[source])) for source in sources),
            mean_of_rounds=fmean(centres),
            variance=fmean(fmean(each) ** 2 for each in deviations.values()) / len(deviations),
            rounds=min(len(self._by_source[source]) for source in sources),
        )


def can_pair(base: Samples, other: Samples) -> bool:
    return not (base.sources.isdisjoint(other.sources) or base.has_zero_time or other.has_zero_time)


def speedup(
    workloads: Collection[tuple[Samples, Samples]], confidence: float = CONFIDENCE
) -> Speedup:
    """The geometric mean, over workloads and their shared sources, of first time over second.

    The interval is Welch's, on the logs of the rounds' times.
    """
    pairs = [
        (base.log_time(shared), other.log_time(shared))
        for base, other in workloads
        for shared in [base.sources & other.sources]
    ]
    sides = [side for pair in pairs for side in pair]
    estimate = fmean(base.pooled - other.pooled for base, other in pairs)
    rounds = min(side.rounds for side in sides)
    if rounds < MIN_ROUNDS:
        return Speedup(math.exp(estimate), None, rounds)

    from scipy.special import stdtrit

    centre = fmean(base.mean_of_rounds - other.mean_of_rounds for base, other in pairs)
    margin = 0.0
    if variance := math.fsum(side.variance for side in sides):
        freedom = 1 / sum((side.variance / variance) ** 2 / (side.rounds - 1) for side in sides)
        margin = float(stdtrit(freedom, (1 + confidence) / 2)) * math.sqrt(variance) / len(pairs)
    # The estimate pools the rounds, so that it agrees with the times shown beside it.
    low, high = min(estimate, centre - margin), max(estimate, centre + margin)
    return Speedup(math.exp(estimate), (math.exp(low), math.exp(high)), rounds)


def _mteps(edges: list[int | None], time_ms: float) -> float | None:
    if None in edges or not time_ms:
        return None
    return fmean(count or 0 for count in edges) / time_ms / 1e3
