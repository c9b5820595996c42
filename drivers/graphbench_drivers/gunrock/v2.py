"""The 2.x dialect: --market, times from a JSON file, and the first 40 values on stdout."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from graphbench.driver import Answer, Clock, Output, Problem, Reading, StoppingRule, Unsupported
from graphbench.text import counted
from graphbench_drivers.gunrock import evidence
from graphbench_drivers.gunrock.programs import Release

CANNOT_REPEAT = "this build fails when asked for several runs (Gunrock pull request 1091)"

_CLOCK = Clock("device", "the iterations, by GPU events, without upload, reset or readback")
_RULE = StoppingRule("max", 1e-6)
_LABELS = {
    "bfs": "GPU distances",
    "sssp": "GPU distances",
    "pr": "GPU rank",
    "tc": "Per-vertex triangle count",
}
_UNREACHED = {"bfs": 2147483647, "sssp": 3.40282e38}
_NO_ATOMICS = (
    "built with nvcc, 2.2.0 and later have no working atomics in include/gunrock/util/math.hxx "
    "(Gunrock issues 1102 and 1106)"
)
_EMPTY_FRONTIER = "its tc advances from an empty frontier (include/gunrock/algorithms/tc.hxx)"


def known_defects(release: Release) -> str:
    return f"expect wrong answers: {_NO_ATOMICS}" if release in (Release.V2_2, Release.MAIN) else ""


def may_fail_to_repeat(release: Release, algorithm: str) -> bool:
    return release is Release.V2_2 and algorithm in ("bfs", "sssp")


def require_supported(problem: Problem) -> None:
    if problem.graph.weight_range[1] * problem.graph.vertices >= _UNREACHED["sssp"]:
        raise Unsupported("the distances may overflow Gunrock's float32. Use --weights unit|random")


def arguments(algorithm: str, source: int | None, runs: int, graph_file: str) -> list[str]:
    if algorithm == "tc":  # without --reduce, --validate counts a false error
        return ["--market", graph_file, "--reduce", "--validate"]
    search = [] if source is None else ["--src", str(source), "--validate"]
    export = ["--export_metrics", "--json_dir", ".", "--json_file", evidence.REPORT_FILE]
    return ["--market", graph_file, "--num_runs", str(runs), *search, *export]


def read(output: Output, problem: Problem, release: Release) -> Reading:
    algorithm = problem.algorithm
    line = output.field(rf"{_LABELS[algorithm]}\[:\d+\] =(.*)", "values")
    values = output.numbers(line.split(), "values")
    is_float = algorithm in ("sssp", "pr")
    answer = Answer(
        values=np.where(values == _UNREACHED.get(algorithm, np.inf), np.inf, values),
        vertices=evidence.first_vertices(problem.graph),
        precision="float32" if is_float else "float64",
        digits=6 if is_float else None,
        rule=_RULE if algorithm == "pr" else None,
        suspect=_suspect(release, algorithm),
    )
    objections = []
    if algorithm == "tc":
        total = output.field(r"Total Graph Tra?ia?ngles : (\d+)", "total")  # sic
        answer = replace(answer, triangles=int(total) / 3)
        times = output.field(r"GPU Elapsed Time : (\S+) \(ms\)", "time")
    else:
        report = evidence.report(output, "process_times")
        times = report["process_times"]
        sizes = report.get("num_vertices"), report.get("num_edges")
        objections.append(evidence.misreading(problem.graph, *sizes))
    if algorithm != "pr":
        if errors := int(output.field(r"Number of errors : (\d+)", "validation")):
            objections.append(f"Gunrock's own validation counts {counted(errors, 'error')}")
        answer = replace(answer, assurance="Gunrock's own CPU check agrees on every vertex")
    answer = replace(answer, objection="; ".join(filter(None, objections)))
    is_dawn = release is Release.V2_1 and algorithm in ("bfs", "sssp")
    notes = ("this release runs the DAWN variant of the algorithm",) if is_dawn else ()
    return Reading(output.numbers(times, "times").tolist(), answer, _CLOCK, notes)


def _suspect(release: Release, algorithm: str) -> str:
    if release is Release.MAIN and algorithm == "tc":
        return f"likely cause: {_EMPTY_FRONTIER}"
    if release in (Release.V2_2, Release.MAIN, Release.V2):
        return f"likely cause: {_NO_ATOMICS}"
    return ""
