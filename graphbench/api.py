"""What `graphbench run` does, from Python."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from graphbench.driver import Unavailable
from graphbench.errors import InputError
from graphbench.memory import parse_size
from graphbench.report import summary
from graphbench.report.formats.json import cell_fields
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.run.observer import Observer
from graphbench.run.plan import DEFAULT_GRAPH, Plan
from graphbench.run.runner import execute
from graphbench.text import printable

if TYPE_CHECKING:
    from networkx import Graph
    from scipy.sparse import sparray, spmatrix

GraphLike: TypeAlias = "str | PathLike[str] | sparray[Any, Any] | spmatrix[Any] | Graph[Any]"

__all__ = ["Record", "benchmark", "summarize"]


def benchmark(
    graph: GraphLike | list[GraphLike] = DEFAULT_GRAPH,
    *,
    drivers: str | Sequence[str] = (),
    algorithms: str | Sequence[str] = (),
    source: int | str | Sequence[int | str] | None = None,
    sources: int | None = None,
    warmup: int = Plan.warmup,
    runs: int = Plan.runs,
    rounds: int = Plan.rounds,
    timeout: float = Plan.timeout,
    memory_limit: int | str | None = None,
    threads: int | None = None,
    device: int | None = None,
    weights: str = Plan.weights,
    undirected: bool = False,
    seed: int = Plan.seed,
    reference: str | None = None,
    label: str | None = None,
    answers: str | PathLike[str] | None = None,
    config: str | PathLike[str] | None = None,
    store: str | PathLike[str] | None = None,
) -> list[Record]:
    """Time drivers on one graph or a list of them, and check every answer.

    A graph is whatever `--graph` takes, a SciPy sparse matrix or a NetworkX graph. The other
    arguments are the options of `graphbench run`; nothing is stored unless `store` names a file.

    Returns a record for each case and round. A wrong answer or a failure is a record's `status`,
    not an exception. Raises InputError for bad arguments or input.
    """
    if isinstance(graph, list | tuple) and not graph:
        raise InputError("the list of graphs is empty. Pass at least one.")
    plan = Plan(
        graphs=graph if isinstance(graph, list | tuple) else [graph],
        drivers=_as_list(drivers),
        algorithms=_as_list(algorithms),
        source_ids=_as_list(source),
        sources=sources,
        warmup=warmup,
        runs=runs,
        rounds=rounds,
        timeout=timeout,
        memory_limit=parse_size(memory_limit) if isinstance(memory_limit, str) else memory_limit,
        threads=threads,
        device=device,
        weights=weights,
        undirected=undirected,
        seed=seed,
        reference=reference,
        label=label,
        answers=None if answers is None else Path(answers),
        config=None if config is None else Path(config),
    )
    try:
        return execute([plan], None if store is None else Store(Path(store)), _Logger())
    except Unavailable as error:
        raise InputError(str(error)) from error


def summarize(
    records: Iterable[Record], *, baseline: str | None = None, statistic: str = "median"
) -> list[dict[str, Any]]:
    """The rows of `graphbench report --format csv`, ready for `pandas.DataFrame`."""
    ordered = sorted(records, key=lambda record: record.started_at)
    cells = summary.summarize(ordered, baseline=baseline, statistic=statistic).cells()
    return [cell_fields(*place) for place in cells]


class _Logger(Observer):
    def note(self, message: str) -> None:
        logging.getLogger("graphbench").warning("%s", printable(message))

    def starting(self, step: str) -> None:
        logging.getLogger("graphbench").info("%s", printable(step))


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
