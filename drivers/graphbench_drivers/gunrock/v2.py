"""The 2.x dialect: --market, times from a JSON file, and the first 40 values on stdout."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from graphbench.driver import (
    DAMPING,
    Answer,
    Clock,
    Figure,
    Graph,
    Output,
    Problem,
    Reading,
    StoppingRule,
    Unsupported,
)
from graphbench.text import counted, joined
from graphbench_drivers.gunrock import evidence
from graphbench_drivers.gunrock.programs import Release
from graphbench_drivers.levels import level_sizes

CANNOT_REPEAT = "this build fails when asked for several runs (Gunrock pull request 1091)"
DAWN_ROUNDS = "this release runs the DAWN variant, which takes n+1 rounds on any graph"

_CLOCK = Clock("device", "the iterations, by GPU events, without upload, reset or readback")
_RULE = StoppingRule("max", 1e-6)
_LABELS = {
    "bfs": "GPU distances",
    "sssp": "GPU distances",
    "pr": "GPU rank",
    "tc": "Per-vertex triangle count",
    "bc": "GPU bc values",
    "kcore": "GPU k-core values",
}
_LONGEST_ARGUMENT = 2**17 - 1  # characters, on Linux
_BC_FRONTIERS = 1000  # bc has room for this many, and needs one for each level
_FLOAT32_MAX = 3.40282e38  # as Gunrock prints it
_UNREACHED = {"bfs": 2147483647, "sssp": _FLOAT32_MAX}
_SEARCHES = ("bfs", "sssp")


def variant_notes(release: Release, algorithm: str) -> tuple[str, ...]:
    notes = {"bfs": "this release runs the DAWN variant", "sssp": DAWN_ROUNDS}
    return (notes[algorithm],) if release is Release.V2_1 and algorithm in notes else ()


def may_fail_to_repeat(release: Release, algorithm: str) -> bool:
    return release is Release.V2_2 and algorithm in _SEARCHES


def runs_once(problem: Problem) -> bool:
    """Whether the program has no option to repeat. With pivots, its runs are the sources."""
    return problem.algorithm in ("tc", "kcore", "msf") or bool(problem.pivots)


def require_shallow(graph: Graph, source: int) -> None:
    levels = len(level_sizes(graph, source))
    if levels >= _BC_FRONTIERS - 1:
        raise Unsupported(
            f"the search has {levels:,} levels, and its bc has room for under {_BC_FRONTIERS - 1}"
        )


def require_supported(problem: Problem) -> None:
    if problem.damping != DAMPING:
        raise Unsupported(f"the damping of Gunrock 2.x's program is fixed at {DAMPING}")
    if problem.graph.weight_range[1] * problem.graph.vertices >= _FLOAT32_MAX:
        raise Unsupported("sums of weights may overflow its float32. Use --weights unit|random")
    if problem.algorithm == "msf" and sum(level_sizes(problem.graph, 0)) < problem.graph.vertices:
        raise Unsupported("its mst finds a tree, and aborts on a graph of several components")
    if problem.pivots:
        if len(_listed_pivots(problem)) > _LONGEST_ARGUMENT:
            raise Unsupported("so many pivots do not fit on its command line. Use bc:pivots=10000")
        for pivot in problem.pivots:
            require_shallow(problem.graph, pivot)


def _listed_pivots(problem: Problem) -> str:
    return ",".join(map(str, problem.pivots or ()))


def arguments(problem: Problem, source: int | None, runs: int, graph_file: str) -> list[str]:
    if problem.algorithm == "tc":
        # --validate would add a slow serial count, and graphbench checks the total anyway.
        return ["--market", graph_file, "--reduce"]
    if problem.algorithm == "kcore":
        return [graph_file]
    if problem.algorithm == "msf":  # --validate only prints a second total
        return ["--market", graph_file]
    words = ["--market", graph_file, "--num_runs", str(runs)]
    if source is not None or problem.pivots:
        words += ["--src", _listed_pivots(problem) or str(source)]
    if problem.algorithm in _SEARCHES:
        words.append("--validate")
    return [*words, "--export_metrics", "--json_dir", ".", "--json_file", evidence.REPORT_FILE]


def read(output: Output, problem: Problem) -> Reading:
    algorithm = problem.algorithm
    if algorithm == "msf":
        return Reading(_printed_time(output), _tree(output), _CLOCK)
    line = output.field(rf"{_LABELS[algorithm]}\[:\d+\] =(.*)", "values")
    values = output.numbers(line.split(), "values")
    is_float = algorithm in ("sssp", "pr", "bc")
    answer = Answer(
        values=np.where(values == _UNREACHED.get(algorithm, np.inf), np.inf, values),
        vertices=evidence.printed_vertices(problem.graph),
        precision="float32" if is_float else "float64",
        digits=6 if is_float else None,
        rule=_RULE if algorithm == "pr" else None,
    )
    objections = []
    if algorithm == "tc":
        total = output.field(r"Total Graph Tra?ia?ngles : (\d+)", "total")  # Gunrock misspells it
        answer = replace(answer, number=int(total) / 3)
    if algorithm in ("tc", "kcore"):
        samples_ms = _printed_time(output)
    else:
        report = evidence.report(output, "process_times")
        samples_ms = output.numbers(report["process_times"], "times").tolist()
        sizes = report.get("num_vertices"), report.get("num_edges")
        objections.append(evidence.size_mismatch(problem.graph, *sizes))
    if algorithm == "bc":  # every run adds half of its dependencies to the same array
        if problem.pivots:
            if len(samples_ms) != len(problem.pivots):
                raise output.missing("time for every pivot")
            samples_ms = [sum(samples_ms)]
        answer = replace(answer, scale=max(1, len(samples_ms)) / 2, limit=_FLOAT32_MAX)
    if algorithm in (*_SEARCHES, "kcore"):
        errors = int(output.field(r"Number of errors : (\d+)", "validation"))
        if errors:
            objections.append(f"Gunrock's own validation counts {counted(errors, 'error')}")
        answer = replace(answer, assurance="Gunrock's own CPU check agrees on every vertex")
    answer = replace(answer, objection=joined(*objections))
    return Reading(samples_ms, answer, _CLOCK)


def _printed_time(output: Output) -> list[float]:
    time = output.field(r"GPU Elapsed Time : (\S+) \(ms\)", "time")
    return [float(output.numbers(time, "time")[0])]


def _tree(output: Output) -> Answer:
    """Read the total weight, which is all that mst reveals. It has four decimals."""
    [weight] = output.numbers(output.field(r"GPU MST Weight: (\S+)", "weight"), "weight")
    is_large = weight >= 2**24
    return Answer(
        figures=(Figure("weight", float(weight), 0.5e-4),),
        precision="float32",
        suspect="it adds the weights to one float32, which rounds past 2^24" if is_large else "",
    )
