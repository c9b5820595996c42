"""The 1.x dialect: --graph-file, and a line on stdout for each run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from graphbench.driver import (
    DAMPING,
    MAX_ITERATIONS,
    Answer,
    Clock,
    Output,
    Problem,
    Reading,
    StoppingRule,
    Unsupported,
)
from graphbench_drivers.gunrock import evidence

_CLOCK = Clock("tool", "the algorithm, timed on the host, without reset or readback")
# A relative change this small at every vertex implies graphbench's L1 change, so it is no looser.
_RULE = StoppingRule("relative", 1e-6)
_RANKS_FILE = "ranks.csv"
_INT32_MAX = 2**31 - 1
_UNREACHED = (_INT32_MAX, 2**32 - 1)  # distances are signed from 1.2 on, and depths never
_VALIDITY = {"bfs": "Label", "sssp": "Distance", "pr": "Rank"}


def require_supported(problem: Problem) -> None:
    if not problem.graph.arcs:
        raise Unsupported("Gunrock 1.x aborts on a graph with no edges")
    if not problem.graph.has_integer_weights or problem.graph.weight_range[1] >= _INT32_MAX:
        raise Unsupported(
            "Gunrock 1.x would cut these weights down to 32-bit integers. Use --weights unit|random"
        )


def arguments(algorithm: str, source: int | None, runs: int, graph_file: str) -> list[str]:
    flags: dict[str, object] = {
        "graph-type": "market",
        "graph-file": graph_file,
        "undirected": int(algorithm == "tc"),  # a symmetric file is mirrored either way
        "num-runs": runs,
        "validation": "last",
        "jsonfile": evidence.REPORT_FILE,
        # Its side files are trusted by name alone, and lose the weights.
        "read-from-binary": "false",
        "store-to-binary": "false",
    }
    if source is not None:
        flags["src"] = source
    if algorithm == "tc":  # its reference is a serial count, and the total is checked anyway
        flags |= {"quick": "true", "validation": "none"}
    if algorithm == "pr":
        # The vertex that it would add for the dangling ones corrupts its memory.
        flags["compensate"] = "false"
        flags |= {"delta": DAMPING, "threshold": f"{_RULE.threshold:f}", "max-iter": MAX_ITERATIONS}
        flags["output-filename"] = _RANKS_FILE
    return [f"--{name}={value}" for name, value in flags.items()]


def read(output: Output, problem: Problem) -> Reading:
    algorithm = problem.algorithm
    # The CPU reference prints "Run 0 elapsed" too, and pr puts a rule of = above that as well.
    *before, gpu_part = re.split(r"^={10,}\s*$", output.stdout, flags=re.MULTILINE)
    if not before:
        raise output.missing("GPU runs")
    times = re.findall(r"^Run \d+ elapsed: (\S+) ms", gpu_part, re.MULTILINE)
    samples_ms = output.numbers(times, "times").tolist()
    objection = ""
    if algorithm in _VALIDITY:
        validity = output.field(rf"{_VALIDITY[algorithm]} Validity:\s*(.+)", "verdict")
        if not validity.startswith("PASS"):
            objection = f"Gunrock's own validation says {validity}"
    if algorithm == "pr":  # every rank is at hand, so its check with another tolerance is a remark
        remarks = (objection,) if objection else ()
        return Reading(samples_ms, _ranks(output, problem), _CLOCK, remarks)

    report = evidence.report(output, "process-times")
    sizes = report.get("num-vertices"), report.get("num-edges")
    answer = _total(output, report, problem) if algorithm == "tc" else _distances(output, problem)
    objections = objection, evidence.misreading(problem.graph, *sizes)
    return Reading(
        samples_ms, replace(answer, objection="; ".join(filter(None, objections))), _CLOCK
    )


def _total(output: Output, report: Mapping[str, object], problem: Problem) -> Answer:
    if "num-triangles" not in report:
        raise Unsupported("Gunrock before 1.2 does not reveal its count of triangles. Build 1.2")
    [total] = output.numbers(report["num-triangles"], "total")
    degrees = problem.graph.out_degrees.astype(np.float64)
    may_overflow = degrees @ (degrees - 1) / 2 > _INT32_MAX
    overflow = "its total overflows if there are over 715,827,882 triangles"
    return Answer(triangles=total / 3, suspect=overflow if may_overflow else "")


def _distances(output: Output, problem: Problem) -> Answer:
    heading = r"First 40 (?:labels|distances) of the GPU result:\s*\[(.*)\]"
    pairs = output.field(heading, "values").split()
    values = output.numbers([pair.partition(":")[2] for pair in pairs], "values")
    may_overflow = problem.graph.weight_range[1] * problem.graph.vertices >= _INT32_MAX
    return Answer(
        values=np.where(np.isin(values, _UNREACHED), np.inf, values),
        vertices=evidence.first_vertices(problem.graph),
        assurance="Gunrock's own CPU check agrees on every vertex",
        suspect="its distances may have overflowed 32 bits" if may_overflow else "",
    )


def _ranks(output: Output, problem: Problem) -> Answer:
    try:
        ids, ranks = np.loadtxt(output.folder / _RANKS_FILE, delimiter=",", ndmin=2).T
    except (OSError, ValueError):
        raise output.missing("readable file of ranks") from None
    count = problem.graph.vertices
    is_ours = (ids >= 1) & (ids <= count)
    values = np.full(count, np.nan)
    values[ids[is_ours].astype(np.intp) - 1] = ranks[is_ours]
    rule = _RULE if problem.graph.out_degrees.all() else replace(_RULE, dangling="dropped")
    return Answer(values=values, digits=6, rule=rule)
