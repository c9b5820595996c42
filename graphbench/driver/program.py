"""The driver that runs a program as its `[drivers.NAME]` table says."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphbench.algorithms import ALGORITHMS
from graphbench.algorithms.answer import Answer
from graphbench.driver.failures import last_words
from graphbench.driver.interface import Backend, Clock, Failure, Measurement, Unavailable
from graphbench.driver.parameters import Value, spelled
from graphbench.driver.process import Output, ProcessDriver, Reading
from graphbench.driver.table import PLACEHOLDER, UNITS_MS, Table
from graphbench.text import counted, excerpt, joined

_ANSWER_FILE = "answer.txt"
_CLOCK = Clock("tool", "whatever the program times itself")
_SAMPLED_VALUES = 10_000


class Program(ProcessDriver):
    def __init__(self, table: Table, params: Mapping[str, Value]) -> None:
        super().__init__(params)
        self._table, self.working_folder = table, table.folder
        self.algorithms, self.honours = table.algorithms, table.honours

    def probe(self) -> Backend:
        """The version is a hash of the command and of the files it names, so builds stay apart."""
        table = self._table
        build = hashlib.sha256(repr((table.command, table.time.pattern, table.precision)).encode())
        for path in dict.fromkeys(path for each in table.algorithms for path in self._files(each)):
            with path.open("rb") as file:
                build.update(hashlib.file_digest(file, "sha256").digest())
        return Backend(f"build {build.hexdigest()[:8]}")

    def _files(self, algorithm: str) -> list[Path]:
        folder, values = self._table.folder, {**self.params, "algorithm": algorithm}
        name, *arguments = (self._fill(word, values) for word in self._table.command)
        program = shutil.which(folder / name if "/" in name else name)
        if program is None:
            raise Unavailable(
                f"there is no program {name} that can be run from {folder}. Build it, make it "
                "executable, or correct the command, as in ./my_program"
            )
        return [Path(program), *(folder / w for w in arguments if os.path.isfile(folder / w))]

    def can_repeat(self) -> bool:
        return self._table.uses("runs")

    def measure_in_steps(
        self, source: int | None, warmup: int, runs: int
    ) -> Iterator[Measurement | None]:
        return self._steps(source, warmup, runs, self._table.time)

    def command(self, graph_file: Path, source: int | None, runs: int) -> Sequence[str]:
        self._runs = runs
        values = {
            "iterations": self.problem.iterations or 0,
            "damping": self.problem.damping,
            **self.params,
            "graph": str(graph_file),
            "source": source or 0,
            "runs": runs,
            "answer": str(graph_file.with_name(_ANSWER_FILE)),
            "algorithm": self.problem.algorithm,
        }
        return [self._fill(word, values) for word in self._table.command]

    def read(self, output: Output) -> Reading:
        output.require_success()
        pattern, printed = self._table.time, f"{output.stdout}\n{output.stderr}"
        [unit] = pattern.groupindex.keys() & UNITS_MS
        lines = [found.groupdict("") for found in pattern.finditer(printed)]
        times = [line[unit] for line in lines]
        if len(times) != self._runs:
            raise Failure(
                f"the time pattern '{pattern.pattern}' matched {counted(len(times), 'time')} for "
                f"{counted(self._runs, 'run')}. Print one time a run, warm-up included, or correct "
                f"the pattern. The program said: {last_words(printed) or 'nothing'}"
            )
        samples_ms = output.numbers(times, "times") * UNITS_MS[unit]
        answer = self._answer(output) if self._table.uses("answer") else Answer()
        if steps := lines[-1].get("iterations"):
            answer = replace(answer, iterations=int(output.numbers(steps, "iterations")[0]))
        return Reading(samples_ms.tolist(), answer, _CLOCK)

    @staticmethod
    def _fill(word: str, values: Mapping[str, Value]) -> str:
        def value(found: re.Match[str]) -> str:
            return f"{{{found[1]}}}" if found[1] else spelled(values.get(found[2], found[0]))

        return PLACEHOLDER.sub(value, word)

    def _answer(self, output: Output) -> Answer:
        try:
            text = (output.folder / _ANSWER_FILE).read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            raise Failure(
                f"{output.program} wrote no answer file. It has to write to the path that it is "
                "given as {answer}"
            ) from None
        words = text.split()
        try:
            values = np.array(words, np.float64)
        except ValueError as error:
            raise Failure(
                f"the answer file must hold numbers only: {last_words(str(error))}"
            ) from None
        algorithm, precision = ALGORITHMS[self.problem.algorithm], self._table.precision
        digits, decimals = (
            _precision_printed(words) if re.search(r"\.|\d[eE]", text) else (None, None)
        )
        hints = []
        if len(values) != self.problem.graph.vertices:
            hints.append("the answer file must hold one value a vertex, and no ids")
        elif algorithm.is_rounded and precision == "float64":
            hints.append(
                'if the program computes in float32, add precision = "float32" to its table'
            )
        if decimals and algorithm.is_rounded:
            hints.append(f"{decimals} decimals may be too few: print with %.17g")
        printing = Answer(precision=precision, digits=digits, decimals=decimals)
        try:
            return algorithm.from_file(replace(printing, values=values, suspect=joined(*hints)))
        except ValueError as due:
            raise Failure(f"the answer file must hold {due}, not {excerpt(text)}") from None


def _precision_printed(words: list[str]) -> tuple[int | None, int | None]:
    """The significant digits as from %g, which are six at least, or the decimals as from %f."""
    sample = [
        w for w in words[:: len(words) // _SAMPLED_VALUES + 1] if w != "-1" and re.search(r"\d", w)
    ]
    places = {len(found[1]) if (found := re.fullmatch(r"-?\d+\.(\d+)", w)) else 0 for w in sample}
    if len(places) == 1 and min(places) > 1:
        return None, min(places)
    mantissas = (re.sub(r"[eE].*|\D", "", word).lstrip("0") for word in sample)
    return max(6, max(map(len, mantissas), default=0)), None
