"""What a report can rank by: the time of a run, the time to the first answer, or memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from graphbench.results.record import Record


@dataclass(frozen=True)
class Metric:
    name: str
    noun: str
    upper_bound: Callable[[list[Record]], float | None] = lambda _: None  # if there is no sample
    definition: str = ""
    reminder: str = ""  # goes beside the answer, where a reader may have meant another metric
    unit: str = "ms"
    ratio: str = "speed-up"
    best_phrase: str = "is fastest"
    gain_phrase: str = "is {}× as fast as"


def _highest_bound_mb(records: list[Record]) -> float | None:
    """Earlier releases could store only an upper bound on the peak of a small program."""
    return max(record.peak_memory_bytes or 0 for record in records) / 1e6 or None


RUN = Metric(
    "run",
    "time",
    reminder="Times are warm: the graph is already loaded. To rank by a cold start or by memory, "
    "use report --metric first-answer or --metric memory.",
)
FIRST_ANSWER = Metric(
    "first-answer",
    "time to the first answer",
    definition="The time to the first answer is loading the graph into the system, building it, "
    "and one cold run, once a round. Importing a library and parsing the user's file are left out. "
    "For a program it is the time from start to exit, minus every run after the first. That "
    "includes reading its file and writing or checking its answer.",
    best_phrase="answers first",
)
MEMORY = Metric(
    "memory",
    "peak memory",
    upper_bound=_highest_bound_mb,
    definition="Peak memory is the most that was resident in the host's memory. For a library it "
    "includes Python and the canonical graph. For a program it is that of its largest process.",
    unit="MB",
    ratio="saving",
    best_phrase="needs the least memory",
    gain_phrase="needs {}× less memory than",
)
METRICS = {metric.name: metric for metric in (RUN, FIRST_ANSWER, MEMORY)}
