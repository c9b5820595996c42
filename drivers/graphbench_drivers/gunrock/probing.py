"""Running each program once on a graph whose answers are known.

People repair their builds, so the release alone does not show whether one is sound. A known defect
is named only if the program shows its symptom.
"""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from graphbench.driver import Failure, Graph, Output, Problem, Reading, Unavailable
from graphbench_drivers.gunrock import evidence, v1, v2
from graphbench_drivers.gunrock.programs import Release

# The graph is three separate cliques. Threads race to update the vertices of the large one. There
# is no race in the edge, nor in the triangle when counting triangles.
_CLIQUES = {"clique": range(16), "triangle": range(16, 19), "edge": range(19, 21)}
_CLIQUE_SIZES = np.array([len(clique) for clique in _CLIQUES.values() for _ in clique])
_VERTICES = len(_CLIQUE_SIZES)
_DEPTHS = np.array([0] + [1] * 15 + [np.inf] * 5)  # from vertex 0
# For bc the large clique lacks this edge, so that 14 paths meet at its last vertex.
_EDGE_LEFT_OUT = 0, 15
_IS_ON_A_PATH = np.isin(np.arange(_VERTICES), range(1, 15))
# For kcore and msf it is a star, since mst needs a connected graph. Threads race at its centre.
_STAR = [(0, leaf) for leaf in range(1, _VERTICES)]
_EXPECTED = {
    "bfs": _DEPTHS,
    "sssp": _DEPTHS,
    "pr": np.full(_VERTICES, 1 / _VERTICES),
    "tc": (_CLIQUE_SIZES - 1) * (_CLIQUE_SIZES - 2) / 2,
    "bc": _IS_ON_A_PATH / _IS_ON_A_PATH.sum(),
    "kcore": np.ones(_VERTICES),
}
_RACE_FREE = {"pr": _CLIQUES["edge"], "tc": _CLIQUES["triangle"]}

_NO_ATOMICS = (
    "it has no working atomics, which include/gunrock/util/math.hxx leaves out under nvcc "
    "(Gunrock issues 1102 and 1106)"
)
_EMPTY_FRONTIER = "it advances from an empty frontier (include/gunrock/algorithms/tc.hxx)"
_NO_PROGRESS = "super vertices not decremented"  # why mst aborts
_GPU_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvmap")  # NVIDIA, AMD, WSL, Tegra
_TIMEOUT_SECONDS = 30  # a card may have to compile the kernels first


class Dialect(Protocol):
    """The command line and output of one major version: the module `v1` or `v2`."""

    def require_supported(self, problem: Problem) -> None: ...

    def arguments(
        self, problem: Problem, source: int | None, runs: int, graph_file: str
    ) -> list[str]: ...

    def read(self, output: Output, problem: Problem) -> Reading: ...


def dialect_of(release: Release) -> Dialect:
    return v1 if release is Release.V1 else v2


@cache  # settings that share a build need only one probe
def examine(
    programs: Sequence[tuple[str, Path]], release: Release
) -> tuple[str | None, dict[str, str]]:
    """Return the device's name, and the fault of each algorithm whose program fails."""
    device, faults, has_run = None, {}, False
    for algorithm, program in programs:
        # Any other trouble will show in the real cases, where it gets a verdict.
        with TemporaryDirectory() as folder, suppress(subprocess.TimeoutExpired):
            try:
                output, problem = _run(algorithm, program, dialect_of(release), Path(folder))
                fault = _describe_fault(output, problem, release)
                has_run = True
                if fault:
                    faults[algorithm] = fault
                device = device or evidence.report(output, "gpuinfo")["gpuinfo"].get("name")
            except Unavailable:
                raise
            except Failure:
                continue
    if has_run and not device and not any(Path(file).exists() for file in _GPU_FILES):
        # A build with only 2.x's tc, kcore or mst gets here, since those name no device.
        device = "an emulated device, since this machine has no GPU"
    return device, faults


