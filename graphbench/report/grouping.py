"""Which records may be pooled, and the shortest names that tell the groups apart."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields, replace
from operator import attrgetter

from graphbench.errors import unknown
from graphbench.orders import GIVEN
from graphbench.plan.display_names import with_latest_names
from graphbench.results import identity
from graphbench.results.record import GraphFacts, Machine, Record
from graphbench.systems import registry
from graphbench.text import as_typed, qualified

_Field = Callable[[Record], object]
_BySeries = dict[Hashable, list[Record]]

_SELF_EXPLAINING = ("label", "machine", "version", "device", "made_by")  # shown without a name
_ALWAYS_SPLIT_ROWS = ("graph", "algorithm", "weights", "order", "definition")
_UNGROUPABLE = {
    "id",
    "times_ms",
    "warmup_ms",
    "answer",
    "quality",
    "notes",
    "params",
    "algorithm_params",
    "versions",
    "gpu",
    "tuning",
    "traceback",
    "cores",
    "disturbed",
    "set_aside_ms",
    "disturbances",
}


@dataclass(frozen=True, eq=False)
class Column:
    """One driver, in one version, on one machine, under one label."""

    name: str
    driver: str
    settings: tuple[str, ...]  # several, if its parameters vary with the workload
    index: int
    threads: int
    family: int  # columns that differ only in their thread count are one family
    family_name: str
    index_in_family: int

    @property
    def is_own(self) -> bool:
        """Whether the system is graphbench's own code, which a report has to disclose."""
        return self.driver in registry.own_code()


@dataclass(frozen=True)
class RowRecords:
    """The records of one workload, by column."""

    name: str
    graph: GraphFacts
    by_column: dict[Column, list[Record]]


