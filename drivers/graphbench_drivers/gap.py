"""The GAP Benchmark Suite's reference programs, as subprocesses."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphbench.driver import (
    MAX_ITERATIONS,
    Answer,
    Backend,
    Clock,
    Output,
    Parameter,
    Problem,
    ProcessDriver,
    Reading,
    StoppingRule,
    Unavailable,
    Unsupported,
)
from graphbench_drivers.delta import automatic_delta, delta_parameter

_VARIABLE = "GRAPHBENCH_GAP_DIR"
_PAGERANKS = ("pr", "pr_spmv")  # GAP's own benchmark runs the first
_PROGRAMS = ("bfs", "sssp", *_PAGERANKS, "tc")
_IN_PLACE = "updates its ranks in place (Gauss-Seidel), and so takes another number of steps"
_CLOCK = Clock("wall", "one call of the kernel, timed by the program to 0.01 ms")
_INFINITY = 2**30 - 1


class Gap(ProcessDriver):
    file_format = "gap"
    parameters = (
        Parameter("dir", str, f"the folder of the programs, in place of {_VARIABLE}"),
        delta_parameter(int),
        Parameter(
            "pagerank",
            str,
            "pr updates in place, and pr_spmv is the older, synchronous iteration",
            "pr",
            _PAGERANKS,
            algorithms=("pr",),
        ),
        Parameter(
            "verify", bool, "have GAP check each trial against its serial code", True, tunable=False
        ),
    )

    def probe(self) -> Backend:
        programs = self._programs()
        build = hashlib.sha256(b"".join(program.read_bytes() for program in programs.values()))
        missing = ", ".join(name for name in _PROGRAMS if name not in programs)
        # The programs print no version.
        return Backend(f"build {build.hexdigest()[:8]}", caveat=missing and f"not built: {missing}")

    def prepare(self, problem: Problem) -> None:
        super().prepare(problem)
        graph, programs = problem.graph, self._programs()
        name = str(self.params["pagerank"]) if problem.algorithm == "pr" else problem.algorithm
        self._notes: tuple[str, ...] = ()
        if name == "pr" and name not in programs and "pr_spmv" in programs:
            name, self._notes = "pr_spmv", ("pr is not built, so this is the older pr_spmv",)
        if name not in programs:
            raise Unavailable(f"GAP's {name} is not built. Run make")
        self._program = programs[name]
        if not graph.has_integer_weights or graph.weight_range[1] >= _INFINITY:
            raise Unsupported("GAP takes integer weights under 2^30. Use --weights unit|random")
        self._delta = self.params.get("delta") or min(
            _INFINITY, max(1, round(automatic_delta(graph)))
        )
        self._verifies = self.params["verify"] and problem.algorithm != "tc"  # tc's total is whole

    def command(self, graph_file: Path, source: int | None, runs: int) -> Sequence[str]:
        options: dict[str, list[object]] = {
            "bfs": ["-r", source],
            "sssp": ["-r", source, "-d", self._delta],
            "pr": ["-t", self.problem.tolerance, "-i", MAX_ITERATIONS],
            "tc": [],
        }
        words = [self._program, "-f", graph_file.name, "-n", runs, "-a"]
        words += options[self.problem.algorithm]
        if self._verifies:
            words.append("-v")
        return list(map(str, words))

    def read(self, output: Output) -> Reading:
        output.require_success()
        graph, algorithm = self.problem.graph, self.problem.algorithm
        trials = re.findall(r"^Trial Time: +([\d.]+)$", output.stdout, re.MULTILINE)
        answer = self._answer(output)
        sizes = output.field(r"Graph has (\d+ nodes and \d+) ", "graph size")
        if sizes != f"{graph.vertices} nodes and {graph.edges}":
            answer = replace(answer, objection=f"GAP read another graph, of {sizes} edges")
        elif self._verifies:
            verdicts = re.findall(r"^Verification: +(\w+)$", output.stdout, re.MULTILINE)
            if len(verdicts) != len(trials):
                raise output.missing("verification of every trial")
            if set(verdicts) != {"PASS"}:
                answer = replace(answer, objection="GAP's own verification fails")
            answer = replace(answer, assurance="GAP's own serial check passes in every trial")
        is_automatic = algorithm == "sssp" and not self.params.get("delta")
        notes = (f"the automatic delta is {self._delta}",) if is_automatic else ()
        return Reading(
            [round(float(each) * 1e3, 2) for each in trials], answer, _CLOCK, notes + self._notes
        )

    def _answer(self, output: Output) -> Answer:
        graph = self.problem.graph
        match self.problem.algorithm:
            case "bfs":
                reached = output.field(r"BFS Tree has (\d+) nodes", "summary")
                arcs = output.field(r"BFS Tree has \d+ nodes and (\d+) edges", "summary")
                return Answer(reached=int(reached), reached_arcs=int(arcs))
            case "sssp":
                may_overflow = graph.weight_range[1] * graph.vertices >= _INFINITY
                return Answer(
                    reached=int(output.field(r"SSSP Tree reaches (\d+) nodes", "summary")),
                    suspect="its distances may have overflowed 2^30" if may_overflow else "",
                )
            case "pr":
                top = re.findall(r"^(\d+):(\S+)$", output.stdout, re.MULTILINE)
                if len(top) != min(5, graph.vertices):
                    raise output.missing("top five ranks")
                vertices, ranks = output.numbers(top, "ranks").T
                rule = StoppingRule("l1", self.problem.tolerance, "dropped")
                return Answer(
                    values=ranks,
                    vertices=vertices.astype(np.int64),
                    precision="float32",
                    digits=6,
                    rule=None if graph.out_degrees.all() else rule,
                    solver=_IN_PLACE if self._program.name == "pr" else "",
                )
            case "tc":
                return Answer(triangles=int(output.field(r"(\d+) triangles$", "total")))
            case other:
                raise Unsupported(f"it has no {other}")

    def _programs(self) -> dict[str, Path]:
        name = str(self.params.get("dir", os.environ.get(_VARIABLE, "")))
        if not name:
            raise Unavailable(
                f"{_VARIABLE} is not set. Build GAP as github.com/sbeamer/gapbs describes, and "
                "set it to the folder that holds bfs, sssp, pr and tc"
            )
        paths = {each: Path(name).expanduser().absolute() / each for each in _PROGRAMS}
        if not (found := {key: path for key, path in paths.items() if os.path.isfile(path)}):
            raise Unavailable(f"{name} holds none of GAP's programs. Run make there")
        return found
