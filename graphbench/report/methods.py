"""The methods paragraph, written from what the records say was done."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graphbench import algorithms
from graphbench.graph.sources import RULES
from graphbench.orders import GIVEN, ORDERS, in_order
from graphbench.report.findings import equal_work, own_code
from graphbench.report.summary import STATISTIC_WORDS, Summary
from graphbench.results.record import BUSY_CORES, Machine, Record
from graphbench.stats.caveats import Caveat
from graphbench.stats.quality import QUALITY_MARGIN
from graphbench.stats.speedup import CONFIDENCE, MIN_ROUNDS, SLOWEST_ROUND
from graphbench.status import CERTIFICATE, Status
from graphbench.text import byte_size, counted, duration, listed, qualified

_HARNESS = ("graphbench", "python")


@dataclass(frozen=True)
class Methods:
    paragraph: str
    commands: list[str]


def methods(summary: Summary) -> Methods:
    cells = [cell for *_, cell in summary.cells()]
    records = [record for cell in cells for record in cell.records]
    examples = [cell.records[-1] for cell in cells]  # a cell's records share their provenance
    timed = [cell.records[-1] for cell in cells if cell.runs]
    sentences = [
        *_environment(examples, records),
        *_settings(summary),
        *own_code(summary.columns),
        *_graphs(summary, examples),
        *_protocol(summary, records),
        *_disturbance(records),
        *_checks(records),
        *_unchecked(summary),
        *_clocks(timed),
        *_remarks(summary),
        *_tuning(summary.tunings, examples),
    ]
    commands = dict.fromkeys(record.command for record in records)
    if any("dir-1/" in (command or "") for command in commands):
        sentences.append("In the commands, names such as dir-1 stand for private folders.")
    return Methods(" ".join(sentences), [command for command in commands if command])


def setup(summary: Summary) -> str:
    """The threads and the processors, for a caption."""
    examples = [cell.records[-1] for *_, cell in summary.cells()]
    threads = _span([record.threads for record in examples], "thread")
    processors = [record.machine.cpu for record in examples]
    processors += [record.device for record in examples if record.device]
    return f"with {threads} allowed, on {_distinct(processors)}"


def _environment(examples: list[Record], records: list[Record]) -> Iterable[str]:
    nodes: dict[str, list[Machine]] = defaultdict(list)
    for machine in dict.fromkeys(record.machine for record in records):
        nodes[machine.id].append(machine)
    machines = _distinct(map(_machine, nodes.values()))
    days = {record.started_at[:10] for record in records}
    when = f"on {min(days)}" if len(days) == 1 else f"from {min(days)} to {max(days)}"
    threads = _span([record.threads for record in examples], "thread")
    harness = _distinct(record.versions["graphbench"] for record in examples)
    if pythons := [record.versions["python"] for record in examples if "python" in record.versions]:
        harness += f" (Python {_distinct(pythons)})"
    yield f"Measured {when} with graphbench {harness} on {machines}."
    yield f"Each system could use {threads}."
    if devices := [_gpu(record) for record in examples if record.device]:
        yield f"The GPU was {_distinct(devices)}."
    if (busiest := max(record.busy_cores or 0 for record in records)) >= BUSY_CORES:
        yield f"Meanwhile, other processes kept up to {busiest:g} of the cores busy."
    if systems := [_system(record) for record in examples if record.version]:
        yield f"The systems were {_distinct(systems)}."


def _settings(summary: Summary) -> Iterable[str]:
    """Which setting ran where, for each column that has several."""
    for column in (column for column in summary.columns if len(column.settings) > 1):
        places: dict[str, list[str]] = defaultdict(list)
        for section in summary.sections:
            ran = {
                r.name: r.cells[column].records[0].setting
                for r in section.rows
                if column in r.cells
            }
            for setting in dict.fromkeys(ran.values()):
                graphs = [graph for graph in ran if ran[graph] == setting]
                where = f" on {listed(graphs)}" if len(graphs) < len(ran) else ""
                places[setting].append(section.algorithm + where)
        clauses = (f"{setting} in {listed(where)}" for setting, where in places.items())
        yield f"{column.name} stands for {'; and for '.join(clauses)}."


def _machine(nodes: list[Machine]) -> str:
    hosts = dict.fromkeys(node.host for node in nodes)
    node = nodes[-1]
    facts = f"{node.cpu}, {counted(node.cores, 'core')}, {byte_size(node.memory_bytes)}, {node.os}"
    if len(hosts) > 1:
        facts = f"identical nodes, counted as one machine: {facts}"
    return f"{listed(hosts)} ({facts})"


def _gpu(record: Record) -> str:
    gpu = record.gpu or {}
    facts = [
        gpu.get("driver") and f"driver {gpu['driver']}",
        gpu.get("max_sm_mhz") and f"up to {gpu['max_sm_mhz']} MHz",
    ]
    known = ", ".join(filter(None, facts))
    return f"{record.device} ({known})" if known else str(record.device)


def _system(record: Record) -> str:
    libraries = [f"{name} {v}" for name, v in record.versions.items() if name not in _HARNESS]
    system = f"{record.setting} {record.version}"
    if record.driver_display_name:
        return qualified(record.driver_display_name, [system, *libraries])
    return qualified(system, libraries)


def _driver(record: Record) -> str:
    return record.driver_display_name or record.driver


def _graph(record: Record) -> str:
    graph = record.graph
    size = (
        counted(graph.arcs, "arc")
        if graph.directed
        else counted(graph.arcs // 2, "undirected edge")
    )
    real_name = [graph.name] if record.shown_graph != graph.name else []
    return qualified(record.shown_graph, [*real_name, f"{graph.vertices:,} vertices", size])


def _graphs(summary: Summary, examples: list[Record]) -> Iterable[str]:
    graphs = _distinct(map(_graph, examples))
    yield f"All systems got the same graphs, without self-loops or duplicate edges: {graphs}."
    for name, notes in dict.fromkeys(
        (record.shown_graph, record.graph.notes) for record in examples
    ):
        facts = "; ".join(note.partition("; --")[0] for note in notes)  # without hints of options
        if notes:
            yield f"When {name} was read: {facts}."
    if (orders := list(dict.fromkeys(record.order for record in examples))) != [GIVEN]:
        ways = listed(f"{ORDERS.get(order, 'anew')} ({order})" for order in orders)
        yield f"The vertices were numbered {ways}, which changes no source and no weight."
    weights = {
        "file": "the graph's own weights",
        "abs": "the absolute values of the graph's weights",
        "unit": "unit weights",
        "random": "seeded integer weights from 1 to 255",
    }
    by_weights: dict[str, list[str]] = defaultdict(list)
    for record in examples:
        if record.weights:
            by_weights[weights[record.weights]].append(record.shown_graph)
    weighted = [section.title for section in summary.sections if section.example.weights]
    if len(by_weights) == 1:
        yield f"{_distinct(weighted)} used {next(iter(by_weights))}."
    elif by_weights:
        kinds = "; ".join(f"{kind} on {_distinct(names)}" for kind, names in by_weights.items())
        yield f"{_distinct(weighted)} used {kinds}."
    for section in summary.sections:
        if section.example.definition:
            own = (c.records[0].definition for row in section.rows for c in row.cells.values())
            yield from dict.fromkeys(each.sentence(section.algorithm) for each in own if each)
        elif section.example.algorithm in algorithms.ALGORITHMS:
            yield from filter(None, [algorithms.named(section.algorithm).definition])
        if section.scaled:
            yield equal_work(section.scaled)
        if section.has_unequal_steps:
            yield f"In {section.algorithm}, the systems took different numbers of iterations."


def _protocol(summary: Summary, records: list[Record]) -> Iterable[str]:
    timed = [(cell.runs.timing, cell.records[0]) for *_, cell in summary.cells() if cell.runs]
    if not timed:
        return
    if sources := [timing.sources for timing, record in timed if record.source is not None]:
        graphs: dict[str, list[str]] = defaultdict(list)
        for record in records:
            if record.source_rule in RULES:
                graphs[RULES[str(record.source_rule)]].append(record.shown_graph)
        drawn = "".join(
            f"; on {_distinct(names)}, {rule}" if len(graphs) > 1 else f", {rule}"
            for rule, names in graphs.items()
        )
        yield f"Searches started from {_span(sources, 'source')} on each graph{drawn}."
    if any(record.made_by in ("compare", "history") for record in records):
        yield (
            "Where two systems were compared as a pair, both stayed loaded and took turns to run, "
            "while the threads of the other slept."
        )
    shapes = {
        (len(record.warmup_ms), len(record.times_ms)) for record in records if record.times_ms
    }
    warmups, runs = zip(*shapes, strict=True)
    rounds = [timing.rounds for timing, _ in timed]
    yield (
        f"Each measurement had {_span(rounds, 'round')}. A round starts a fresh process, and "
        f"makes {_span(warmups, 'warm-up run')} and {_span(runs, 'timed run')}. Building the graph "
        f"was timed separately. The time given is the {STATISTIC_WORDS[summary.statistic]} of the "
        "timed runs" + (", averaged over sources." if max(sources, default=1) > 1 else ".")
    )
    if summary.metric.definition:
        yield summary.metric.definition
    yield (
        f"A {summary.metric.ratio} is the ratio of two systems' figures"
        + (", on the sources that both ran. " if sources else ". ")
        + (
            f"Its {CONFIDENCE:.0%} confidence interval is Welch's, computed over the rounds, "
            f"with the slowest round capped at {SLOWEST_ROUND:g} times the second slowest."
            if max(rounds) >= MIN_ROUNDS
            else "There were too few rounds for confidence intervals."
        )
    )


def _disturbance(records: list[Record]) -> Iterable[str]:
    timed = [record for record in records if record.times_ms]
    if pinned := {tuple(record.cores) for record in timed if record.cores}:
        sets = (f"core{'s' if len(c) > 1 else ''} {listed(map(str, c))}" for c in sorted(pinned))
        yield f"The measuring processes were pinned to {', or to '.join(sets)}."
    aside = sum(len(record.set_aside_ms) for record in timed)
    kept = sum(len(record.disturbed or ()) for record in timed)
    if aside:
        yield (
            f"graphbench discarded and repeated {counted(aside, 'run')} that had to compete with "
            "other processes for the CPU."
        )
    if kept:
        total = sum(len(record.times_ms) for record in timed)
        yield (
            f"Of the {counted(total, 'timed run')} in the results, {kept:,} had to compete with "
            "other processes for the CPU, and may be too slow."
        )
    if unknown := [_driver(record) for record in timed if record.disturbed is None]:
        yield f"It is not known whether other processes slowed {_distinct(unknown)}."


def _checks(records: list[Record]) -> Iterable[str]:
    counts = Counter(record.status for record in records)
    exact = [record for record in records if not record.quality]
    references = sorted({record.reference for record in exact if record.reference})
    outcomes = listed(
        f"{counts[status]:,} {status.replace('_', ' ')}" for status in Status if status in counts
    )
    if references:
        ranked = [record for record in exact if record.status.ranked]
        run_counts = [len(r.warmup_ms) + len(r.times_ms) + len(r.set_aside_ms) for r in ranked]
        checked = sum(map(min, run_counts, (record.answers_checked or 1 for record in ranked)))
        whose = f"{checked:,} of the {sum(run_counts):,} verified or partial runs"
        if checked == sum(run_counts):
            whose = "every verified or partial run" if Status.UNCHECKED in counts else "every run"
        defining = [_driver(r) for r in exact if r.definition and r.reference == r.setting]
        unless = defining and f", except where {_distinct(defining)} defines the right answer"
        ways = ["proved right by a certificate"] if CERTIFICATE in references else []
        if systems := ", ".join(name for name in references if name != CERTIFICATE):
            ways.append(f"compared with those of a reference implementation ({systems})")
        yield (
            f"The answers of {whose}, warm-up included, were {' or '.join(ways)}. "
            f"No system was used to check itself{unless or ''}."
        )
        if checked < sum(run_counts):
            yield "Where a system reveals only its last run's answer, only that was checked."
    if qualities := [record.quality.name for record in records if record.quality]:
        yield (
            "For problems with no single right answer, graphbench computed the "
            f"{_distinct(qualities)} of each answer. A system is not ranked where that was "
            f"clearly more than {QUALITY_MARGIN:.0%} lower than another system's."
        )
    yield f"Counting each source and round separately, the outcomes were {outcomes}."


def _unchecked(summary: Summary) -> Iterable[str]:
    if names := [column.name for *_, column, c in summary.cells() if Caveat.UNCHECKED in c.caveats]:
        yield f"Times of {_distinct(names)} are ranked although their answers were not checked."


def _clocks(timed: list[Record]) -> Iterable[str]:
    clocks: dict[str, list[str]] = defaultdict(list)
    for record in timed:
        if record.clock:
            clocks[record.clock.covers].append(_driver(record))
    for covers, drivers in clocks.items():
        yield f"For {_distinct(drivers)}, the clock covers {covers}."


def _remarks(summary: Summary) -> Iterable[str]:
    """The drivers' own notes. A note that holds on only some graphs names those graphs."""

    def place(record: Record) -> str:
        return in_order(record.shown_graph, record.order)

    graphs: dict[tuple[str, str], set[str]] = defaultdict(set)
    remarked_in: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for _, _, column, cell in summary.cells():
        if not cell.runs:
            continue
        record = cell.records[-1]
        graphs[column.family_name, record.problem].add(place(record))
        rule = [f"it {record.stopping_rule}"] if record.stopping_rule else []
        for remark in (*(note for note in record.notes if note not in record.graph.notes), *rule):
            remarked_in[column.family_name, remark].append(record)
    clauses: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (driver, remark), records in remarked_in.items():
        names = dict.fromkeys(map(place, records))
        everywhere = all(graphs[driver, record.problem] <= names.keys() for record in records)
        problems = _distinct(record.problem for record in records)
        clauses[driver, problems].append(remark if everywhere else f"{remark} ({listed(names)})")
    for (driver, problems), remarks in clauses.items():
        yield f"In {driver}'s {problems}, {'; '.join(remarks)}."


