"""Running each program once on a graph whose answers are known.

A release says little about a build, since people repair theirs. So a defect is named only where
the very program shows its symptom.
"""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np

from graphbench.driver import Answer, Failure, Graph, Output, Problem, Reading, Unavailable
from graphbench_drivers.gunrock import evidence, v1, v2
from graphbench_drivers.gunrock.programs import Release

# Threads race to update a vertex of the large clique. They cannot in the lone edge, nor, when
# counting triangles, in the lone triangle.
_CLIQUES = {"clique": range(16), "triangle": range(16, 19), "edge": range(19, 21)}
_SIZES = np.array([len(clique) for clique in _CLIQUES.values() for _ in clique])
_DEPTHS = np.array([0, *(1 if size == _SIZES[0] else np.inf for size in _SIZES[1:])])
# For bc the large clique lacks this edge, so that 14 paths meet at its last vertex.
_DETOUR = 0, 15
_IS_ON_THE_WAY = np.isin(np.arange(len(_SIZES)), range(1, 15))
_RIGHT = {
    "bfs": _DEPTHS,
    "sssp": _DEPTHS,
    "pr": np.full(len(_SIZES), 1 / len(_SIZES)),
    "tc": (_SIZES - 1) * (_SIZES - 2) / 2,
    "bc": _IS_ON_THE_WAY / _IS_ON_THE_WAY.sum(),
}
_UNCONTENDED = {"pr": _CLIQUES["edge"], "tc": _CLIQUES["triangle"]}

_NO_ATOMICS = (
    "it has no working atomics, which include/gunrock/util/math.hxx leaves out under nvcc "
    "(Gunrock issues 1102 and 1106)"
)
_EMPTY_FRONTIER = "it advances from an empty frontier (include/gunrock/algorithms/tc.hxx)"
_GPU_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvmap")  # NVIDIA, AMD, WSL, Tegra
_SECONDS = 30  # a card may have to compile the kernels first


class Dialect(Protocol):
    def require_supported(self, problem: Problem) -> None: ...

    def arguments(
        self, problem: Problem, source: int | None, runs: int, graph_file: str
    ) -> list[str]: ...

    def read(self, output: Output, problem: Problem) -> Reading: ...


def dialect_of(release: Release) -> Dialect:
    return v1 if release is Release.V1 else v2


@cache  # every setting of a grid asks
def examine(programs: Sequence[Path], release: Release) -> tuple[str | None, dict[str, str]]:
    """The device's name, and what is wrong with each program that answers wrongly."""
    device, faults, has_run = None, {}, False
    for program in programs:
        # Any other trouble will show in the real cases, where it gets a verdict.
        with TemporaryDirectory() as folder, suppress(subprocess.TimeoutExpired):
            try:
                output, answer = _run(program, dialect_of(release), Path(folder))
                has_run = True
                if fault := _fault(program.name, answer, release):
                    faults[program.name] = fault
                device = device or evidence.report(output, "gpuinfo")["gpuinfo"].get("name")
            except Unavailable:
                raise
            except Failure:
                continue
    if has_run and not device and not any(Path(each).exists() for each in _GPU_FILES):
        device = "an emulated device, since this machine has no GPU"  # 2.x's tc names none
    return device, faults


def _run(program: Path, dialect: Dialect, folder: Path) -> tuple[Output, Answer]:
    edges = [pair for clique in _CLIQUES.values() for pair in combinations(clique, 2)]
    edges = [pair for pair in edges if program.name != "bc" or pair != _DETOUR]
    banner = "%%MatrixMarket matrix coordinate pattern symmetric"
    lines = [banner, f"{len(_SIZES)} {len(_SIZES)} {len(edges)}"]
    lines += [f"{high + 1} {low + 1}" for low, high in edges]
    (folder / "probe.mtx").write_text("\n".join(lines) + "\n")
    tails, heads = np.array(sorted(edges + [(high, low) for low, high in edges]), np.int32).T
    graph = Graph(tails.searchsorted(np.arange(len(_SIZES) + 1)), heads.copy(), None, False)
    problem, source = Problem(program.name, graph), None if program.name in ("pr", "tc") else 0
    arguments = dialect.arguments(problem, source, 1, "probe.mtx")
    output = Output.of([str(program), *arguments], folder, _SECONDS)
    evidence.require_a_gpu(output)
    output.require_success()
    return output, dialect.read(output, problem).answer


def _fault(algorithm: str, answer: Answer, release: Release) -> str:
    right, found = _RIGHT[algorithm], answer.whole(len(_SIZES))
    if found is None:  # 1.x gives a total alone
        return "" if answer.triangles in (None, right.sum() / 3) else "it miscounts the triangles"
    found = found / answer.scale
    matches = np.isclose(found, right, rtol=1e-3)
    if matches.all():
        return ""

    def blaming(symptom: str, defect: str, *releases: Release) -> str:
        return f"{symptom}, so {defect}" if release in (*releases, Release.V2) else symptom

    if algorithm == "tc" and not found.any():
        return blaming("it counts no triangles", _EMPTY_FRONTIER, Release.MAIN)
    if algorithm not in _UNCONTENDED and np.isinf(found[1:]).all():
        return blaming("it reaches only its source", _NO_ATOMICS, Release.V2_2, Release.MAIN)
    if algorithm == "bc" and np.array_equal(found > right * 1.001, _IS_ON_THE_WAY):
        return blaming("it loses paths where threads meet", _NO_ATOMICS, Release.V2_2, Release.MAIN)
    is_calm_right = algorithm in _UNCONTENDED and matches[_UNCONTENDED[algorithm]].all()
    if is_calm_right and (found < right)[~matches].all():
        symptom = "it loses updates where threads meet"
        return blaming(symptom, _NO_ATOMICS, Release.V2_2, Release.MAIN)
    return f"it gets {np.count_nonzero(~matches)} of {len(matches)} values wrong"
