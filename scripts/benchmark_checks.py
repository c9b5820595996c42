"""Time each check, as a ratio to a library's time to solve the same problem in the same run.

Usage: .venv/bin/python scripts/benchmark_checks.py [GRAPH [ALGORITHM...]]

A check goes from a driver's answer and a cached reference to a finished record, and is paid for
each distinct answer. A certificate is paid once for each reference answer. It needs NetworKit and
igraph.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median

import networkit as nk

from graphbench.driver import Clock, LibraryDriver, Measurement, Problem
from graphbench.measure.checking import AnswerChecks
from graphbench.measure.references import References
from graphbench.observer import Observer
from graphbench.plan.plan import Plan
from graphbench.schedule.loading import load_workloads
from graphbench.schedule.planning import plan_workloads
from graphbench.schedule.round import Round, blank_record_on
from graphbench.schedule.workload import Workload
from graphbench.systems.finder import Systems
from graphbench.systems.system import System
from targets import Target, conclude

# The libraries that may be the fastest at each problem.
_RIVALS = {
    **{name: ["scipy"] for name in ("bfs", "sssp", "wcc", "scc")},
    **{name: ["networkit"] for name in ("pr", "tc", "lcc", "communities")},
    **{name: ["scipy", "igraph"] for name in ("ppr", "bc:pivots=4")},
    **{name: ["scipy", "networkit"] for name in ("msf", "pr:weighted=true")},
    "kcore": ["networkit", "igraph"],
    "cdlp": [],  # for these two, see _nearest_call_ms
    "bc": [],
}


def main() -> None:
    graph, *names = sys.argv[1:] or ["kron:20"]
    if unknown := set(names) - set(_RIVALS):
        sys.exit(f"no rival for {', '.join(unknown)}. Choose from: {', '.join(_RIVALS)}")
    systems, observer, targets = Systems(), Observer(), []
    references = References(systems, observer)
    for name in names or _RIVALS:
        plan = Plan(graphs=[graph], algorithms=[name], drivers=["scipy"])
        [workload] = load_workloads(plan_workloads([plan], systems, observer), observer)
        native, scipy = systems.named(plan, ["native", "scipy"])
        rivals = systems.named(plan, _RIVALS[name])
        runs = {rival.name: _run(rival, workload) for rival in rivals}
        times_ms = {library: run.times_ms[0] for library, run in runs.items()}
        times_ms = times_ms or {"NetworKit's nearest": _nearest_call_ms(workload)}
        # The answer is native's own where one is right. It is checked as if it were SciPy's.
        measurement = (
            _run(native, workload) if workload.algorithm.has_right_answer else runs["networkit"]
        )
        round_ = Round(plan, workload, scipy, workload.sources, 1)
        check_ms, certificate_ms = _costs_ms(round_, measurement, references)
        solving_ms = min(times_ms.values())
        print(
            f"{name}: check {check_ms:,.1f} ms, certificate {certificate_ms:,.1f} ms",
            *(f"{library} {spent_ms:,.1f} ms" for library, spent_ms in times_ms.items()),
            sep=", ",
            flush=True,
        )
        targets.append(Target(f"{name}: check", check_ms / solving_ms, 0.1 if name == "bfs" else 1))
        if workload.algorithm.has_certificate:
            targets.append(Target(f"{name}: certificate", certificate_ms / solving_ms, 1))
    conclude(*targets)


def _run(system: System, workload: Workload) -> Measurement:
    """Solve once in this process, so that the call is timed as the checks are."""
    algorithm, [source] = workload.algorithm, workload.sources
    driver = system.origin.create({})
    assert isinstance(driver, LibraryDriver)
    driver.start(algorithm.name)
    fields = workload.packed_for(system).fields
    driver.prepare(Problem(algorithm.name, workload.graph, **fields))
    results = []
    spent_ms = _ms(lambda: results.append(driver.solve(source)))
    answer, clock = driver.answer(results[0]), Clock("wall", "one call")
    return Measurement(warmup_ms=[], times_ms=[spent_ms], answer=answer, clock=clock)


def _costs_ms(
    round_: Round, measurement: Measurement, references: References
) -> tuple[float, float]:
    workload, system, [source] = round_.workload, round_.system, round_.sources
    expected = references.of(round_).expected(source)
    record = blank_record_on(workload, round_.plan, system)

    def check() -> None:
        unseen = replace(measurement, answer=replace(measurement.answer))  # without its digest
        assert AnswerChecks(round_, references).judge(record, source, unseen).status.ranked

    def certify() -> None:
        assert expected is None or not workload.algorithm.refute(workload.case(source), expected)

    return median(_ms(check) for _ in range(5)), median(_ms(certify) for _ in range(3))


def _nearest_call_ms(workload: Workload) -> float:
    """Time NetworKit's nearest call: asynchronous propagation, or one source of its own choice."""
    tails, heads, _ = workload.graph.edge_list()
    graph = nk.GraphFromCoo(
        (tails.astype("uint64"), heads.astype("uint64")), n=len(workload.loaded.ids)
    )
    if workload.algorithm.name == "cdlp":
        return _ms(nk.community.PLP(graph, maxIterations=10).run)
    graph = nk.components.ConnectedComponents.extractLargestConnectedComponent(graph, True)
    return _ms(nk.centrality.EstimateBetweenness(graph, 1).run)


def _ms(action: Callable[[], object]) -> float:
    """Take the lesser clock: other work inflates wall time, and threads inflate CPU time."""
    start, cpu_start = time.perf_counter(), time.process_time()
    action()
    return min(time.perf_counter() - start, time.process_time() - cpu_start) * 1e3


if __name__ == "__main__":
    main()
