"""What `run`, `compare` and `report` do, from Python."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from inspect import Parameter, signature
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

import numpy as np

from graphbench import schema
from graphbench.decide import compare as deciding
from graphbench.driver import Driver, Unavailable
from graphbench.driver.parameters import Setting, Value
from graphbench.errors import InputError, os_error_as_input_error
from graphbench.graph.options import GraphOptions
from graphbench.inputs.specs import WithOptions
from graphbench.measure.bench import Stopped
from graphbench.measure.run import run
from graphbench.observer import Observer
from graphbench.plan.display_names import DisplayNames
from graphbench.plan.options import DEFAULT_GRAPH, RUN_ONLY_OPTIONS, CompareOptions, Options
from graphbench.plan.plan import Plan
from graphbench.report import formats
from graphbench.report.decisions.comparison import fields as comparison_fields
from graphbench.report.formats import compact as compact_format
from graphbench.report.formats.json import cell_fields
from graphbench.report.privacy import public_summary
from graphbench.results.record import Record
from graphbench.results.selection import default_records
from graphbench.results.store import Store
from graphbench.systems import python_class
from graphbench.systems.driver_origin import Origin
from graphbench.systems.own_problems import OwnProblem
from graphbench.text import as_typed, printable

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
DriverLike: TypeAlias = str | type[Driver] | Driver
Records: TypeAlias = Iterable[Record] | str | PathLike[str]  # or a store

__all__ = ["OwnProblem", "Record", "benchmark", "compare", "render", "summarize"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _with_signature_of(
    *described: type, without: Collection[str]
) -> Callable[[_Function], _Function]:
    """Show a function's `**options` as these dataclasses' fields, in `help` and completion."""

    def spelled_out(function: _Function) -> _Function:
        *own, _ = signature(function).parameters.values()
        options = [
            Parameter(
                field.name, Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type
            )
            for kind in described
            for field in fields(kind)
            if kind is not Options or field.name not in ("graphs", "baseline", *without)
        ]
        function.__dict__["__signature__"] = signature(function).replace(parameters=own + options)
        return function

    return spelled_out


@_with_signature_of(Options, without=())
def benchmark(
    graph: GraphLike | list[GraphLike] = DEFAULT_GRAPH,
    *,
    graph_options: Mapping[str, Value | None] | None = None,
    store: str | PathLike[str] | None = None,
    **options: Any,
) -> list[Record]:
    """Time drivers on one graph or a list of them, and check every answer.

    A graph is whatever `--graph` takes, a data frame, a SciPy sparse matrix or a NetworkX graph.
    `graph_options` are those that may follow a path, such as a table's columns. A driver is
    whatever `--driver` takes, or a Driver class or instance. An algorithm may be an OwnProblem.
    The other arguments are the options of `graphbench run`. Nothing is stored without a `store`.

    Returns a record for each case and round. A wrong answer or a failure is a record's `status`,
    not an exception. Raises InputError for bad arguments or input.
    """
    signature(benchmark).bind(**options)  # raises TypeError for an unknown option
    with _logged() as logger:
        return run([_plan(graph, graph_options, options)], _store_at(store), logger)


@_with_signature_of(Options, CompareOptions, without=(*RUN_ONLY_OPTIONS, "runs"))
def compare(
    base: DriverLike,
    variant: DriverLike,
    graph: GraphLike | list[GraphLike] = DEFAULT_GRAPH,
    *,
    graph_options: Mapping[str, Value | None] | None = None,
    store: str | PathLike[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Decide whether `variant` is faster than `base`, slower, or the same.

    Returns what `graphbench compare --json` prints. The arguments are as for `benchmark`.
    """
    signature(compare).bind(base, variant, **options)
    values = {
        name: _as_typed(name, options.pop(name))
        for name in schema.flags(CompareOptions)
        if name in options
    }
    compare_options = CompareOptions(**schema.options(CompareOptions, values))
    sides = [Setting.parse(side) if isinstance(side, str) else side for side in (base, variant)]
    plan = _plan(graph, graph_options, options | {"drivers": sides, "runs": 1})
    with _logged() as logger:
        comparison = deciding.compare(plan, compare_options, _store_at(store), logger)
    return comparison_fields(comparison)


def summarize(
    records: Records,
    *,
    baseline: str | None = None,
    statistic: str = "median",
    metric: str = "run",
    rank_unchecked: bool = False,
) -> list[dict[str, Any]]:
    """The rows of `graphbench report --format csv`, ready for `pandas.DataFrame`."""
    summary = public_summary(
        _ordered(records),
        baseline=baseline,
        statistic=statistic,
        metric=metric,
        rank_unchecked=rank_unchecked,
    )
    return [cell_fields(*place) for place in summary.cells()]


