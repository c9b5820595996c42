"""What a whole study costs from an empty cache, over the time inside its backends.

Usage: .venv/bin/python scripts/benchmark_study.py [SCALE [3|8]]

The study with 8 drivers is on graphs of about 2^SCALE vertices, and the one with 3 on graphs four
times as large. The backends' time is what the records hold: every build, warm-up and run.
`native` is compiled beforehand, as it is once for each installation.
"""

import atexit
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

from targets import Target, conclude

_SCALE = 15
_ALGORITHMS = "bfs,sssp,pr,tc,wcc,lcc"
_FEW = "native,scipy,networkit"
_MANY = f"{_FEW},igraph,graphblas,rustworkx,scikit-network,kuzu"
_WORKERS = "workers, between the clocks"
# The time of each function goes to its phase, less that of any other of these that it calls.
_PHASES = {
    "systems.finder:Systems._probe": "probing",
    "measure.run:load_workloads": "making graphs",
    "measure.reference_answers:ReferenceAnswers.of": "references",
    "measure.runner:Runner._begin": "starting workers",
    "measure.runner:Runner.close": "ending workers",
    "worker.servers:Servers.close": "ending workers",
    "measure.runner:Runner.build": _WORKERS,
    "measure.runner:Runner.run": _WORKERS,
    "measure.checking:AnswerChecks.judge": "checks",
    "measure.timing:TimeChecks.judge": "controls",
    "measure.conditions:Conditions.check": "watching the machine",
    "measure.bench:Bench.keep": "the store",
}


def main() -> None:
    scale = int(sys.argv[1]) if sys.argv[1:] else _SCALE
    with TemporaryDirectory() as folder:
        _graphbench(f"run --driver native --algo {_ALGORITHMS} --graph kron:4", Path(folder))
    studies = {"3": (_FEW, scale + 2), "8": (_MANY, scale)}
    conclude(*(target for name in sys.argv[2:] or studies for target in _study(*studies[name])))


def _study(drivers: str, scale: int) -> list[Target]:
    graphs = f"kron:{scale},uniform:{scale},grid:{scale + 2},kron:{scale - 2}"
    line = f"run --driver {drivers} --algo {_ALGORITHMS} --graph {graphs} --json"
    with TemporaryDirectory() as name:
        folder = Path(name)
        study_s, output = _graphbench(line, folder)
        phases = json.loads((folder / "phases.json").read_text())
        page_s, again_s = (_graphbench("report --output page.html", folder)[0] for _ in range(2))
    records = json.loads(output)
    backends_s = sum(map(_backend_seconds, records))
    phases[_WORKERS] -= backends_s
    phases["imports, planning and the table"] = study_s - backends_s - sum(phases.values())

    print(f"\ngraphbench {line}\n{dict(Counter(record['status'] for record in records))}")
    print(f"{study_s:.1f} s, of which {backends_s:.1f} s in the backends")
    print(f"the page took {page_s:.1f} s, and {again_s:.1f} s once the cache had Vega's script")
    for phase, seconds in Counter(phases).most_common():
        print(f"  {phase:32} {seconds:6.2f} s  {seconds / backends_s:6.1%}", flush=True)
    count = len(drivers.split(","))
    return [
        Target(f"a study with {count} drivers, over its backends", study_s / backends_s, 1.3),
        Target("its page, over the same", page_s / backends_s, 0.1),
    ]


def _backend_seconds(record: dict[str, Any]) -> float:
    runs_ms: list[float] = record["warmup_ms"] + record["times_ms"] + record["set_aside_ms"]
    return float(sum(runs_ms) + (record["build_ms"] or 0)) / 1e3


def _graphbench(line: str, folder: Path) -> tuple[float, bytes]:
    """Run a command with its cache and store in the folder. Returns its seconds and its output."""
    command = [sys.executable, str(Path(__file__).absolute()), "--timed", *line.split()]
    variables = os.environ | {"GRAPHBENCH_CACHE": str(folder / "cache")}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"graphbench {line} ended with {done.returncode}:\n{done.stderr.decode()[-2000:]}")
    return time.perf_counter() - start, done.stdout


def _run_with_phases_timed() -> None:
    """Be the graphbench command, and leave the seconds of each phase of a `run` in a file."""
    from graphbench.cli.app import main as graphbench

    seconds = dict.fromkeys(_PHASES.values(), 0.0)

    def timed(function: Callable[..., object], phase: str) -> Callable[..., object]:
        def call(*arguments: object, **options: object) -> object:
            start, counted = time.perf_counter(), sum(seconds.values())
            try:
                return function(*arguments, **options)
            finally:
                seconds[phase] += time.perf_counter() - start - (sum(seconds.values()) - counted)

        return call

    if sys.argv[1] == "run":
        for name, phase in _PHASES.items():
            module, _, path = name.partition(":")
            kind, _, function = path.rpartition(".")
            owner = resolve_name(f"graphbench.{module}:{kind}")
            setattr(owner, function, timed(getattr(owner, function), phase))
        atexit.register(lambda: Path("phases.json").write_text(json.dumps(seconds)))
    graphbench()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--timed"]:
        del sys.argv[1]
        _run_with_phases_timed()
    else:
        main()