def _run(algorithm: str, program: Path, dialect: Dialect, folder: Path) -> tuple[Output, Problem]:
    edges = [pair for clique in _CLIQUES.values() for pair in combinations(clique, 2)]
    if algorithm == "bc":
        edges.remove(_EDGE_LEFT_OUT)
    elif algorithm in ("kcore", "msf"):
        edges = _STAR
    _write_matrix_market(edges, folder / "probe.mtx")
    problem = Problem(algorithm, _graph_of(edges))
    source = 0 if algorithm in ("bfs", "sssp", "bc") else None
    arguments = dialect.arguments(problem, source, 1, "probe.mtx")
    output = Output.of([str(program), *arguments], folder, _TIMEOUT_SECONDS)
    evidence.require_a_gpu(output)
    return output, problem


def _write_matrix_market(edges: list[tuple[int, int]], path: Path) -> None:
    lines = ["%%MatrixMarket matrix coordinate pattern symmetric"]
    lines.append(f"{_VERTICES} {_VERTICES} {len(edges)}")
    lines += [f"{high + 1} {low + 1}" for low, high in edges]
    path.write_text("\n".join(lines) + "\n")


def _graph_of(edges: list[tuple[int, int]]) -> Graph:
    arcs = sorted(edges + [(high, low) for low, high in edges])
    tails, heads = np.array(arcs, np.int32).T
    return Graph(tails.searchsorted(np.arange(_VERTICES + 1)), heads.copy(), None, False)


def _describe_fault(output: Output, problem: Problem, release: Release) -> str:
    """Say what is wrong with the answer, or return "" if it is right."""
    algorithm = problem.algorithm
    if output.returncode and _NO_PROGRESS in output.stderr:
        return _blame_atomics("it joins no vertices of a connected graph, and aborts", release)
    output.require_success()
    answer = dialect_of(release).read(output, problem).answer
    if algorithm == "msf":
        is_right = answer.figures[0].value == len(_STAR)
        return "" if is_right else "it gets the weight of a tree wrong"
    expected, values = _EXPECTED[algorithm], answer.whole(_VERTICES)
    if values is None:  # 1.x's tc gives only a total
        is_right = answer.number in (None, expected.sum() / 3)
        return "" if is_right else "it miscounts the triangles"
    values = values / answer.scale
    matches = np.isclose(values, expected, rtol=1e-3)
    if matches.all():
        return ""
    if algorithm == "tc" and not values.any():
        symptom = "it counts no triangles"
        has_defect = release in (Release.MAIN, Release.V2)
        return f"{symptom}, so {_EMPTY_FRONTIER}" if has_defect else symptom
    symptom = _symptom_of_missing_atomics(algorithm, values, matches)
    if symptom:
        return _blame_atomics(symptom, release)
    return f"it gets {np.count_nonzero(~matches)} of {len(matches)} values wrong"


def _blame_atomics(symptom: str, release: Release) -> str:
    has_defect = release in (Release.V2_2, Release.MAIN, Release.V2)
    return f"{symptom}, so {_NO_ATOMICS}" if has_defect else symptom


def _symptom_of_missing_atomics(
    algorithm: str, values: NDArray[Any], matches: NDArray[np.bool_]
) -> str:
    expected = _EXPECTED[algorithm]
    if algorithm in _RACE_FREE:
        is_right_without_races = matches[_RACE_FREE[algorithm]].all()
        if is_right_without_races and (values < expected)[~matches].all():
            return "it loses updates where threads meet"
    elif algorithm == "kcore" and values[0] > 1 and matches[1:].all():
        return "it loses updates where threads meet"
    elif np.isinf(values[1:]).all():
        return "it reaches only its source"
    elif algorithm == "bc" and np.array_equal(values > expected * 1.001, _IS_ON_A_PATH):
        return "it loses paths where threads meet"
    return ""
