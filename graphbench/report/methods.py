"""The methods paragraph, written from what the records say was done."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from graphbench.algorithms.pagerank import DAMPING, TOLERANCE
from graphbench.report.summary import Summary
from graphbench.results.record import Record
from graphbench.results.statistics import CONFIDENCE, MIN_ROUNDS
from graphbench.status import Status
from graphbench.text import byte_size, counted, listed

_STATISTICS = {"median": "median", "min": "minimum", "mean": "mean"}


@dataclass(frozen=True)
class Methods:
    paragraph: str
    commands: list[str]


def methods(summary: Summary) -> Methods:
    cells = [cell for *_, cell in summary.cells()]
    records = [record for cell in cells for record in cell.records]
    examples = [cell.records[-1] for cell in cells]  # a cell's records share their provenance
    timed = [cell.records[-1] for cell in cells if cell.samples]
    sentences = [
        *_setting(examples, records),
        *_graphs(summary, examples),
        *_protocol(summary, records),
        *_checks(records),
        *_by_driver(timed),
    ]
    commands = dict.fromkeys(record.command for record in records)
    return Methods(" ".join(sentences), [command for command in commands if command])


def _setting(examples: list[Record], records: list[Record]) -> Iterable[str]:
    machines = _distinct(
        f"{m.host} ({m.cpu}, {counted(m.cores, 'core')}, {byte_size(m.memory_bytes)}, {m.os})"
        for m in (record.machine for record in examples)
    )
    days = {record.started_at[:10] for record in records}
    when = f"on {min(days)}" if len(days) == 1 else f"from {min(days)} to {max(days)}"
    threads = _span([record.threads for record in examples], "thread")
    harness = _distinct(record.versions["graphbench"] for record in examples)
    yield f"Measured {when} with graphbench {harness} on {machines}, with at most {threads}."
    if devices := [record.device for record in examples if record.device]:
        yield f"The GPU was {_distinct(devices)}."
    if systems := [_system(record) for record in examples if record.version]:
        yield f"The systems were {_distinct(systems)}."


def _system(record: Record) -> str:
    libraries = [f"{name} {v}" for name, v in record.versions.items() if name != "graphbench"]
    return f"{record.setting} {record.version} ({', '.join(libraries)})"


def _graphs(summary: Summary, examples: list[Record]) -> Iterable[str]:
    graphs = _distinct(
        f"{g.name} ({g.vertices:,} vertices, "
        + (f"{g.arcs:,} arcs)" if g.directed else f"{g.arcs // 2:,} undirected edges)")
        for g in (record.graph for record in examples)
    )
    yield f"Every system was given the same graphs, without self-loops or duplicates: {graphs}."
    weights = {
        "file": "the graph's own weights",
        "abs": "the absolute values of the graph's weights",
        "unit": "unit weights",
        "random": "seeded integer weights from 1 to 255",
    }
    by_weights: dict[str, list[str]] = defaultdict(list)
    for record in examples:
        if record.weights:
            by_weights[weights[record.weights]].append(record.graph.name)
    if len(by_weights) == 1:
        yield f"SSSP used {next(iter(by_weights))}."
    elif by_weights:
        yield f"SSSP used {'; '.join(f'{w} on {_distinct(g)}' for w, g in by_weights.items())}."
    if any(section.algorithm == "pr" for section in summary.sections):
        yield f"PageRank was unweighted, with damping {DAMPING}, to an L1 change of {TOLERANCE:g}."


def _protocol(summary: Summary, records: list[Record]) -> Iterable[str]:
    timed = [(cell.timing, cell.records[0]) for *_, cell in summary.cells() if cell.timing]
    if not timed:
        return
    if sources := [timing.sources for timing, record in timed if record.source is not None]:
        yield f"Searches started from {_span(sources, 'source')} a graph."
    shapes = {
        (len(record.warmup_ms), len(record.times_ms)) for record in records if record.times_ms
    }
    warmups, runs = zip(*shapes, strict=True)
    rounds = [timing.rounds for timing, _ in timed]
    yield (
        f"Each case had {_span(rounds, 'round')}, each in a fresh process, of "
        f"{_span(warmups, 'warm-up run')} and {_span(runs, 'timed run')}; building the graph was "
        f"not counted. A time is the {_STATISTICS[summary.statistic]} of the timed runs"
        + (", averaged over sources." if max(sources, default=1) > 1 else ".")
    )
    yield "Speed-ups are geometric means of ratios paired by source, " + (
        f"with {CONFIDENCE:.0%} Welch intervals over rounds."
        if max(rounds) >= MIN_ROUNDS
        else "with too few rounds for confidence intervals."
    )


def _checks(records: list[Record]) -> Iterable[str]:
    counts = Counter(record.status for record in records)
    references = sorted({record.reference for record in records if record.reference})
    outcomes = listed(f"{counts[status]:,} {status}" for status in Status if status in counts)
    if references:
        yield (
            f"Answers from timed runs were checked against another implementation "
            f"({', '.join(references)}), never a system's own."
        )
    yield f"The verdicts, one for each case and round, were {outcomes}."


def _by_driver(timed: list[Record]) -> Iterable[str]:
    clocks: dict[str, list[str]] = defaultdict(list)
    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for record in timed:
        if record.clock:
            clocks[record.clock.covers].append(record.driver)
        rule = [f"it {record.stopping_rule}"] if record.stopping_rule else []
        for remark in (*record.notes, *rule):
            remarks[record.driver, remark].append(record.algorithm)
    for covers, drivers in clocks.items():
        yield f"For {_distinct(drivers)}, the clock covers {covers}."
    for (driver, remark), algorithms in remarks.items():
        yield f"In {driver}'s {_distinct(algorithms)}, {remark}."


def _distinct(items: Iterable[str]) -> str:
    return listed(dict.fromkeys(items))


def _span(counts: Iterable[int], noun: str) -> str:
    ordered = sorted(counts)
    least, most = ordered[0], ordered[-1]
    return counted(most, noun) if least == most else f"{least:,} to {most:,} {noun}s"