def _tuning(tunings: Sequence[Record], examples: list[Record]) -> Iterable[str]:
    """Say which drivers were tuned, since that gives them an advantage over the others."""
    shown = {record.driver: _driver(record) for record in examples}
    with_parameters = {record.driver for record in examples if record.params}
    tuned: dict[str, list[Record]] = defaultdict(list)
    for record in tunings:
        if record.driver in shown:
            tuned[record.driver].append(record)
    for driver, records in tuned.items():
        per_run = {record.run: record.tuning for record in records if record.tuning}.values()
        spent, budget = (sum(tuning[key] for tuning in per_run) for key in ("spent_s", "budget_s"))
        yield (
            f"{shown[driver]} was tuned for {_distinct(record.problem for record in records)} on "
            f"{_distinct(record.shown_graph for record in records)}, trying "
            f"{counted(len({record.setting for record in records}), 'setting')} in "
            f"{duration(spent)} of a budget of {duration(budget)}"
            + ("." if driver in with_parameters else ", but is shown with its default setting.")
        )
    if tuned and (others := [name for driver, name in shown.items() if driver not in tuned]):
        yield f"No tuning is on record for {listed(others)}."


def _distinct(items: Iterable[str]) -> str:
    return listed(dict.fromkeys(items))


def _span(counts: Iterable[int], noun: str) -> str:
    ordered = sorted(counts)
    least, most = ordered[0], ordered[-1]
    return counted(most, noun) if least == most else f"{least:,} to {most:,} {noun}s"
