"""How long to wait for an answer on a test graph before taking the system to hang."""

import math
import os
from collections.abc import Sequence

from graphbench.plan.plan import Plan
from graphbench.results.record import GraphFacts, Record

_MARGIN = 4
_LEAST_SHARE_OF_THE_TIMEOUT = 0.1  # so that raising --timeout always helps
_LEAST_SECONDS = 3


def allowance(seconds: float, growth: float = 1) -> float:
    """Ample time for a graph `growth` times as large as one that took `seconds`."""
    return _MARGIN * seconds * max(1, growth) ** 2


def slowdown() -> float:
    """How many times as long as on an idle machine things take now, by the load average."""
    return max(1, os.getloadavg()[0] / (os.cpu_count() or 1))


def timeout_for(plan: Plan, problem: str, graph: GraphFacts, records: Sequence[Record]) -> float:
    """The whole timeout until a problem has been answered, and then what those answers suggest."""
    answered = [(r.graph, s) for r in records if r.problem == problem and (s := seconds_of(r))]
    if not answered:
        return plan.timeout
    allowed = min(allowance(seconds, _size(graph) / _size(other)) for other, seconds in answered)
    slowest = max(seconds for _, seconds in answered)  # it may have compiled, and do so again
    least = max(_LEAST_SECONDS, _LEAST_SHARE_OF_THE_TIMEOUT * plan.timeout)
    wanted = max(allowed, allowance(slowest), least) * slowdown()
    return math.ceil(wanted) if wanted < plan.timeout - 1 else plan.timeout


def seconds_of(record: Record) -> float | None:
    """How long a case took to build and to run, or None if it gave no answer."""
    if record.elapsed_ms is None:
        return None
    return (record.elapsed_ms + (record.build_ms or 0)) / 1e3


def _size(graph: GraphFacts) -> int:
    return graph.vertices + graph.arcs
