"""What `graphbench report` does for --trend, and for the formats that feed a hosted trend."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from graphbench.cli import output
from graphbench.errors import InputError
from graphbench.report.formats import FEEDS
from graphbench.report.formats.trend import FORMATS, on_terminal, render
from graphbench.report.privacy import Redactor
from graphbench.report.summary import Summary
from graphbench.report.trend import feed
from graphbench.report.trend.lines import follow
from graphbench.results import identity
from graphbench.results.record import Record
from graphbench.text import listed

_RANKING_ONLY = ("--baseline", "--compact")
_NOT_FOR_FEEDS = (*_RANKING_ONLY, "--full", "--trend", "--group-by", "--rank-unchecked", "--plots")
_MANY_DAYS = 3


def check_options(output_format: str, given: Mapping[str, object]) -> None:
    """Refuse an option that would have no effect. `given` has each option's value by its flag."""
    if output_format in FEEDS:
        subject = f"--format {output_format} holds only the latest run's checked figures"
        refused: Sequence[str] = _NOT_FOR_FEEDS
    elif given["--trend"]:
        subject, refused = "--trend sets each driver only against its own past", _RANKING_ONLY
        if output_format not in FORMATS:
            raise InputError(
                f"--trend cannot be written as {output_format}. Choose from "
                f"{listed(FORMATS)}, or add --plots DIR for a paper's figures."
            )
    else:
        return
    if flags := [flag for flag in refused if given.get(flag)]:
        raise InputError(f"{subject}. Leave out {listed(flags)}.")


def report(
    records: Sequence[Record],
    stored: Sequence[Record],
    output_format: str,
    destination: Path | None,
    plots: Path | None,
    plot_formats: Sequence[str],
    *,
    full: bool,
    **options: Any,
) -> None:
    if others := {record.made_by for record in records} - {"run"}:
        raise InputError(
            f"--trend follows what `graphbench run` stored, and these records are of "
            f"{listed(sorted(others))}. Store some runs first, or use `graphbench history`."
        )
    if plots or not output.is_own_terminal(output_format, destination):
        records = list(map(Redactor(stored).record, records))
    trend = follow(records, **options)
    if plots:
        from graphbench.report.plots import drawing
        from graphbench.report.trend.plots import by_algorithm

        output.save_plots(dict(drawing.files(by_algorithm(trend).values(), plot_formats)), plots)
    if output_format == "table" and destination is None:
        output.show(on_terminal(trend, output.stdout.width, full=full))
    else:
        output.deliver(render(output_format, trend, full=full), destination)


def note_gaps_and_doubts(summary: Summary) -> None:
    sent = feed.latest_run(summary)
    for name, reason in sent.left_out.items():
        output.note(f"Leaving out {name}: {reason}.")
    for name in (benchmark.name for benchmark in sent.benchmarks if benchmark.is_disturbed):
        output.note(f"Sending {name}, though other work slowed it. If it alerts, measure again.")


def suggest(records: Sequence[Record]) -> None:
    """Point to --trend if the same thing was measured on several days."""
    days: dict[Hashable, set[str]] = defaultdict(set)
    for record in records:
        if record.made_by == "run":
            line = record.driver.partition("@")[0], identity.workload(record), record.machine.id
            days[line].add(record.started_at[:10])
    if (most := max(map(len, days.values()), default=0)) >= _MANY_DAYS:
        output.note(f"These runs are of {most:,} different days. --trend follows them over time.")
