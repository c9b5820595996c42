"""The 1.x dialect: --graph-file, and a line on stdout for each run."""

from __future__ import annotations

import re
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
_RULE = StoppingRule("relative", 1e-6, "extra-vertex")
_RANKS_FILE = "ranks.csv"
_INT32_MAX = 2**31 - 1
_UNREACHED = {"bfs": 2**32 - 1, "sssp": _INT32_MAX}
_VALIDITY = {"bfs": "Label", "sssp": "Distance", "pr": "Rank", "tc": "Triangle Counting"}


def require_supported(problem: Problem) -> None:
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
    if algorithm == "pr":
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
    validity = output.field(rf"{_VALIDITY[algorithm]} Validity:\s*(.+)", "verdict")
    objection = "" if validity.startswith("PASS") else f"Gunrock's own validation says {validity}"
    if algorithm == "pr":  # every rank is at hand, so its check with another tolerance is a remark
        remarks = (objection,) if objection else ()
        return Reading(samples_ms, _ranks(output, problem), _CLOCK, remarks)

    report = evidence.report(output, "num-triangles" if algorithm == "tc" else "process-times")
    sizes = report.get("num-vertices"), report.get("num-edges")
    if algorithm == "tc":
        [total] = output.numbers(report["num-triangles"], "total")
        answer = Answer(triangles=total / 3, suspect="1.x overflows past 715,827,882 triangles")
    else:
        answer = _distances(output, problem)
    objections = objection, evidence.misreading(problem.graph, *sizes)
    return Reading(
        samples_ms, replace(answer, objection="; ".join(filter(None, objections))), _CLOCK
    )


def _distances(output: Output, problem: Problem) -> Answer:
    heading = r"First 40 (?:labels|distances) of the GPU result:\s*\[(.*)\]"
    pairs = output.field(heading, "values").split()
    values = output.numbers([pair.partition(":")[2] for pair in pairs], "values")
    may_overflow = problem.graph.weight_range[1] * problem.graph.vertices >= _INT32_MAX
    return Answer(
        values=np.where(values == _UNREACHED[problem.algorithm], np.inf, values),
        vertices=evidence.first_vertices(problem.graph),
        assurance="Gunrock's own CPU check agrees on every vertex",
        suspect="likely cause: its distances overflow 32 bits" if may_overflow else "",
    )


def _ranks(output: Output, problem: Problem) -> Answer:
    try:
        ids, ranks = np.loadtxt(output.folder / _RANKS_FILE, delimiter=",", ndmin=2).T
    except (OSError, ValueError):
        raise output.missing("readable file of ranks") from None
    count = problem.graph.vertices
    is_ours = (ids >= 1) & (ids <= count)  # and not the vertex that it adds
    values = np.full(count, np.nan)
    values[ids[is_ours].astype(np.intp) - 1] = ranks[is_ours]
    return Answer(values=values, digits=6, rule=_RULE)
