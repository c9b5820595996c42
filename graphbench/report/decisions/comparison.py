"""A comparison, as sentences and a table for people and as JSON for programs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from graphbench.decide.comparison import Comparison, WorkloadComparison
from graphbench.report.decisions import TONES, DecisionReport
from graphbench.report.metrics import FIRST_ANSWER, MEMORY, METRICS, RUN
from graphbench.report.privacy import Redactor
from graphbench.report.shrink_commands import commands_for
from graphbench.report.tables import (
    StyledText,
    TableLine,
    TextTable,
    speedup_text,
    status_text,
)
from graphbench.stats.decision import Decision, resolution
from graphbench.stats.quality import QUALITY_MARGIN, QualityChange
from graphbench.stats.samples import STATISTICS
from graphbench.stats.speedup import MIN_ROUNDS, Speedup, ratio
from graphbench.text import figure, listed

NOT_INTERLEAVED = (
    "These runs were not interleaved, so whatever changed on the machine between them counts as "
    "a difference between the two, and the intervals do not cover it."
)

_OTHER_STATISTICS = ("min", "median", "max")


@dataclass(frozen=True)
class _Wording:
    """How a comparison by one metric is put into words."""

    caption: str
    claim: str = "{variant} has {ratio} the speed of {base}"
    ratio: str = "speed-up"
    verdicts: Mapping[Decision, str] = field(default_factory=dict)  # where the usual word is wrong
    is_inverted: bool = False  # the ratio shown is the variant's over the base's

    def verdict(self, decision: Decision) -> str:
        return self.verdicts.get(decision, decision.value)

    def verdict_text(self, decision: Decision) -> StyledText:
        return StyledText(self.verdict(decision), tone=TONES[decision])

    def ratio_text(self, speedup: Speedup) -> StyledText:
        if self.is_inverted:
            ends = speedup.interval and (1 / speedup.interval[1], 1 / speedup.interval[0])
            speedup = Speedup(1 / speedup.estimate, ends)
        return speedup_text(speedup)


_WORDINGS = {
    RUN.name: _Wording("Speed-ups over {base}, by the {statistic} of each source's runs"),
    FIRST_ANSWER.name: _Wording(
        "Speed-ups over {base} to the first answer. Each figure is the {statistic} over the rounds",
        "{variant} reaches its first answer at {ratio} the speed of {base}",
    ),
    MEMORY.name: _Wording(
        "Peak memory as a multiple of {base}'s. Each figure is the {statistic} over the rounds",
        "{variant} needs {ratio} the memory of {base}",
        "memory",
        {Decision.FASTER: "smaller", Decision.SLOWER: "larger"},
        is_inverted=True,
    ),
}


def view(comparison: Comparison, *, redact: bool = True) -> DecisionReport:
    if redact:
        comparison = Redactor().comparison(comparison)
    workloads, options, wording = comparison.workloads, comparison.options, _wording(comparison)
    verdict = wording.verdict_text(comparison.verdict)
    columns = [f"by {name}" for name in _OTHER_STATISTICS]
    if options.is_by_process:
        columns = [f"{side}, {METRICS[options.metric].unit}" for side in ("base", "variant")]
    groups = [[_line(comparison, workload) for workload in workloads]]
    if len(workloads) > 1 and comparison.speedup:
        blanks, overall = [StyledText()] * len(columns), wording.ratio_text(comparison.speedup)
        groups.append([[StyledText("overall"), *blanks, overall, StyledText(), verdict]])
    unit = "pairs" if comparison.is_interleaved else "rounds"
    header = ["workload", *columns, wording.ratio, unit, "verdict"]
    caption = wording.caption.format(base=comparison.base, statistic=options.statistic)
    caption += ". With 95% confidence, every ratio is in its interval."
    if any(workload.quality for workload in workloads):
        header.insert(-1, "quality")
        caption += " Quality is the change in the mean, with its interval."
        changes = (_quality_text(workload.quality) for workload in workloads)
        for line in chain(*groups):
            line.insert(-1, next(changes, StyledText()))  # the overall line has none
    table = TextTable("", caption, header, 1, groups)
    remarks = remarks_on(comparison)
    if not comparison.is_interleaved:
        remarks.append(NOT_INTERLEAVED)
    if comparison.has_failed:
        headline = status_text(comparison.status)
        cause = f"{comparison.variant} cannot be compared with {comparison.base}."
        shown = None if all(workload.has_failed for workload in workloads) else table
        return DecisionReport(headline, cause, shown, remarks, commands_for(comparison.records))
    return DecisionReport(verdict, _sentence(comparison), table, remarks)


def fields(comparison: Comparison) -> dict[str, Any]:
    return unredacted_fields(Redactor().comparison(comparison)) | {"spent_s": comparison.spent_s}


def unredacted_fields(comparison: Comparison) -> dict[str, Any]:
    wording, metric = _wording(comparison), METRICS[comparison.options.metric]
    return {
        "base": comparison.base,
        "variant": comparison.variant,
        "metric": metric.name,
        "verdict": wording.verdict(comparison.verdict),
        **_speedup_fields(comparison.speedup),
        "status": comparison.status.value,
        "margin_percent": round(comparison.options.margin * 100, 9),
        "statistic": comparison.options.statistic,
        "interleaved": comparison.is_interleaved,
        "workloads": [
            {
                "algorithm": workload.algorithm,
                "graph": workload.graph,
                "verdict": wording.verdict(comparison.verdict_on(workload)),
                **_speedup_fields(workload.speedup),
                **_figures(workload, metric.unit.lower()),
                "observations": workload.speedup.rounds if workload.speedup else 0,
                "status": workload.status.value,
                "detail": workload.detail,
                "cut_off": workload.is_cut_off,
                "notes": workload.notes,
                "quality": quality_fields(workload.quality),
            }
            for workload in comparison.workloads
        ],
    }


def quality_fields(change: QualityChange | None) -> dict[str, Any] | None:
    if change is None:
        return None
    gain, radius = change.gain, change.radius
    return {
        "name": change.base.name,
        "base": change.base.mean,
        "base_stddev": change.base.stddev,
        "variant": change.variant.mean,
        "variant_stddev": change.variant.stddev,
        "interval": None if radius is None else [gain - radius, gain + radius],
    }


def _quality_text(change: QualityChange | None) -> StyledText:
    if change is None:
        return StyledText()
    aside = "" if change.radius is None else f"±{change.radius:.4f}"
    return StyledText(f"{change.gain:+z.4f}", aside)


def _figures(workload: WorkloadComparison, unit: str) -> dict[str, float | None]:
    keys = [f"base_{unit}", f"variant_{unit}", *(f"{name}_speedup" for name in _OTHER_STATISTICS)]
    if not workload.samples:
        return dict.fromkeys(keys)
    return dict(zip(keys, [*_values(workload), *_ratios(workload)], strict=True))


def _values(workload: WorkloadComparison) -> list[float]:
    """The base's figure and the variant's, on the sources that they share."""
    if not workload.samples:
        return []
    shared = workload.samples[0].sources & workload.samples[1].sources
    return [side.value_on(shared) for side in workload.samples]


def _ratios(workload: WorkloadComparison) -> list[float]:
    samples = workload.samples
    return [ratio(*samples, STATISTICS[name]) for name in _OTHER_STATISTICS] if samples else []


def _speedup_fields(speedup: Speedup | None) -> dict[str, Any]:
    least = resolution(speedup)
    return {
        "speedup": speedup.estimate if speedup else None,
        "interval": speedup.interval if speedup else None,
        "detectable_percent": None if least is None else least * 100,
    }


def _sentence(comparison: Comparison) -> str:
    speedup, workloads, wording = comparison.speedup, comparison.workloads, _wording(comparison)
    regression = ""
    if comparison.slower and len(workloads) > 1:
        worse = wording.verdict(Decision.SLOWER)
        regression = f" It is {worse} in {listed(map(_name, comparison.slower))}."
    for workload in comparison.poorer:
        regression += f" Its answers are poorer in {_name(workload)}."
    if speedup is None:
        untimed = [_name(workload) for workload in workloads if not workload.speedup]
        where = f" in {listed(untimed)}" if len(untimed) < len(workloads) else ""
        return (
            f"{comparison.variant} could not be timed against {comparison.base}{where}.{regression}"
        )
    mean = f", as a geometric mean over {len(workloads)} workloads" if len(workloads) > 1 else ""
    names = {"base": comparison.base, "variant": comparison.variant}
    sentence = f"{wording.claim.format(**names, ratio=wording.ratio_text(speedup))}{mean}."
    if speedup.interval is None:
        sentence += " That is too little measuring to say how sure."
    if comparison.verdict is Decision.SAME:
        sentence += f" That is within the {comparison.options.margin * 100:g}% margin."
    return sentence + regression


def remarks_on(comparison: Comparison) -> list[str]:
    """The workloads' remarks. One that applies to several workloads is given once."""
    places: dict[str, list[str]] = defaultdict(list)
    for workload in comparison.workloads:
        remarks = [
            workload.detail,
            _quality_remark(workload),
            _doubt(comparison, workload),
            *workload.notes,
        ]
        for remark in filter(None, remarks):
            places[remark].append(_name(workload))
    return [f"{listed(names)}: {remark}." for remark, names in places.items()]


