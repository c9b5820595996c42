"""Gunrock's stock programs, 1.x and 2.x, as subprocesses."""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from graphbench.driver import (
    Backend,
    Failure,
    Measurement,
    Output,
    Problem,
    ProcessDriver,
    Reading,
    Unavailable,
    Unsupported,
)
from graphbench.driver.failures import last_words
from graphbench.status import Status
from graphbench_drivers.gunrock import options, programs, v1, v2
from graphbench_drivers.gunrock.evidence import REPORT_FILE
from graphbench_drivers.gunrock.programs import Release

_NO_GPU = re.compile(
    r"ErrorInsufficientDriver|ErrorNoDevice|ErrorInvalidDevice\b|ErrorNoKernelImage|"
    r"driver version is insufficient|no (CUDA|ROCm)-capable device|invalid device ordinal|"
    r"no kernel image"
)
_TRIANGLE = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n3 1\n3 2\n"
_TRIAL_SECONDS = 5  # without a GPU the programs abort at once


class Gunrock(ProcessDriver):
    parameters = options.PARAMETERS
    _has_failed_to_repeat = False

    def probe(self) -> Backend:
        found = self._programs()
        release = programs.identify(found)
        # Gunrock prints no version, and two builds of one release may differ in everything.
        build = hashlib.sha256(b"".join(program.read_bytes() for program in found.values()))
        missing = [name for name in programs.NAMES if name not in found]
        caveats = [v2.known_defects(release), missing and f"not built: {', '.join(missing)}"]
        return Backend(
            release.value,
            {"gunrock build": build.hexdigest()[:12]},
            device=_try_the_gpu(next(iter(found.values())), release),
            caveat="; ".join(str(caveat) for caveat in caveats if caveat),
            idle_parameters=options.absent_from(release),
        )

    def prepare(self, problem: Problem) -> None:
        super().prepare(problem)
        found = self._programs()
        if problem.algorithm not in found:
            folder = next(iter(found.values())).parent
            raise Unavailable(f"{folder} has no program called {problem.algorithm}. Build it")
        self._program, self._release = found[problem.algorithm], programs.identify(found)
        self._flags, self._notes = options.flags(self.params, self._release, problem.algorithm)
        if problem.graph.arcs >= 2**31 - 1:
            raise Unsupported("Gunrock's stock programs index with 32 bits, so under 2^31 arcs")
        (v1 if self._release is Release.V1 else v2).require_supported(problem)

    def can_repeat(self) -> bool:
        has_no_flag = self.problem.algorithm == "tc" and self._release is not Release.V1
        return not (has_no_flag or self._has_failed_to_repeat)

    def measure(self, source: int | None, warmup: int, runs: int) -> Measurement:
        if v2.may_fail_to_repeat(self._release, self.problem.algorithm) and self.can_repeat():
            # A repaired copy looks the same from outside, so try.
            try:
                measurement = super().measure(source, warmup, runs)
                if all(measurement.warmup_ms + measurement.times_ms):
                    return measurement
            except Failure as failure:
                if failure.status is not Status.CRASHED or warmup + runs == 1:
                    raise
            self._has_failed_to_repeat = True
            self._notes += (v2.CANNOT_REPEAT,)
        return super().measure(source, warmup, runs)

    def command(self, graph_file: Path, source: int | None, runs: int) -> Sequence[str]:
        dialect = v1 if self._release is Release.V1 else v2
        arguments = dialect.arguments(self.problem.algorithm, source, runs, graph_file.name)
        return [str(self._program), *arguments, *self._flags]

    def read(self, output: Output) -> Reading:
        _require_a_gpu(output)
        output.require_success()
        if self._release is Release.V1:
            reading = v1.read(output, self.problem)
        else:
            reading = v2.read(output, self.problem, self._release)
        return replace(reading, notes=reading.notes + self._notes)

    def _programs(self) -> dict[str, Path]:
        return programs.find(str(self.params.get("dir", os.environ.get(programs.VARIABLE, ""))))


def _try_the_gpu(program: Path, release: Release) -> str | None:
    """Run on a triangle, since --help never touches the device. Returns the GPU's name."""
    dialect = v1 if release is Release.V1 else v2
    source = 0 if program.name in ("bfs", "sssp") else None
    command = [str(program), *dialect.arguments(program.name, source, 1, "trial.mtx")]
    # Any other trouble will show in the real cases, where it gets a verdict.
    with (
        TemporaryDirectory() as folder,
        suppress(subprocess.TimeoutExpired, OSError, ValueError, LookupError, TypeError),
    ):
        Path(folder, "trial.mtx").write_text(_TRIANGLE)
        _require_a_gpu(Output.of(command, Path(folder), _TRIAL_SECONDS))
        return str(json.loads(Path(folder, REPORT_FILE).read_bytes())["gpuinfo"]["name"])
    return None


def _require_a_gpu(output: Output) -> None:
    if complaints := [line for line in output.stderr.splitlines() if _NO_GPU.search(line)]:
        raise Unavailable(
            f"Gunrock's {output.program} cannot use a GPU ({last_words(complaints[0])}). "
            "It needs the GPU that it was built for, and a recent driver: see nvidia-smi"
        )
