"""Reading JSON: a node-link document as NetworkX and D3 have it, or an object for each edge."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphbench.errors import InputError
from graphbench.graph.cleaning import DIRECTION_ASSUMED, RawGraph
from graphbench.graph.file_names import format_by_name
from graphbench.graph.options import GraphOptions
from graphbench.graph.readers.attributes import from_parsed, require_decoded
from graphbench.graph.readers.lines import line_error, numbered_lines, whole_text
from graphbench.graph.readers.tables import from_frame
from graphbench.memory import require_memory
from graphbench.text import excerpt

_MAX_KEYS = 1000
_ROWS_BETWEEN_MEMORY_CHECKS = 1 << 16


def read(path: Path, options: GraphOptions) -> RawGraph:
    try:
        document = json.loads(whole_text(path, "JSON"))
    except InputError:
        raise
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # Spark and pandas give JSON Lines the ending .json too
            return read_lines(path, options)
        raise _invalid(path, error.lineno, error) from None
    except (ValueError, RecursionError) as error:
        raise _invalid(path, 1, error) from None
    if isinstance(document, dict) and "nodes" in document:
        options.refuse_others(f"{path}, a node-link document,", "weight")
        return _node_link(path, document, options)
    if isinstance(document, list):
        return from_frame(_table(path, document), options, path)
    if format_by_name(path) == "jsonl":  # with a single edge
        return read_lines(path, options)
    raise _no_graph(path)


def read_lines(path: Path, options: GraphOptions) -> RawGraph:
    return from_frame(table_of_lines(path), options, path)


def table_of_lines(*paths: Path) -> pa.Table:
    """Arrow's own JSON reader is not used: it takes names for times, and so can merge two."""
    return _table(paths[0], (record for path in paths for record in _records(path)))


def _invalid(path: Path, line: int, error: Exception) -> InputError:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    return line_error(path, line, f"not valid JSON ({cause.partition(':')[0]}). Save it again.")


def _no_graph(path: Path) -> InputError:
    return InputError(
        f'{path}: this JSON is no graph. Give it "nodes" and "links", or an object such as '
        '{"source": 1, "target": 2} for each edge.'
    )


def _records(path: Path) -> Iterator[object]:
    for number, line in numbered_lines(path):
        try:
            yield json.loads(line)
        except (ValueError, RecursionError) as error:
            raise _invalid(path, number, error) from None


def _table(path: Path, records: Iterable[object]) -> pa.Table:
    """Make a column of each key. A nested value becomes a struct that no reading can use."""
    rows: list[dict[str, object]] = []
    keys: dict[str, object] = {}
    for record in records:
        if isinstance(record, dict):
            keys |= record
        if not isinstance(record, dict) or len(keys) > _MAX_KEYS:
            raise _no_graph(path)
        rows.append(record)
        if len(rows) % _ROWS_BETWEEN_MEMORY_CHECKS == 0:
            require_memory(len(rows) * len(keys) * 64, f"{path}: the edges read so far")
    require_decoded(path, keys)
    columns = {}
    for key in keys:
        values: list[Any] = [row.get(key) for row in rows]
        if any(isinstance(value, dict | list) for value in values):
            values = [{}] * len(rows)
        try:
            columns[key] = pa.array(values)
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise InputError(
                f"{path}: the values of {excerpt(key)} are not of one type that a column can hold "
                f"({excerpt(str(error), 80)}). Write them all as numbers, or all as text."
            ) from None
    return pa.table(columns)


def _node_link(path: Path, document: dict[str, Any], options: GraphOptions) -> RawGraph:
    import networkx as nx

    keys = [key for key in ("links", "edges") if key in document]
    is_directed = document.get("directed")
    if len(keys) != 1 or not isinstance(is_directed, bool | None):
        raise InputError(
            f'{path}: a node-link document has either "links" or "edges", and its "directed" is '
            "true or false. Correct it."
        )
    # As a directed multigraph, every link is kept as it is listed.
    listing = {"nodes": document["nodes"], "links": document[keys[0]]}
    parse: Any = nx.node_link_graph
    try:
        nodes = parse(listing | {"links": []}, directed=True, edges="links")
        graph = parse(listing, directed=True, multigraph=True, edges="links")
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError, nx.NetworkXError):
        raise InputError(
            f'{path}: each node must be an object, and each link one with a "source" and a '
            '"target" that are ids of nodes. Correct it, or save the graph as GraphML.'
        ) from None
    if len(graph) > len(nodes):
        stray = next(node for node in graph if node not in nodes)
        raise InputError(
            f'{path}: a link names {excerpt(str(stray))}, which is no node\'s "id". Give the '
            "nodes the ids that the links use."
        )
    names = {node: str(node) for node in graph}
    require_decoded(path, names.values())
    raw = from_parsed(path, names, list(graph.edges(data=True)), options)
    raw.directed = is_directed is not False
    if is_directed is None:
        raw.notes += (DIRECTION_ASSUMED,)
    return raw
