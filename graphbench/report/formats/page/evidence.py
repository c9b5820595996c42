"""The evidence that the HTML page shows for a number: facts about it, and its raw samples."""

from __future__ import annotations

from graphbench.report.cell import Cell
from graphbench.report.grouping import Column
from graphbench.report.metrics import FIRST_ANSWER
from graphbench.report.summary import Row, Section
from graphbench.results.record import Record
from graphbench.stats.caveats import in_order
from graphbench.stats.equal_work import explanation
from graphbench.status import Status
from graphbench.text import counted, figure, joined, qualified

SAMPLES_HEADER = ("round", "source", "warm-up", "timed", "disturbed, counted", "set aside", "peak")

_SEEN = {
    Status.VERIFIED: "all of it",
    Status.PARTIAL: "a part: see the reason",
    Status.UNCHECKED: "none of it was checked",
}


def of_cell(section: Section, row: Row, column: Column) -> dict[str, object]:
    cell = row.cells[column]
    records, last = cell.records, cell.records[-1]
    checked = sum(record.answers_checked or 0 for record in records)
    processor = last.device or last.machine.cpu
    libraries = [f"{name} {version}" for name, version in last.versions.items()]
    facts = {
        "verdict": cell.status.value,
        "reason": cell.detail,
        "traceback": next((record.traceback for record in records if record.traceback), ""),
        "reference": ", ".join(dict.fromkeys(r.reference for r in records if r.reference)),
        "answer seen": _SEEN.get(cell.status, ""),
        "answers checked": f"{checked:,}" if checked else "",
        "caveats": joined(*map(str, in_order(cell.caveats))),
        "disturbance": joined(*cell.disturbances) or _no_disturbance(last),
        "setting": last.setting,
        "version": qualified(str(last.version), libraries) if last.version else "",
        "machine": f"{last.machine.host}, {counted(last.threads, 'thread')}, {processor}",
        "clock": f"{last.clock.kind}: {last.clock.covers}" if last.clock else "",
        "stopping rule": last.stopping_rule or "",
        "graph": f"{last.graph.vertices:,} vertices, {last.graph.arcs:,} arcs",
        "in reading it": joined(*last.graph.notes),
        "driver's notes": joined(*(note for note in last.notes if note not in last.graph.notes)),
    }
    if cell.quality:
        by_seed = cell.quality.by_seed.items()
        facts[cell.quality.name] = ", ".join(f"{q:z.4f} (seed {seed})" for seed, q in by_seed)
    if cell.steps:
        facts["at equal work"] = explanation(column.name, cell.steps)
    if section.metric is FIRST_ANSWER and (queries := row.queries_to_pay_off(column)):
        facts["pays off"] = f"from query {queries:,}, against the study's first to answer"
    facts |= statistics(cell)
    lines = {
        n: text.splitlines() if n == "traceback" else [text] for n, text in facts.items() if text
    }
    return {
        "title": f"{column.name}: {section.title} on {row.name}",
        "facts": list(lines.items()),
        "samples": [_samples(record) for record in records if record.times_ms],
    }


def statistics(cell: Cell) -> dict[str, str]:
    """The figures of a cell's runs as they were measured, each with its unit."""
    if not cell.runs:
        return {}
    timing = cell.runs.timing
    figures = {
        "warm-up": _amount(timing.warmup_ms, "ms"),
        "min": _amount(timing.min_ms, "ms"),
        "median": _amount(timing.median_ms, "ms"),
        "mean": _amount(timing.mean_ms, "ms"),
        "std dev": _amount(timing.stddev_ms, "ms"),
        "MTEPS": _amount(cell.mteps, ""),
        "iterations": f"{cell.iterations:,}" if cell.iterations else "",
        "build": _amount(timing.build_ms, "ms") or "not known",
        "peak memory": _megabytes(timing.peak_memory_bytes) or "not known",
        "GPU memory": _megabytes(timing.device_memory_bytes),
    }
    return {name: text for name, text in figures.items() if text}


def _amount(value: float | None, unit: str) -> str:
    return "" if value is None else f"{figure(value)} {unit}".strip()


def _megabytes(size_bytes: float | None) -> str:
    return _amount(size_bytes / 1e6 if size_bytes else None, "MB")


def _no_disturbance(record: Record) -> str:
    if not record.times_ms:
        return ""
    return "not known" if record.disturbed is None else "none seen"


def _samples(record: Record) -> list[str]:
    marked = record.disturbed or []
    clean = [ms for place, ms in enumerate(record.times_ms) if place not in marked]
    kinds = record.warmup_ms, clean, [record.times_ms[p] for p in marked], record.set_aside_ms
    source = "" if record.source is None else str(record.source)
    texts = ("  ".join(f"{ms:.5g}" for ms in times) for times in kinds)
    return [str(record.round), source, *texts, _megabytes(record.known_peak_bytes)]