def _quality_remark(workload: WorkloadComparison) -> str:
    if not (change := workload.quality):
        return ""
    if change.allows_loss and not change.is_poorer:
        return f"it has {change}, and a loss of over {QUALITY_MARGIN:.0%} could not be ruled out"
    return f"it has {change}"


def _doubt(comparison: Comparison, workload: WorkloadComparison) -> str:
    is_open = comparison.verdict_on(workload) is Decision.INCONCLUSIVE
    if not (is_open and workload.speedup) or comparison.status.is_discredited:
        return ""
    more = "Raise --budget" if comparison.is_interleaved else "Run more --rounds"
    if workload.looks_poorer:
        return f"it looks poorer, which may be chance. {more}"
    if (least := resolution(workload.speedup)) is None:
        too_few = "pairs" if comparison.is_interleaved else f"rounds (it takes {MIN_ROUNDS})"
        return f"too few {too_few} for an interval, so no change could have been detected. {more}"
    change = max(least, comparison.options.margin)
    return f"too noisy to detect a change of under about {change:.0%}. {more}"


def _line(comparison: Comparison, workload: WorkloadComparison) -> TableLine:
    name, speedup, blank = StyledText(_name(workload)), workload.speedup, StyledText()
    wording = _wording(comparison)
    verdict = wording.verdict_text(comparison.verdict_on(workload))
    if workload.has_failed:
        verdict = status_text(workload.status)
    if comparison.options.is_by_process:
        figures = [StyledText(figure(value)) for value in _values(workload)] or [blank] * 2
    else:
        figures = [StyledText(f"{figure(gain)}×") for gain in _ratios(workload)] or [blank] * 3
    if speedup is None:
        return [name, *figures, blank, blank, verdict]
    count = StyledText(str(speedup.rounds or ""))
    return [name, *figures, wording.ratio_text(speedup), count, verdict]


def _name(workload: WorkloadComparison) -> str:
    return f"{workload.algorithm} on {workload.graph}"


def _wording(comparison: Comparison) -> _Wording:
    return _WORDINGS[comparison.options.metric]
