"""A suite's `[slurm]` table: what each job asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphbench.study import values

_ALL_MEMORY = 0  # as Slurm has it
# A value goes on a line of the job script, so it has to be a single word.
_WORD = values.matching(r"[\w.,:&|*\[\]()+-]+", "a name without spaces")
_READERS: dict[str, values.Reader] = {
    "partition": _WORD,
    "gpus": values.matching(r"([\w.-]+:)?\d+", 'a count, or a type and a count like "a100:1"'),
    "time": values.matching(r"(\d+-)?\d+(:\d\d){0,2}", 'minutes, or a time like "02:00:00"'),
    "exclusive": values.truth,
    "cpus": values.whole(1),
    "memory": lambda value: _ALL_MEMORY if str(value) in ("0", "all") else values.size(value),
    "account": _WORD,
    "qos": _WORD,
    "constraint": _WORD,
    "parallel": values.whole(1),
    "setup": values.several(values.text),
}


@dataclass(frozen=True)
class Request:
    partition: str | None = None
    gpus: str | None = None
    time: str | None = None
    exclusive: bool = True  # a neighbour on the node would be in every time
    cpus: int | None = None
    memory: int | None = None
    account: str | None = None
    qos: str | None = None
    constraint: str | None = None
    parallel: int = 256
    setup: Sequence[str] = ()

    @classmethod
    def read(cls, fields: object) -> Request:
        return cls(**values.table(fields, _READERS))

    def for_submitit(self, threads: int | None) -> dict[str, Any]:
        """None leaves a setting to the cluster."""
        # --exclusive alone gives a job all the cores, but only the default share of memory.
        memory = _ALL_MEMORY if self.exclusive and self.memory is None else self.memory
        return {
            "partition": self.partition,
            "gres": None if self.gpus in (None, "0") else f"gpu:{self.gpus}",
            "time": self.time,
            "exclusive": self.exclusive or None,
            "cpus_per_task": self.cpus or threads,
            "mem": None if memory is None else f"{-(-memory // 2**20)}M" if memory else "0",
            "account": self.account,
            "qos": self.qos,
            "constraint": self.constraint,
            "array_parallelism": self.parallel,
            "setup": list(self.setup),
            "wckey": None,
            "stderr_to_stdout": True,
            "use_srun": False,  # which also spares the job submitit's signal before the time limit
            "additional_parameters": {"no-requeue": True},  # --resume sends only what is missing
        }