def render(
    records: Records,
    format: str = "table",
    *,
    baseline: str | None = None,
    statistic: str = "median",
    metric: str = "run",
    rank_unchecked: bool = False,
    full: bool = False,
    compact: bool = False,
    names: str | PathLike[str] | None = None,
) -> str:
    """What `graphbench report` writes, as table, markdown, csv, json, latex or html.

    `compact` gives the one table that a paper prints. `names` is a suite with display names.
    """
    format_name = formats.choose(format, None, as_json=False)
    if compact:
        compact_format.check(format_name, full=full)
    if not (ordered := _ordered(records)):
        raise InputError("there are no records. Pass those of `benchmark`, or a store's path.")
    if names:
        ordered = DisplayNames.from_suite(Path(names)).rename(ordered, _Logger().note)
    summary = public_summary(
        ordered,
        baseline=baseline,
        statistic=statistic,
        metric=metric,
        rank_unchecked=rank_unchecked,
    )
    if compact:
        return compact_format.render(format_name, summary)
    return formats.render(format_name, summary, full=full)


def _ordered(records: Records) -> list[Record]:
    if isinstance(records, str | PathLike):
        return default_records(Store(Path(records)).records())
    return sorted(records, key=lambda record: record.started_at)


def _store_at(store: str | PathLike[str] | None) -> Store | None:
    return None if store is None else Store(Path(store))


def _plan(
    graph: object, graph_options: Mapping[str, Value | None] | None, options: Mapping[str, Any]
) -> Plan:
    if isinstance(graph, list | tuple) and not graph:
        raise InputError("the list of graphs is empty. Pass at least one.")
    given = {name: _as_typed(name, value) for name, value in options.items()}
    # None or [] means "not given", but is refused for an option with a real default, such as runs.
    given = {name: v for name, v in given.items() if v not in (None, []) or getattr(Options, name)}
    graphs: list[object] = [*graph] if isinstance(graph, list | tuple) else [graph]
    if graph_options:
        pairs = {k: "none" if v is None else as_typed(v) for k, v in graph_options.items()}
        chosen = schema.from_pairs(GraphOptions, pairs, "graph option")
        graphs = [WithOptions(graph, chosen) for graph in graphs]
    chosen_algorithms = given.get("algorithms", [])
    if not isinstance(chosen_algorithms, list):
        chosen_algorithms = [chosen_algorithms]
    problems = tuple(a.algorithm() for a in chosen_algorithms if isinstance(a, OwnProblem))
    if problems:
        given["algorithms"] = [
            a.name if isinstance(a, OwnProblem) else a for a in chosen_algorithms
        ]
    given = schema.options(Options, given)
    classes: dict[str, Origin] = {}
    given["drivers"] = [_setting(driver, classes) for driver in given.get("drivers", ())]
    return Plan(graphs=graphs, classes=classes, problems=problems, **given)


def _setting(driver: object, classes: dict[str, Origin]) -> str | Setting:
    """Return the setting for a driver. If it is a class or an instance, add it to `classes`."""
    if isinstance(driver, str | Setting):
        return driver
    kind, params = (type(driver), driver.params) if isinstance(driver, Driver) else (driver, {})
    if not (isinstance(kind, type) and issubclass(kind, Driver)):
        raise InputError(f"{driver!r} is not a driver. Pass a name, or a subclass of Driver.")
    origin = python_class.origin_of(kind)
    if classes.setdefault(kind.__name__, origin) != origin:
        raise InputError(f"two drivers are called {kind.__name__}. Rename one class.")
    return Setting(kind.__name__, params)


@contextmanager
def _logged() -> Iterator[_Logger]:
    """Yield an observer that logs, and turn internal errors into those that the API documents."""
    try:
        yield _Logger()
    except Stopped as stop:
        raise stop.cause from None
    except Unavailable as error:
        raise InputError(str(error)) from error
    except OSError as error:
        raise os_error_as_input_error(error) from error


class _Logger(Observer):
    def note(self, message: str) -> None:
        logging.getLogger("graphbench").warning("%s", printable(message))

    def raised(self, message: str) -> None:
        logging.getLogger("graphbench").error("%s", "\n".join(map(printable, message.splitlines())))

    def starting(self, step: str) -> None:
        logging.getLogger("graphbench").info("%s", printable(step))


def _as_typed(name: str, value: Any) -> Any:
    """Convert an option's value to what the command line would give: Python numbers and lists."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_typed(name, item) for item in value]
    if name == "source" and value is not None:
        return str(value)
    if name == "undirected":
        return bool(value)
    return value.item() if isinstance(value, np.generic) else value
