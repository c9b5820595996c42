"""A cell: one setting's records on one workload, pooled into a status, figures and caveats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median_low

from graphbench.report.metrics import RUN, Metric
from graphbench.results.record import Record, Steps, is_ranked, reject_impossible_times
from graphbench.results.superseding import without_superseded
from graphbench.stats.caveats import NOISY_SPREAD, Caveat, applying, between, of_records
from graphbench.stats.equal_work import steps_of
from graphbench.stats.quality import Quality, QualityChange
from graphbench.stats.quantities import QUANTITIES, samples_of
from graphbench.stats.samples import Samples, Timing
from graphbench.stats.speedup import Speedup
from graphbench.status import Status, worst

NOT_RUN, OTHER_SOURCES = "not run", Caveat.SOURCES.word
_NOT_KNOWN, _STEPS_UNKNOWN = "not known", "steps not known"
BELOW_MEASURE = _TOO_SMALL, _TOO_SHORT = "too small to measure", "too short to time"
DISCREDITED = tuple(status.value for status in Status if status.is_discredited)
# Every reason for having no ranked figure, the worst first.
FAILURES = (
    *(status.replace("_", " ") for status in reversed(Status) if not status.ranked),
    *(Caveat.POORER.word, Caveat.EMULATED.word, _STEPS_UNKNOWN, OTHER_SOURCES, _NOT_KNOWN, NOT_RUN),
    *BELOW_MEASURE,
)


@dataclass(eq=False)
class Cell:
    status: Status
    detail: str
    records: list[Record]
    runs: Samples | None = None  # the run times, if every case finished and none is wrong
    samples: Samples | None = None  # of the report's metric, if the records have it
    caveats: set[Caveat] = field(default_factory=set)
    upper_bound: float | None = None  # of the metric, where the records have only that
    speedup: Speedup | None = None  # over the row's baseline
    marks: tuple[str, ...] = ()  # the words of those caveats that could change a conclusion
    figure: float | None = None  # `ranked_value`, on the sources that the row's cells share

    @classmethod
    def pool(
        cls, records: list[Record], statistic: str, metric: Metric, *, rank_unchecked: bool
    ) -> Cell:
        current = without_superseded([reject_impossible_times(record) for record in records])
        counts = Counter(record.status for record in current)
        status = worst(counts)
        detail = next(record.detail for record in current if record.status is status)
        if len(counts) > 1:
            detail += f" ({counts[status]:,} of {len(current):,} cases)"
        if not (status.ranked or status is Status.UNCHECKED):
            return cls(status, detail, current)

        runs = Samples(current, statistic)
        samples = runs if metric is RUN else samples_of(metric.name, current, statistic)
        caveats = of_records(current)
        if metric is not RUN:  # the other metrics need no warm-up
            caveats.discard(Caveat.COLD)
        if not all(is_ranked(record, unchecked_too=rank_unchecked) for record in current):
            caveats.discard(Caveat.UNCHECKED)  # it marks a cell that is ranked all the same
        if len(current) < len(records) and any(not record.times_ms for record in records):
            caveats.add(Caveat.RETRIED)
        if samples is None:
            return cls(status, detail, current, runs, None, caveats, metric.upper_bound(current))
        can_scale = QUANTITIES[metric.name].grows_with_steps and samples.at_equal_work
        caveats |= applying(
            {
                Caveat.EQUAL_WORK: can_scale and steps_of(current),
                Caveat.DISTURBED: samples.is_disturbed,
                Caveat.NOISY: (samples.spread or 0) > NOISY_SPREAD,
                Caveat.ZERO: samples.has_zero,
            }
        )
        return cls(status, detail, current, runs, samples, caveats)

    @cached_property
    def quality(self) -> Quality | None:
        return Quality.of(self.records) if self.runs else None

    @property
    def disconnected(self) -> int | None:
        """The most communities in any round that their own edges do not hold together."""
        counts = [(record.answer or {}).get("disconnected") for record in self.records]
        return max((count for count in counts if isinstance(count, int)), default=None)

    def with_quality_caveat(self, rivals: Iterable[Cell]) -> Cell:
        """This cell, with a caveat if its answers are or may be poorer than some rival's."""
        changes = (QualityChange.by_rounds(rival.quality, self.quality) for rival in rivals)
        if not (losses := [change for change in changes if change and change.looks_poorer]):
            return self
        is_sure = any(loss.is_poorer for loss in losses)
        caveat = Caveat.POORER if is_sure else Caveat.MAYBE_POORER
        return replace(self, caveats=self.caveats | {caveat})

    def looks_poorer_than(self, rival: Cell) -> bool:
        change = QualityChange.by_rounds(rival.quality, self.quality)
        return bool(change and change.looks_poorer)

    @property
    def value(self) -> float | None:
        """The metric's value as it was measured, in the metric's unit."""
        return self.samples.value if self.samples else None

    @property
    def has_rank(self) -> bool:
        return self.status.ranked or Caveat.UNCHECKED in self.caveats

    @property
    def ranked(self) -> Samples | None:
        """The metric's samples at equal work, if they may be compared with another setting's."""
        if self.samples and self.has_rank and not self.caveats & {Caveat.EMULATED, Caveat.POORER}:
            return self.samples.at_equal_work
        return None

    @property
    def ranked_value(self) -> float | None:
        """The figure that the cell is ranked by: the metric's value, at equal work."""
        return self.ranked.value if self.ranked else None

    @property
    def scaled_timing(self) -> Timing | None:
        """The statistics of the run times: at equal work if that is known, or else as measured."""
        return (self.runs.at_equal_work or self.runs).timing if self.runs else None

    @property
    def mteps(self) -> float | None:
        """The rate at equal work, since it is read as a speed and a run's edges count only once."""
        return self.scaled_timing.mteps if self.scaled_timing else None

    @property
    def steps(self) -> Steps | None:
        """The steps by which the time is scaled to equal work, if it is."""
        return steps_of(self.records) if Caveat.EQUAL_WORK in self.caveats else None

    @property
    def iterations(self) -> int | None:
        counts = [record.iterations for record in self.records if record.iterations]
        return median_low(counts) if counts and self.runs else None

    @property
    def ms_per_iteration(self) -> float | None:
        return self.runs.value / self.iterations if self.runs and self.iterations else None

    @property
    def is_disturbed(self) -> bool:
        return Caveat.DISTURBED in self.caveats

    @property
    def disturbances(self) -> list[str]:
        return sorted({cause for record in self.records for cause in record.disturbances})

    @property
    def obstacle(self) -> str:
        """Why the cell is compared with no other, in a few words. It is empty if it is compared."""
        if not self.has_rank:
            return self.status.replace("_", " ")
        if Caveat.EMULATED in self.caveats:
            return Caveat.EMULATED.word
        if Caveat.POORER in self.caveats:
            return Caveat.POORER.word
        if not self.samples:
            return _TOO_SMALL if self.upper_bound else _NOT_KNOWN
        if not self.samples.at_equal_work:
            return _STEPS_UNKNOWN
        return _TOO_SHORT if self.samples.has_zero else ""

    def caveats_against(self, other: Cell) -> set[Caveat]:
        if not (self.samples and other.samples):
            return set()
        caveats = between(self.records[-1], other.records[-1])
        if self.samples.sources != other.samples.sources:
            caveats.add(Caveat.SOURCES)
        return caveats
