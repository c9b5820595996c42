"""A trend as sentences and tables, which each format then escapes and draws."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from graphbench.report.tables import StyledText, TextTable, Tone
from graphbench.report.trend.lines import Line, Point, Trend
from graphbench.stats.decision import Decision, resolution
from graphbench.stats.trend import LEAST_RUNS, MARGIN, Change
from graphbench.status import SEVERITY
from graphbench.text import counted, figure, listed

STEADY, TOO_FEW, TOO_NOISY = "steady", "too few runs", "too noisy"

_MOST_NOISE = 1.0  # a line on which a doubling would not show is not called steady
_MOST_NAMED = 3  # lines in one sentence
_SCREENFUL = 30  # lines
_SPARKLINE_POINTS = 14
_BARS = "▁▂▃▄▅▆▇█"
_LEAST_SPAN = 1.25  # of a sparkline, so that noise does not fill its height


def verdict(trend: Trend, line: Line) -> str:
    """In a word, how the line's last point compares with the recent ones."""
    last, change = line.points[-1], line.latest
    if not last.value:
        return last.cell.obstacle
    if line.is_poorer:
        return "poorer"
    if not (change and change.speedup.interval):
        return TOO_FEW
    if change.is_real:
        return direction(trend, change)
    return STEADY if (detectable(change) or math.inf) < _MOST_NOISE else TOO_NOISY


def direction(trend: Trend, change: Change) -> str:
    worse, better = ("slower", "faster") if trend.metric.unit == "ms" else ("larger", "smaller")
    return worse if change.after > change.before else better


def percent(change: Change) -> str:
    return f"{change.after / change.before - 1:+z,.0%}"


def when(trend: Trend, point: Point) -> str:
    if trend.by == "commit":
        return point.revision
    return point.started_at.strftime("%Y-%m-%d" if trend.is_daily else "%Y-%m-%d %H:%M UTC")


def findings(trend: Trend) -> list[str]:
    """Sentences, of which the first says whether the latest run differs from the recent ones."""
    if not trend.lines:
        return ["There is nothing to follow, since every case is unsupported."]
    run = "commit" if trend.by == "commit" else "run"
    subject = f"The latest {run}"
    if longest := max(trend.current, key=lambda line: len(line.points), default=None):
        subject += f" ({when(trend, longest.points[-1])})"
    noisy = [line for line in trend.current if verdict(trend, line) == TOO_NOISY]
    judged = [
        line
        for line in trend.current
        if line.latest and line.latest.speedup.interval and line not in noisy
    ]
    if news := changes_in_latest(trend):
        answer = f"{subject} differs from the recent ones: {_first_few(news)}."
    elif judged:
        noise = median(detectable(line.latest) or 0 for line in judged)
        answer = (
            f"{subject} does not differ from the recent ones, though a change of under "
            f"{noise:,.0%} would typically not show."
        )
    elif noisy:
        answer = f"{subject} cannot be judged."
    else:
        answer = (
            f"{subject} cannot be judged yet: that takes {LEAST_RUNS} {run}s with a checked "
            f"{trend.metric.noun}, of one driver and workload on one machine."
        )
    return [answer, *_qualifications(trend, judged, noisy, run)]


def changes_in_latest(trend: Trend) -> list[str]:
    """What has changed in the latest run: new failures first, and then the largest change."""
    failures = [
        f"{line} now ends as {verdict(trend, line)}"
        for line in _worst_first(trend.current)
        if _has_lost_its_figure(line)
    ]
    failures += [f"{line} gives poorer answers" for line in trend.current if line.is_poorer]
    changes = [(line, line.latest) for line in trend.current if line.latest and line.latest.is_real]
    changes.sort(key=lambda item: -abs(math.log(item[1].speedup.estimate)))
    return failures + [
        f"{line} is {direction(trend, change)} ({percent(change)}"
        + (", but was disturbed)" if line.points[-1].cell.is_disturbed else ")")
        for line, change in changes
    ]


def _has_lost_its_figure(line: Line) -> bool:
    *earlier, last = (point.cell for point in line.points)
    return not last.has_rank and bool(earlier) and earlier[-1].status is not last.status


