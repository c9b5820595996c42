"""What a run is asked to do."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

from graphbench.errors import InputError, unknown
from graphbench.graph.stored import WEIGHT_MODES

DEFAULT_GRAPH = "kron:10"
_MAX_COUNT = 10**6


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The options of `graphbench run`. No drivers means all that can run; no algorithms, all."""

    graphs: Sequence[object] = ()
    drivers: Sequence[str] = ()
    algorithms: Sequence[str] = ()
    source_ids: Sequence[int | str] = ()
    sources: int | None = None
    warmup: int = 1
    runs: int = 5
    rounds: int = 1
    timeout: float = 600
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

    def __post_init__(self) -> None:
        least = {"sources": 1, "warmup": 0, "runs": 1, "rounds": 1, "threads": 1, "device": 0}
        for name, value in vars(self).items():
            if name in least and value is not None:
                _require_whole(name, value, least[name], _MAX_COUNT)
        _require_whole("seed", self.seed, 0, 2**63 - 1)
        if not (isinstance(self.timeout, Real) and 0 < self.timeout <= math.inf):
            raise InputError(f"--timeout must be more than 0 seconds, not {self.timeout!r}.")
        if not isinstance(self.label, str | None):
            raise InputError(f"--label must be text, not {self.label!r}.")
        if self.weights not in WEIGHT_MODES:
            raise unknown("--weights", self.weights, WEIGHT_MODES)
        if self.source_ids and self.sources is not None:
            raise InputError(
                "--source names vertices and --sources draws them. Use one of the two."
            )

    def command(
        self, drivers: Sequence[str], algorithms: Sequence[str], threads: int
    ) -> str | None:
        """The command that repeats this run, whatever the defaults are by then."""
        if not all(isinstance(graph, str | Path) for graph in self.graphs):
            return None
        graphs = [re.sub(r"(?<=://)[^/]*@", "", str(graph)) for graph in self.graphs]  # no password
        options: list[tuple[str, object]] = [
            *(("graph", graph) for graph in graphs or [DEFAULT_GRAPH]),
            *(("driver", driver) for driver in drivers),
            ("algo", ",".join(algorithms)),
            *(("source", source) for source in self.source_ids),
            ("sources", None if self.source_ids else self.sources or 1),
            *((name, getattr(self, name)) for name in ("warmup", "runs", "rounds", "seed")),
            ("threads", threads),
            ("timeout", f"{self.timeout:g}"),
            ("weights", None if self.weights == "file" else self.weights),
            *((name, getattr(self, name)) for name in ("device", "reference", "label", "config")),
        ]
        words = [
            w for name, value in options if value is not None for w in (f"--{name}", str(value))
        ]
        return shlex.join(["graphbench", "run", *words, *["--undirected"] * self.undirected])


def _require_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"--{name} must be a whole number from {least} to {most}, not {value!r}.")
