"""How fast graphs load, beside `scipy.io.mmread(...).tocsr()` on the same file in the same run.

Usage: .venv/bin/python scripts/benchmark_loading.py [SCALE]

Every figure comes from a fresh process, with its imports left out of the time. Linux only.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from targets import Target, conclude

_REPEATS = 5
_MEASURE = """
import sys, time
from pathlib import Path
{imports}
path, start = Path(sys.argv[1]), time.perf_counter()
arcs = {load}
seconds = time.perf_counter() - start
print(seconds, Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0], arcs)
"""
_SCIPY = _MEASURE.format(imports="import scipy.io", load="scipy.io.mmread(path).tocsr().nnz")
_OURS = _MEASURE.format(
    imports="from graphbench.graph.loading import load_file",
    load="load_file(path, 'graph').graph.arcs",
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float
    arcs: float


def main() -> None:
    scale = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    with TemporaryDirectory() as folder:
        large = _measure(f"kron:{scale}", Path(folder))
        small = _measure(f"kron:{scale - 3}:degree=13", Path(folder))  # a tenth of the arcs
    first, scipy, tenth = large["first load"], large["SciPy"], small["first load"]
    sizes = first.arcs / tenth.arcs
    conclude(
        Target("first load, time over SciPy's", first.seconds / scipy.seconds, 2),
        Target("first load, peak memory over SciPy's", first.peak_bytes / scipy.peak_bytes, 1),
        Target("cached open, time over SciPy's", large["cached"].seconds / scipy.seconds, 0.05),
        Target("time per arc, over a tenth the size", first.seconds / tenth.seconds / sizes, 1.5),
        Target("memory per arc, likewise", first.peak_bytes / tenth.peak_bytes / sizes, 1.5),
    )


def _measure(spec: str, folder: Path) -> dict[str, Cost]:
    file, cache = folder / "graph.mtx", folder / "cache"
    os.environ["GRAPHBENCH_CACHE"] = str(cache)
    generate = ["datasets", "generate", "--weighted", spec, str(file)]
    subprocess.run([sys.executable, "-m", "graphbench", *generate], check=True)
    samples: dict[str, list[list[float]]] = {"SciPy": [], "first load": [], "cached": []}
    for _ in range(_REPEATS):
        shutil.rmtree(cache)
        for name, code in zip(samples, (_SCIPY, _OURS, _OURS), strict=True):
            os.sync()  # or one step would pay for writing out the last one's files
            printed = subprocess.check_output([sys.executable, "-c", code, file])
            samples[name].append([float(word) for word in printed.split()])
    costs = {}
    for name, rows in samples.items():
        seconds, kibibytes, arcs = map(median, zip(*rows, strict=True))
        costs[name] = Cost(seconds, kibibytes * 1024, arcs)
        print(f"{spec}, {name}: {seconds:.3f} s, {kibibytes * 1024e-6:.0f} MB, {arcs:,.0f} arcs")
    return costs


if __name__ == "__main__":
    main()
