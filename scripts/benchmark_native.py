"""`native` beside GAP and the Python libraries, with equal threads, in one run.

Usage: GRAPHBENCH_GAP_DIR=... .venv/bin/python scripts/benchmark_native.py [SCALE]

Every time comes from `graphbench.benchmark`, and so has a verdict. At scale 20 it takes about
half an hour, nearly all of it in the libraries. Without GAP, SciPy and NetworKit stand in for it.
"""

import logging
import sys
from statistics import geometric_mean
from typing import Any

from graphbench import Status, benchmark, summarize
from targets import Target, conclude

_LIBRARIES = ["graphblas", "igraph", "networkit", "networkx", "scipy"]
_GAP = "gap:verify=false"  # its serial check between trials would cool its caches
_DELTAS = [2**power for power in range(12)]
_LIBRARY_SECONDS = 120


def main() -> None:
    logging.disable()
    scale = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    has_gap = benchmark("karate", drivers="gap", algorithms="bfs")[0].status.ranked
    if not has_gap:
        print("GAP's programs are missing, so the rival is the faster of SciPy and NetworKit.")
    to_rival, to_libraries = [], []
    for graph in (f"kron:{scale}", f"grid:{scale}"):
        for algorithm in ("bfs", "sssp", "pr", "tc"):
            workload: dict[str, Any] = {"graph": graph, "algorithms": algorithm}
            rivals = [_tuned_gap(workload)] if has_gap else ["scipy", "networkit"]
            times = _times_ms(["native", *rivals], **workload, sources=4, rounds=3, runs=3)
            native = times.pop("native")
            to_rival.append(native / min(times.values()))
            print(f"{graph} {algorithm}: native {native:.1f} ms, {_listed(times)}")

            times = _times_ms(["native", *_LIBRARIES], **workload, runs=1, timeout=_LIBRARY_SECONDS)
            to_libraries.append(times.pop("native") / min(times.values()))
            print(f"  {_listed(times)}", flush=True)
    rival = "GAP's" if has_gap else "the rival's"
    conclude(
        Target(f"time over {rival}, geometric mean", geometric_mean(to_rival), 1),
        Target(f"time over {rival}, worst", max(to_rival), 2),
        Target("time over the fastest library's, worst", max(to_libraries), 1),
    )


def _tuned_gap(workload: dict[str, Any]) -> str:
    if workload["algorithms"] != "sssp":
        return _GAP
    settings = [f"gap:delta={delta}:verify=false" for delta in _DELTAS]
    times = _times_ms(settings, **workload, sources=2, runs=3)
    return min(times, key=times.__getitem__)


def _times_ms(drivers: list[str], **options: Any) -> dict[str, float]:
    """Median times. A driver that ran out of time in its two runs took over half the limit."""
    times = {}
    for cell in summarize(benchmark(drivers=drivers, **options)):
        if Status(cell["status"]).ranked:
            times[cell["column"]] = cell["time_ms"]
        elif cell["status"] == Status.TIMEOUT and "timed runs" in cell["detail"]:
            times[f"{cell['column']} over"] = options["timeout"] * 1e3 / 2
        else:
            print(f"  no time from {cell['column']}: {cell['status']}, {cell['detail']}")
    return times


def _listed(times: dict[str, float]) -> str:
    return ", ".join(f"{name} {time_ms:,.1f} ms" for name, time_ms in times.items())


if __name__ == "__main__":
    main()
