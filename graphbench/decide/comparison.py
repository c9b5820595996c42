"""The outcome of setting a variant against its base, however the times were come by."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from graphbench.decide.estimate import Estimate, Verdict, overall
from graphbench.results.record import EMULATED, Record
from graphbench.results.statistics import Statistic
from graphbench.status import Status, worst

DEFAULT_MARGIN = 0.05

_TOO_SHORT = "a run was too short for the driver's clock. Use a larger graph"


@dataclass(frozen=True)
class Figures:
    """Taken source by source, and then averaged. Each speed-up is the base's over the variant's."""

    base_ms: float
    variant_ms: float
    min_speedup: float
    median_speedup: float
    max_speedup: float

    @classmethod
    def of(cls, base: Sequence[Record], variant: Sequence[Record]) -> Figures:
        bases, variants = _by_source(base), _by_source(variant)
        shared = [(bases[source], variants[source]) for source in bases if source in variants]

        def ratio(of: Statistic) -> float:
            return geometric_mean(of(first) / of(second) for first, second in shared)

        base_ms, variant_ms = (fmean(map(median, side)) for side in zip(*shared, strict=True))
        return cls(base_ms, variant_ms, ratio(min), ratio(median), ratio(max))


@dataclass(frozen=True)
class Finding:
    """One workload. Without an estimate, `detail` says why."""

    algorithm: str
    graph: str
    status: Status
    detail: str = ""
    estimate: Estimate | None = None
    figures: Figures | None = None
    observations: int = 0
    is_cut_off: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Comparison:
    base: str
    variant: str
    margin: float
    findings: Sequence[Finding]
    is_interleaved: bool = True

    @property
    def status(self) -> Status:
        return worst(finding.status for finding in self.findings)

    @property
    def estimate(self) -> Estimate | None:
        estimates = [finding.estimate for finding in self.findings if finding.estimate]
        return overall(estimates) if len(estimates) == len(self.findings) else None

    @property
    def verdict(self) -> Verdict:
        if all(finding.is_cut_off for finding in self.findings):
            return Verdict.SLOWER
        return self.estimate.verdict(self.margin) if self.estimate else Verdict.INCONCLUSIVE

    def verdict_on(self, finding: Finding) -> Verdict:
        if finding.is_cut_off:
            return Verdict.SLOWER
        verdict = finding.estimate.verdict(self.margin) if finding.estimate else None
        if verdict is None or (verdict is Verdict.FASTER and self.status is Status.WRONG):
            return Verdict.INCONCLUSIVE
        return verdict

    @property
    def slower(self) -> list[Finding]:
        return [each for each in self.findings if self.verdict_on(each) is Verdict.SLOWER]

    @property
    def allows_slowdown(self) -> bool:
        return any(
            each.estimate is None or each.estimate.allows_slowdown(self.margin)
            for each in self.findings
        )


def obstacle(base: Sequence[Record], variant: Sequence[Record]) -> tuple[Status, str]:
    """The worst status, and why these records' times cannot be compared, if they cannot."""
    sides = {"base": base, "variant": variant}
    status = worst(record.status for records in sides.values() for record in records)
    if not status.ranked:
        return status, next(
            f"the {side}, {record.setting}: {record.detail}"
            for side, records in sides.items()
            for record in records
            if record.status is status
        )
    for record in (each for each in (*base, *variant) if each.is_emulated):
        return Status.UNSUPPORTED, f"{record.setting}: {EMULATED}"
    if base and variant and base[-1].stopping_rule != variant[-1].stopping_rule:
        for record in (each for each in (base[-1], variant[-1]) if not each.comparable):
            return Status.UNSUPPORTED, f"{record.setting} does less work: it {record.stopping_rule}"
    return status, "" if all(min(each.times_ms) for each in (*base, *variant)) else _TOO_SHORT


def caveats(base: Record, variant: Record) -> tuple[str, ...]:
    applies = {
        "only a part of the answer is revealed, and so checked": (
            Status.PARTIAL in (base.status, variant.status)
        ),
        "the two clocks do not cover the same work": (
            (base.clock and base.clock.kind) != (variant.clock and variant.clock.kind)
        ),
        "the stopping rules differ": base.stopping_rule != variant.stopping_rule,
        "some samples are cold": base.cold or variant.cold,
        "the two were measured on different machines": base.machine.id != variant.machine.id,
    }
    return tuple(caveat for caveat in applies if applies[caveat])


def _by_source(records: Sequence[Record]) -> dict[object, list[float]]:
    samples: dict[object, list[float]] = defaultdict(list)
    for record in records:
        samples[record.source] += record.times_ms
    return samples
