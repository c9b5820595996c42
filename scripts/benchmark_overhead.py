"""What the harness itself costs, each beside the bare operation in the same run.

Usage: .venv/bin/python scripts/benchmark_overhead.py
"""

import json
import subprocess
import sys
import time
from contextlib import closing
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from graphbench.observer import Observer
from graphbench.plan.plan import Plan
from graphbench.schedule.loading import load_workloads
from graphbench.schedule.planning import plan_workloads
from graphbench.schedule.workload import Workload
from graphbench.systems.finder import Systems
from graphbench.systems.system import System
from graphbench.worker.interpreter import Python
from graphbench.worker.limits import Resources
from graphbench.worker.servers import Servers
from graphbench.worker.supervisor import Worker
from targets import Target, conclude

_ONE_THREAD = Resources(threads=1)
_RUNS = 15
# It times what the scipy driver times, on the same core, once for each line of its input.
_BARE_LOOP = f"""
import os, statistics, sys, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from graphbench.graph.loading import load_generated
from scipy.sparse.csgraph import dijkstra
matrix = load_generated("kron:12").stored.reweighted("random", 1).open().to_scipy()
for line in sys.stdin:
    source, samples = int(line), []
    for _ in range(1 + {_RUNS}):
        start = time.perf_counter()
        dijkstra(matrix, indices=[source])
        samples.append(time.perf_counter() - start)
    print(statistics.median(samples[1:]) * 1e3, flush=True)
"""


def main() -> None:
    [scipy] = Systems().named(Plan(), ["scipy"])
    conclude(
        Target("reported median off a bare loop's", abs(_over_a_bare_loop(scipy) - 1), 0.02),
        Target("a case outside its backend, in imports", _case_over_an_import(), 0.4),
        Target("rounds' spread, fresh over forked", _fresh_over_forked(scipy), 1.5),
        Target("--help over importing typer", _help_over_an_import(), 3),
    )


def _workload(spec: str, algorithm: str) -> Workload:
    plan = Plan(graphs=[spec], algorithms=[algorithm], drivers=["scipy"])
    return load_workloads(plan_workloads([plan], Systems(), Observer()), Observer())[0]


def _over_a_bare_loop(scipy: System) -> float:
    """Several pairs of live processes take turns, so that luck and drift hit both sides."""
    workload, ratios = _workload("kron:12", "sssp"), []
    [source] = workload.sources
    for _ in range(12):
        with (
            closing(Servers()) as servers,
            closing(Worker(servers, _ONE_THREAD, scipy.origin)) as worker,
            subprocess.Popen(
                [sys.executable, "-c", _BARE_LOOP],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            ) as bare,
        ):
            assert bare.stdout
            worker.start(scipy, "sssp")()
            worker.prepare(workload.packed_for(scipy), 60)
            for _ in range(20):
                print(source, file=bare.stdin, flush=True)
                bare_ms = float(bare.stdout.readline())
                ratios.append(median(worker.measure(source, 1, _RUNS, 60).times_ms) / bare_ms)
    print(f"a call of {bare_ms:.2f} ms is reported as {median(ratios):.4f} times that")
    return median(ratios)


def _case_over_an_import() -> float:
    """A whole study of 180 small cases, less what its backends took."""
    graphs = ",".join(f"kron:{scale}" for scale in range(4, 9))
    line = f"run --driver networkx,scipy,native --graph {graphs} --rounds 3 --json --store"
    importing = [sys.executable, "-c", "import os, scipy.sparse.csgraph; os._exit(0)"]
    ratios = []
    for _ in range(4):  # the first fills the cache
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "graphbench", *line.split(), f"{folder}/s.db"]
            start = time.perf_counter()
            records = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
            seconds = time.perf_counter() - start
        own_ms = sum(r["build_ms"] + sum(r["warmup_ms"] + r["times_ms"]) for r in records)
        import_s = median(_seconds(importing) for _ in range(5))
        ratios.append((seconds - own_ms / 1e3) / len(records) / import_s)
        print(f"{len(records)} cases in {seconds:.1f} s; an import takes {import_s:.2f} s")
    return median(ratios[1:])


def _fresh_over_forked(scipy: System) -> float:
    """How far rounds' times vary, in processes that share no server and in those that do."""
    workload = _workload("kron:12", "sssp")

    def round_ms(servers: Servers, number: int) -> float:
        with closing(Worker(servers, _ONE_THREAD, scipy.origin, "sssp", number)) as worker:
            worker.start(scipy, "sssp")()
            worker.prepare(workload.packed_for(scipy), 60)
            return median(worker.measure(workload.sources[0], 1, _RUNS, 60).times_ms)

    fresh, forked = [], []
    with closing(Servers()) as shared:
        for number in range(60):
            with closing(Servers()) as own:
                fresh.append(round_ms(own, number))
            forked.append(round_ms(shared, number))
    spreads = [upper / lower - 1 for lower, _, upper in map(quantiles, (fresh, forked))]
    print(f"between rounds' quartiles: {spreads[0]:.1%} fresh, {spreads[1]:.1%} forked")
    return spreads[0] / spreads[1]


def _help_over_an_import() -> float:
    ours = [sys.executable, "-m", "graphbench", "--help"]
    bare = [sys.executable, "-c", "import typer"]
    return median(_seconds(ours) / _seconds(bare) for _ in range(11))


def _seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, env=_ONE_THREAD.environment(Python())
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