def group(
    records: Sequence[Record], group_by: Sequence[str]
) -> tuple[list[Column], dict[str, list[RowRecords]]]:
    """Return the columns, and the rows of each algorithm.

    Records are split wherever pooling would hide a difference, and by `group_by` as well.
    """
    row_fields, column_fields = {}, {}
    for name in group_by:
        getter = _field(name, records)
        if name in ("source", "seed"):  # these change the problem, and a row is one problem
            row_fields[name] = getter
        elif name.split(".")[0] not in _ALWAYS_SPLIT_ROWS:
            column_fields[name] = getter

    examples: dict[Hashable, Record] = {}
    grouped: dict[str, dict[Hashable, _BySeries]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for record in with_latest_names(records):
        row = record.graph.name, identity.workload(record), _values(row_fields, record)
        series = identity.series(record), _values(column_fields, record)
        examples.setdefault(series, record)
        grouped[record.problem][row][series].append(record)

    all_rows = [row for by_row in grouped.values() for row in by_row.values()]
    columns = _columns(_families(examples, all_rows, column_fields), column_fields)
    rows = {
        algorithm: _rows(list(by_row.values()), columns, row_fields)
        for algorithm, by_row in grouped.items()
    }
    return list(dict.fromkeys(columns.values())), rows


def _values(getters: dict[str, _Field], record: Record) -> Hashable:
    return tuple(get(record) for get in getters.values()) if getters else ()


def _weights(record: Record) -> str | None:
    return f"random (seed {record.seed})" if record.weights == "random" else record.weights


def _field(name: str, records: Sequence[Record]) -> _Field:
    paths = [field.name for field in fields(Record) if field.name not in _UNGROUPABLE]
    paths += ["setting", *(f"graph.{field.name}" for field in fields(GraphFacts))]
    paths += [f"machine.{field.name}" for field in fields(Machine)]
    if name == "clock":
        return lambda record: record.clock and record.clock.kind
    if name in paths:
        return attrgetter("machine.host" if name == "machine" else name)
    params = {key for record in records for key in record.params}
    libraries = {key for record in records for key in record.versions}
    if (key := name.removeprefix("params.")) in params:
        return lambda record: record.params.get(key)
    if (key := name.removeprefix("versions.")) in libraries:
        return lambda record: record.versions.get(key)
    raise unknown("--group-by field", name, [*paths, *sorted(params | libraries)])


def _families(
    examples: dict[Hashable, Record], rows: list[_BySeries], extra: dict[str, _Field]
) -> list[dict[Hashable, Record]]:
    """Join the series that differ only in threads, or in parameters that never meet in a row.

    Two settings are joined if they meet the same other settings. That rules out their meeting each
    other, and leaves no choice of partner to the order of the records.
    """
    kinds, settings = {}, {series: record.setting for series, record in examples.items()}
    for series, record in examples.items():
        threadless = replace(record, threads=0)
        kinds[series] = identity.series(replace(threadless, params={})), _values(extra, threadless)
    met: dict[Hashable, set[str]] = defaultdict(set)
    for row in rows:
        for series in row:
            alike = {settings[other] for other in row if kinds[other] == kinds[series]}
            met[kinds[series], settings[series]] |= alike - {settings[series]}
    families: dict[Hashable, dict[Hashable, Record]] = defaultdict(dict)
    drivers = [record.driver for record in examples.values()]
    for series, record in sorted(examples.items(), key=lambda item: drivers.index(item[1].driver)):
        families[kinds[series], frozenset(met[kinds[series], record.setting])][series] = record
    return list(families.values())


def _columns(
    families: list[dict[Hashable, Record]], extra: dict[str, _Field]
) -> dict[Hashable, Column]:
    """The column of each series. A family has one for each of its thread counts."""
    shared = _shared_settings([list(family.values()) for family in families])
    places = [(n, r.threads) for n, family in enumerate(families) for r in family.values()]
    places = list(dict.fromkeys(places))
    examples = [replace(shared[family], threads=threads) for family, threads in places]
    names = [_column_name(record, examples, extra) for record in examples]
    columns: dict[Hashable, Column] = {}
    for index, (family, threads) in enumerate(places):
        own = {series: r.setting for series, r in families[family].items() if r.threads == threads}
        column = Column(
            _numbered(names, index),
            shared[family].driver,
            tuple(own.values()),
            index,
            threads,
            family,
            _column_name(shared[family], shared, {}),
            sum(other == family for other, _ in places[:index]),
        )
        columns |= dict.fromkeys(own, column)
    return columns


def _shared_settings(families: list[list[Record]]) -> list[Record]:
    """A record to name each family by, with no threads and only the parameters that all share."""
    settings = {record.setting for family in families for record in family}
    examples = []
    for family in families:
        first = min(family, key=lambda record: len(record.params))
        varied = sorted({key for r in family for key, _ in r.params.items() ^ first.params.items()})
        params = {key: value for key, value in first.params.items() if key not in varied}
        names = {_without_details(record.driver_display_name or "", varied) for record in family}
        example = replace(first, threads=0, params=params)
        if params != first.params:  # so none of the family has the setting that it is named for
            example = replace(example, driver_display_name=names.pop() if len(names) == 1 else None)
            if example.setting in settings:
                name = qualified(example.shown_setting, [f"varying {key}" for key in varied])
                example = replace(example, driver_display_name=name)
        examples.append(example)
    return examples


def _without_details(name: str, keys: list[str]) -> str:
    """A display name such as "GAP (delta=2)", without these of the parameters in its brackets."""
    if not (parts := re.fullmatch(r"(.*) \((.*)\)", name)):
        return name
    return qualified(parts[1], [d for d in parts[2].split(", ") if d.partition("=")[0] not in keys])


def _column_name(record: Record, all_examples: list[Record], extra: dict[str, _Field]) -> str:
    """The setting, and in brackets whatever sets this column apart from the others."""

    def varies(get: _Field, among: list[Record]) -> bool:
        return any(get(other) != get(record) for other in among)

    shown = dict(extra)
    for name in ("label", "machine", "threads", "made_by"):
        is_one_cluster = name == "machine" and not varies(attrgetter("machine.id"), all_examples)
        get = _field(name, ())
        if varies(get, all_examples) and get(record) and not is_one_cluster:
            shown.setdefault(name, get)
    siblings = [other for other in all_examples if other.driver == record.driver]
    for name in ("version", "device"):
        if varies(attrgetter(name), siblings):
            shown.setdefault(name, attrgetter(name))
    # The rest is named only where nothing else tells two columns apart.
    twins = [other for other in siblings if other.params == record.params]
    twins = [other for other in twins if not any(varies(get, [other]) for get in shown.values())]
    for name in ("machine.id", *(f"versions.{library}" for library in record.versions)):
        get = _field(name, [record])
        if varies(get, twins):
            shown.setdefault(name.removeprefix("versions."), get)

    in_setting = {*record.params, *(f"params.{key}" for key in record.params), "driver", "setting"}
    parts = [_part(name, get(record)) for name, get in shown.items() if name not in in_setting]
    return qualified(record.shown_setting, parts)


def _rows(
    groups: list[_BySeries], columns: dict[Hashable, Column], extra: dict[str, _Field]
) -> list[RowRecords]:
    """Name one algorithm's rows, and put the smallest graph first."""
    examples = [next(iter(by_key.values()))[0] for by_key in groups]
    namesakes: dict[str, list[Record]] = defaultdict(list)
    for record in examples:
        namesakes[record.shown_graph].append(record)
    rows = []
    for record, by_key in zip(examples, groups, strict=True):
        graph, others = record.graph, namesakes[record.shown_graph]
        parts = [_part(name, get(record)) for name, get in extra.items() if get(record) is not None]
        if any(other.graph.fingerprint != graph.fingerprint for other in others):
            parts.append(f"contents {graph.fingerprint[:6]}")
        if any(_weights(other) != _weights(record) for other in others):
            parts.append(f"weights {_weights(record)}")
        if any(other.order != GIVEN for other in others):
            is_one_of_several = any(
                other.order == record.order == "random" and other.seed != record.seed
                for other in others
            )
            seed = f", seed {record.seed}" if is_one_of_several else ""
            parts.append(f"{record.order} order{seed}")
        if record.definition and any(other.definition != record.definition for other in others):
            parts.append(f"definition {record.definition.digest[:6]}")
        by_column = {column: by_key[key] for key, column in columns.items() if key in by_key}
        rows.append(RowRecords(qualified(record.shown_graph, parts), graph, by_column))
    return sorted(rows, key=lambda row: row.graph.arcs)


def _part(name: str, value: object) -> str:
    if value is None:
        return f"no {name}"
    text = as_typed(value) if isinstance(value, bool) else str(value)
    return text if name in _SELF_EXPLAINING else f"{name} {text}"


def _numbered(names: list[str], index: int) -> str:
    name = names[index]
    return name if names.count(name) == 1 else f"{name} #{names[: index + 1].count(name)}"
