"""What a run is asked to do."""

from __future__ import annotations

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

from graphbench.driver.parameters import Setting
from graphbench.errors import InputError, unknown
from graphbench.graph.stored import WEIGHT_MODES
from graphbench.results.machine import usable_cores
from graphbench.results.record import Protocol
from graphbench.run.supervisor import Resources
from graphbench.text import split_commas, without_password

if TYPE_CHECKING:
    from graphbench.run.exclusions import Exclusion

DEFAULT_GRAPH = "kron:10"
_MAX_COUNT = 10**6


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The options of `graphbench run`. No drivers means all that can run; no algorithms, all."""

    graphs: Sequence[object] = ()
    drivers: Sequence[str | Setting] = ()
    algorithms: Sequence[str] = ()
    source_ids: Sequence[int | str] = ()
    sources: int | None = None
    warmup: int = 1
    runs: int = 5
    rounds: int = 1
    timeout: float = 600
    memory_limit: int | None = None
    threads: int | None = None
    device: int | None = None
    weights: str = "file"
    undirected: bool = False
    seed: int = 1
    reference: str | None = None
    baseline: str | None = None
    label: str | None = None
    answers: Path | None = None
    config: Path | None = None
    reuses_workers: bool = False  # far quicker, where only the verdicts matter

    # Only a suite sets these.
    exclusions: Sequence[Exclusion] = ()
    has_published_sources: bool = False
    fingerprint: str | None = None
    versions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by driver
    suite_command: str | None = None

    def __post_init__(self) -> None:
        least = {"sources": 1, "warmup": 0, "runs": 1, "rounds": 1, "threads": 1, "device": 0}
        for name, value in vars(self).items():
            if name in least and value is not None:
                _require_whole(name, value, least[name], _MAX_COUNT)
        _require_whole("seed", self.seed, 0, 2**63 - 1)
        if not (isinstance(self.timeout, Real) and 0 < self.timeout <= math.inf):
            raise InputError(f"--timeout must be more than 0 seconds, not {self.timeout!r}.")
        if self.memory_limit is not None:
            _require_whole("memory-limit", self.memory_limit, 1, 2**63 - 1)
        if not isinstance(self.label, str | None):
            raise InputError(f"--label must be text, not {self.label!r}.")
        if self.weights not in WEIGHT_MODES:
            raise unknown("--weights", self.weights, WEIGHT_MODES)
        if self.source_ids and self.sources is not None:
            raise InputError(
                "--source names vertices and --sources draws them. Use one of the two."
            )

    @property
    def settings(self) -> list[Setting]:
        """The drivers named. Text may hold several, separated by commas."""
        return [
            setting
            for each in self.drivers
            for setting in (
                map(Setting.parse, split_commas([each])) if isinstance(each, str) else [each]
            )
        ]

    @property
    def resources(self) -> Resources:
        return Resources(int(self.threads or usable_cores()), self.device, self.memory_limit)

    @property
    def protocol(self) -> Protocol:
        return Protocol(
            int(self.warmup),
            int(self.runs),
            None if self.timeout == math.inf else float(self.timeout),
            self.memory_limit and int(self.memory_limit),
            self.device and int(self.device),
            self.reference,
            str(self.config.absolute()) if self.config else None,
            self.threads and int(self.threads),
        )

    def command(
        self, drivers: Sequence[str], algorithms: Sequence[str], threads: int | None
    ) -> str | None:
        """The command that repeats this run, whatever the defaults are by then."""
        if self.suite_command or not all(isinstance(graph, str | Path) for graph in self.graphs):
            return self.suite_command
        graphs = [without_password(str(graph)) for graph in self.graphs]
        options: list[tuple[str, object]] = [
            *(("graph", graph) for graph in graphs or [DEFAULT_GRAPH]),
            *(("driver", driver) for driver in drivers),
            ("algo", ",".join(algorithms)),
            *(("source", source) for source in self.source_ids),
            ("sources", None if self.source_ids else self.sources or 1),
            *((name, getattr(self, name)) for name in ("warmup", "runs", "rounds", "seed")),
            ("threads", threads),
            ("timeout", f"{self.timeout:g}"),
            ("memory-limit", self.memory_limit and f"{self.memory_limit}B"),
            ("weights", None if self.weights == "file" else self.weights),
            *((name, getattr(self, name)) for name in ("device", "reference", "label", "config")),
        ]
        words = [
            w for name, value in options if value is not None for w in (f"--{name}", str(value))
        ]
        if self.undirected:
            words.append("--undirected")
        return shlex.join(["graphbench", "run", *words])


def _require_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"--{name} must be a whole number from {least} to {most}, not {value!r}.")