def _worst_first(lines: list[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: -SEVERITY[line.points[-1].cell.status])


def _first_few(clauses: list[str]) -> str:
    more = [f"and {len(clauses) - _MOST_NAMED:,} more"] if len(clauses) > _MOST_NAMED else []
    return "; ".join(clauses[:_MOST_NAMED] + more)


def _qualifications(trend: Trend, judged: list[Line], noisy: list[Line], run: str) -> Iterator[str]:
    """What a reader who saw only the answer would otherwise get wrong."""
    if noisy:
        yield (
            f"The {run}s vary so much that even a doubling would not show for "
            f"{_first_few(list(map(str, noisy)))}. Store more {run}s, on a quiet machine, or leave "
            "out odd early ones with --since."
        )
    failed = [line for line in _worst_first(trend.current) if not line.points[-1].cell.has_rank]
    if old := [line for line in failed if not _has_lost_its_figure(line)]:
        clauses = [f"{line} ends as {verdict(trend, line)}" for line in old]
        yield f"It has no figure where {_first_few(clauses)}."
    if steps := [(line, step) for line in trend.lines for step in line.steps]:
        line, step = max(steps, key=lambda item: item[0].measured[item[1].place].started_at)
        which = f", which is the last of {len(steps):,} steps" if len(steps) > 1 else ""
        yield (
            f"Since {when(trend, line.measured[step.place])}, {line} has been "
            f"{direction(trend, step)} ({percent(step)}){which}."
        )
    if judged and (unjudged := len(trend.current) - len(judged) - len(noisy) - len(failed)):
        yield f"{counted(unjudged, 'line has', 'lines have')} too few figures to judge."
    if absent := len(trend.lines) - len(trend.current):
        yield f"{counted(absent, 'line is', 'lines are')} not in that {run}."


def detectable(change: Change | None) -> float | None:
    """The smallest rise, as a share, that would have been reported."""
    share = resolution(change.speedup) if change else None
    return None if share is None else max(share, MARGIN)


def notable(trend: Trend) -> list[Line]:
    """Of more lines than fit a screen, those that have a step or whose last point stands out."""
    if len(trend.lines) <= _SCREENFUL:
        return trend.lines
    quiet = STEADY, TOO_FEW, TOO_NOISY
    return [line for line in trend.lines if line.steps or verdict(trend, line) not in quiet]


def latest_tables(trend: Trend, lines: list[Line]) -> list[TextTable]:
    """For each algorithm, the last point of these lines against the recent ones."""
    groups: dict[str, dict[str, list[list[StyledText]]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        groups[line.algorithm][line.graph].append(_latest_row(trend, line))
    caption = f"{trend.statistic} {trend.metric.noun} in {trend.metric.unit}"
    header = ["graph", "driver", "trend", "recent", "latest", "change", "noise", "verdict"]
    return [
        TextTable(algorithm, caption, header, 3, list(by_graph.values()))
        for algorithm, by_graph in groups.items()
    ]


def _latest_row(trend: Trend, line: Line) -> list[StyledText]:
    last, change = line.points[-1], line.latest
    noise = detectable(change)
    tone: Tone = "bad" if last.has_failed else "quiet"
    if change and change.is_real:
        tone = "bad" if change.decision is Decision.SLOWER else "good"
    tone = "bad" if line.is_poorer else tone
    asides = ["disturbed"] if last.value and last.cell.is_disturbed else []
    asides += ["unchecked"] if last.value and not last.cell.status.ranked else []
    asides += [] if line in trend.current else [when(trend, last)]
    texts = [
        line.graph,
        line.column.name,
        sparkline(line),
        figure(change.before) if change else "",
        figure(last.value) if last.value else "",
        percent(change) if change else "",
        "" if noise is None else f"{noise:.0%}" if noise < 10 else ">999%",
    ]
    word = StyledText(verdict(trend, line), marks=", ".join(asides), tone=tone)
    return [*map(StyledText, texts), word]


def sparkline(line: Line) -> str:
    points = line.points[-_SPARKLINE_POINTS:]
    values = [point.value for point in points if point.value]
    low = min(values, default=1)
    span = max(max(values, default=1) / low, _LEAST_SPAN)

    def bar(point: Point) -> str:
        if not point.value:
            return "x" if point.has_failed else "·"
        return _BARS[round(math.log(point.value / low, span) * (len(_BARS) - 1))]

    return "".join(map(bar, points))


def events(trend: Trend) -> list[tuple[StyledText, str]]:
    """Every step, and the start of every stretch of failures, newest first: a word and the rest."""
    found: list[tuple[Point, StyledText, str]] = []
    for line in trend.lines:
        for step in line.steps:
            before, after = line.measured[step.place - 1 : step.place + 1]
            tone: Tone = "bad" if step.decision is Decision.SLOWER else "good"
            sizes = f"{figure(step.before)} to {figure(step.after)} {trend.metric.unit}"
            text = f"{line}: {sizes} ({percent(step)}). {cause(before, after)}"
            found.append((after, StyledText(direction(trend, step), tone=tone), text))
        for previous, point in zip([None, *line.points], line.points, strict=False):
            status = point.cell.status
            if point.has_failed and not (previous and previous.cell.status is status):
                found.append(
                    (point, StyledText(status, tone="bad"), f"{line}: {point.cell.detail}")
                )
    found.sort(key=lambda event: event[0].started_at, reverse=True)
    return [(word, f"{when(trend, point)}, {text}") for point, word, text in found]


def cause(before: Point, after: Point) -> str:
    """What the records show to have changed between two points."""
    old, new = _circumstances(before), _circumstances(after)
    changed = [
        f"{name} from {old.get(name) or 'none'} to {new.get(name) or 'none'}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    if {r.source for r in before.cell.records} != {r.source for r in after.cell.records}:
        changed.append("the sources")
    return f"Changed: {listed(changed)}" if changed else "The records show no cause"


def _circumstances(point: Point) -> dict[str, str | None]:
    record = point.record
    libraries = {name: version for name, version in record.versions.items() if name != "commit"}
    name = "commit" if "commit" in record.versions else "version"
    return {name: point.revision, **libraries, "system": record.machine.os, "label": record.label}


def note(trend: Trend) -> str:
    unit = "commit" if trend.by == "commit" else "run"
    return (
        f"The trend shows up to {_SPARKLINE_POINTS} {unit}s, with x for a failure. Noise is the "
        f"smallest change that would be reported, given how much the earlier {unit}s vary. A step "
        f"is a change of over {MARGIN:.0%} that lasted for two {unit}s or more."
    )
