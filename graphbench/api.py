"""What `graphbench run` does, from Python."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from dataclasses import fields
from inspect import Parameter, signature
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from graphbench import schema
from graphbench.driver import Unavailable
from graphbench.driver.parameters import Value, spelled
from graphbench.errors import InputError
from graphbench.graph.options import GraphOptions
from graphbench.measure.run import run
from graphbench.plan.graphs import WithOptions
from graphbench.plan.observer import Observer
from graphbench.plan.options import DEFAULT_GRAPH, Options
from graphbench.plan.plan import Plan
from graphbench.report import summary
from graphbench.report.formats.json import cell_fields
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.text import printable

if TYPE_CHECKING:
    from networkx import Graph
    from scipy.sparse import sparray, spmatrix


class Frame(Protocol):
    """A table of pandas, Polars or Arrow."""

    @property
    def columns(self) -> Any: ...


GraphLike: TypeAlias = (
    "str | PathLike[str] | sparray[Any, Any] | spmatrix[Any] | Graph[Any] | Frame"
)

__all__ = ["Record", "benchmark", "summarize"]


def benchmark(
    graph: GraphLike | list[GraphLike] = DEFAULT_GRAPH,
    *,
    graph_options: Mapping[str, Value | None] | None = None,
    store: str | PathLike[str] | None = None,
    **options: Any,
) -> list[Record]:
    """Time drivers on one graph or a list of them, and check every answer.

    A graph is whatever `--graph` takes, a data frame, a SciPy sparse matrix or a NetworkX graph.
    `graph_options` are those that may follow a path, such as a table's columns. The other
    arguments are the options of `graphbench run`; nothing is stored unless `store` names a file.

    Returns a record for each case and round. A wrong answer or a failure is a record's `status`,
    not an exception. Raises InputError for bad arguments or input.
    """
    if isinstance(graph, list | tuple) and not graph:
        raise InputError("the list of graphs is empty. Pass at least one.")
    signature(benchmark).bind(**options)
    given = {name: _plain(name, value) for name, value in options.items()}
    given = {name: v for name, v in given.items() if v not in (None, []) or getattr(Options, name)}
    graphs: list[object] = [*graph] if isinstance(graph, list | tuple) else [graph]
    if graph_options:
        pairs = {k: "none" if v is None else spelled(v) for k, v in graph_options.items()}
        chosen = schema.from_pairs(GraphOptions, pairs, "graph option")
        graphs = [WithOptions(each, chosen) for each in graphs]
    plan, logger = Plan(graphs=graphs, **schema.options(Options, given)), _Logger()
    try:
        run([plan], None if store is None else Store(Path(store)), logger)
    except Unavailable as error:
        raise InputError(str(error)) from error
    return logger.records


*_OWN, _ = signature(benchmark).parameters.values()
_OPTIONS = [
    Parameter(each.name, Parameter.KEYWORD_ONLY, default=each.default, annotation=each.type)
    for each in fields(Options)
    if each.name not in ("graphs", "baseline")
]
benchmark.__dict__["__signature__"] = signature(benchmark).replace(parameters=_OWN + _OPTIONS)


def summarize(
    records: Iterable[Record], *, baseline: str | None = None, statistic: str = "median"
) -> list[dict[str, Any]]:
    """The rows of `graphbench report --format csv`, ready for `pandas.DataFrame`."""
    ordered = sorted(records, key=lambda record: record.started_at)
    cells = summary.summarize(ordered, baseline=baseline, statistic=statistic).cells()
    return [cell_fields(*place) for place in cells]


class _Logger(Observer):
    def __init__(self) -> None:
        self.records: list[Record] = []

    def finished(self, record: Record) -> None:
        self.records.append(record)

    def note(self, message: str) -> None:
        logging.getLogger("graphbench").warning("%s", printable(message))

    def starting(self, step: str) -> None:
        logging.getLogger("graphbench").info("%s", printable(step))


def _plain(name: str, value: Any) -> Any:
    """As the command line would give it: with no NumPy number, and no iterable but a list."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(name, each) for each in value]
    if name == "source" and value is not None:
        return str(value)
    if name == "undirected":
        return bool(value)
    return value.item() if isinstance(value, np.generic) else value
