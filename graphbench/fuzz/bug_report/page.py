"""The text of a bug report: report.md."""

from __future__ import annotations

import inspect
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from graphbench.algorithms.answer_kinds import Partition
from graphbench.algorithms.case import all_digits
from graphbench.algorithms.own import definition_of
from graphbench.fuzz.bug_report import answers
from graphbench.fuzz.bug_report.script import MOST_EDGES_SHOWN
from graphbench.fuzz.shrink import Shrunk, size_of
from graphbench.fuzz.tester import PLAIN
from graphbench.fuzz.trial import FINDINGS
from graphbench.report.formats.markdown import escape
from graphbench.report.privacy import Redactor
from graphbench.systems.system import System
from graphbench.text import counted, listed, printable

_Value = TypeVar("_Value")

_HASHES = ("adapter", "loaded")  # these versions mean something only to graphbench
_MOST_LINES_OF_OUTPUT = 30


@dataclass
class Page:
    system: System
    shrunk: Shrunk
    threads: int
    code: str = ""  # that repeats the failure
    needs: list[str] = field(default_factory=list)  # what that code needs, beside the system

    def __post_init__(self) -> None:
        self.trial, self.outcome = self.shrunk.trial, self.shrunk.outcome
        self._redactor = Redactor()
        self.expected = answers.expected_result(self.trial, self.outcome)
        self.rows = answers.rows(self.trial, self.outcome.found, self.expected)
        # A program's failure ends with its command, whose paths are of no use to a stranger.
        detail = re.split(r"\. Its (?:command|convert)\b.* was: |\. Raise --", self.outcome.detail)
        self.detail = self.sentence(detail[0])

    def sentence(self, text: str) -> str:
        """The text on one line, without secrets, paths or the names of users and hosts."""
        return printable(self._redactor.sentence(self.system.origin.redact(text)))

    def public(self, value: _Value) -> _Value:
        """Like `sentence`, for a parameter or one word of a command."""
        text = self.system.origin.redact(value) if isinstance(value, str) else value
        return self._redactor.value(text)  # type: ignore[return-value]

    def render(self, files: Sequence[str]) -> str:
        return "\n\n".join(
            [
                *self._summary(),
                *("## The problem", *self._definition()),
                *("## The graph", *self._graph(files)),
                *("## Expected and found", *self._answers(), *self._output()),
                *("## To reproduce", *self._reproduction()),
                *("## Versions", self._versions()),
            ]
        )

    def _summary(self) -> list[str]:
        trial = self.trial
        name = escape(self.public(self.system.setting.driver))
        fault = FINDINGS.get(self.outcome.status, "fails")
        start = "" if trial.source is None else f" from vertex {trial.source}"
        after = f", after {counted(len(trial.earlier), 'earlier call')}" if trial.earlier else ""
        failed, tried = self.shrunk.failed, self.shrunk.tried
        often = f"It failed in {failed:,} of {counted(tried, 'try', 'tries')}"
        if failed < tried:
            often += ", so it may take several to see it"
        return [
            f"# {escape(trial.algorithm.title)}: {name} {fault} on a graph of {size_of(trial)}",
            f"{escape(self.public(self.system.name))} {fault} for "
            f"{escape(str(trial.algorithm))}{start}{after}: "
            f"{escape(self.detail.rstrip('.'))}.",
            " ".join([f"{often}.", *self.shrunk.remarks]),
        ]

    def _definition(self) -> list[str]:
        algorithm = self.trial.algorithm
        if own := definition_of(algorithm):
            return [escape(self.sentence(own.sentence(algorithm.name)))]
        # An algorithm's module opens with its definition, and goes on to the details of its check.
        paragraphs = (inspect.getmodule(algorithm).__doc__ or "").split("\n\n")[:2]
        if vars(algorithm):  # it has parameters, whose values this sentence gives
            paragraphs.append(algorithm.definition)
        return [" ".join(text.split()) for text in paragraphs if text]

    def _graph(self, files: Sequence[str]) -> list[str]:
        graph = self.trial.graph
        kind = "directed" if graph.directed else "undirected"
        weighted = "has no weights" if graph.weights is None else "has weights"
        blocks = [
            f"The graph is {kind}, {weighted}, and has no self-loops or repeated edges. Its "
            "vertices are numbered from 0 in this report, in `expected.txt` and in "
            "`found.txt`. **`graph.mtx` counts from 1**, as Matrix Market does, so vertex 0 here "
            "is vertex 1 there."
        ]
        if self.trial.pivots:
            blocks.append("`pivots.txt` lists the sources, counted from 0.")
        if "graph.png" in files:
            blocks.append("![The graph](graph.png)")
        if 0 < graph.edges <= MOST_EDGES_SHOWN:
            tails, heads, weights = graph.edge_list()
            joint = "->" if graph.directed else "--"
            lines = [f"{tail} {joint} {head}" for tail, head in zip(tails, heads, strict=True)]
            if weights is not None:
                pairs = zip(lines, weights.tolist(), strict=True)
                lines = [f"{line}  weight {all_digits(weight)}" for line, weight in pairs]
            blocks.append(_fenced("\n".join(lines)))
        return blocks

    def _answers(self) -> list[str]:
        trial, outcome, blocks = self.trial, self.outcome, []
        is_right_so_far = bool(self.rows) and not any(row.differs for row in self.rows)
        if self.rows:
            if isinstance(trial.algorithm, Partition):
                blocks.append("Each class is named after its first vertex.")
            if len(self.rows) < trial.graph.vertices:
                blocks.append("These are some of the vertices.")
            lines = ["| vertex | expected | found | |", "|--:|--:|--:|:--|"]
            for row in self.rows:
                values = " | ".join(f"{value:.15g}" for value in (row.expected, row.found))
                lines.append(f"| {row.vertex} | {values} | {'**wrong**' if row.differs else ''} |")
            blocks.append("\n".join(lines))
        else:
            expected = answers.expected_lines(trial, self.expected)
            if self.expected is not None and outcome.found and outcome.found.figures:
                right = trial.algorithm.expected_figures(trial.case, self.expected)
                names = dict.fromkeys(f.name for f in outcome.found.figures if f.name in right)
                expected = [f"{name} {right[name] or 0:.15g}" for name in names] or expected
            found = answers.found_lines(trial, outcome.found) or [self.detail]
            found += [
                self.sentence(f"  {Path(file).name}, line {line}, in {function}")
                for file, line, function in outcome.frames
            ]
            is_right_so_far = found == expected
            parts = {"Expected:": expected, "Found:": found}
            for title, lines in (
                {"Found, as expected:": found} if is_right_so_far else parts
            ).items():
                if 0 < len(lines) <= 2 * answers.MOST_VERTICES_SHOWN:
                    blocks += [title, _fenced("\n".join(lines))]
        if is_right_so_far:
            fault = escape(self.detail.rstrip("."))
            blocks.append(f"These values do not show the fault, which is this: **{fault}**.")
        if outcome.found:
            blocks.append("`found.txt` has all of the answer that the system revealed.")
        if self.expected is not None:
            who = (outcome.reference or PLAIN).replace(PLAIN, "graphbench's reference code")
            blocks.append(
                f"`expected.txt` has the whole result, from {escape(self.sentence(who))}."
            )
        return blocks

    def _output(self) -> list[str]:
        lines = self.system.origin.redact(self.outcome.output).strip().splitlines()
        shown = [self.sentence(line.expandtabs()) for line in lines[-_MOST_LINES_OF_OUTPUT:]]
        title = "The program printed:" if len(shown) == len(lines) else "Its output ended with:"
        return [title, _fenced("\n".join(shown))] if shown else []

    def _reproduction(self) -> list[str]:
        if self.system.traits.is_process:
            words = "Copy these files into the program's folder, and run `sh reproduce.sh` there:"
            return [words, _fenced(self.code, "sh")]
        words = "Run `reproduce.py` in this folder, with any code of your own on `PYTHONPATH`."
        if self.needs:
            words += f" Python has to find {listed(self.needs)}."
        if "graphbench" in self.needs:
            words += " It calls the driver, whose own code may be what is at fault."
        if names := [escape(name) for name, _ in self.system.origin.python.variables]:
            words += f" The environment had {listed(names)} set."
        return [words, _fenced(self.code, "python")]

    def _versions(self) -> str:
        system, backend = self.system, self.system.backend
        versions = {system.family: backend.version if backend else "unknown"}
        versions |= {k: v for k, v in system.libraries.items() if k not in _HASHES}
        lines = [f"{name} {version}" for name, version in versions.items()]
        machine = f"{platform.system()} on {platform.machine()}"
        lines.append(f"{machine}, with {counted(self.threads, 'thread')}")
        if backend and backend.device:
            lines.append(backend.device)
        return "\n".join(f"- {escape(self.sentence(line))}" for line in lines)


def _fenced(text: str, language: str = "text") -> str:
    """A block of code, whose fence is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
