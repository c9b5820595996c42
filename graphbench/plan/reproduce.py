"""Writing the suite that repeats stored runs, with their graphs, sources and options pinned."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w

from graphbench.errors import InputError
from graphbench.plan.display_names import with_latest_names
from graphbench.results.identity import CaseKey
from graphbench.results.record import Record
from graphbench.results.superseding import current_records
from graphbench.text import listed, url_without_secrets

Part = dict[str, Any]

_HEADING = """\
# Repeat this study with: graphbench run THIS_FILE
# A graph with another fingerprint is an error, and a library of another version gets a note.
"""
_OPTIONAL_KEYS = ("source", "weights")  # the keys that only some algorithms use


def suite_text(records: Sequence[Record], folder: Path) -> str:
    """Return the suite as TOML. Files under `folder` get relative paths, to move with the suite."""
    if objects := {record.graph.name for record in records if record.graph.origin is None}:
        raise InputError(
            f"{listed(sorted(objects))} came from a Python object, which a suite cannot name. "
            "Choose the other graphs with --graph."
        )
    asked = {record.setting for record in records}
    # Drivers that did not start are left out, unless none started.
    records = [record for record in current_records(records) if record.version] or records
    heading = _HEADING
    for absent in sorted(asked - {record.setting for record in records}):
        heading += f"# {json.dumps(absent)} is left out, since it did not start.\n"
    parts = _merged(_parts(records, folder.absolute()))
    common = {
        key: value for key, value in parts[0].items() if all(p.get(key) == value for p in parts)
    }
    own = [{key: part[key] for key in part if key not in common} for part in parts]
    versions = {
        record.setting: {**record.versions, record.driver: record.version}
        for record in records
        if record.version
    }
    blocks = [tomli_w.dumps(common)]
    blocks += [f"[[part]]\n{tomli_w.dumps(part)}" for part in own if len(own) > 1]
    if names := _display_names(records, folder.absolute()):
        blocks.append(tomli_w.dumps({"names": names}))
    return "\n".join([heading, *blocks, tomli_w.dumps({"versions": versions})])


def _display_names(records: Sequence[Record], folder: Path) -> Part:
    records = with_latest_names(records)
    tables = {
        "drivers": {r.setting: r.driver_display_name for r in records if r.driver_display_name},
        "graphs": {
            _graph(r, folder): r.graph_display_name for r in records if r.graph_display_name
        },
    }
    return {key: table for key, table in tables.items() if table}


def _graph(record: Record, folder: Path) -> str | None:
    return _relative(url_without_secrets(record.graph.origin or ""), folder)


def _parts(records: Sequence[Record], folder: Path) -> list[Part]:
    """Return a part for each algorithm on each graph, with the drivers that ran the same cases."""
    cells: dict[object, list[Record]] = defaultdict(list)
    for record in records:
        key = CaseKey.of(record).workload, record.setting, record.threads, record.protocol
        cells[key].append(record)
    parts: dict[str, Part] = {}
    for cell in cells.values():
        part = _part(cell, folder)
        shared = parts.setdefault(repr(part), {"drivers": [], **part})
        shared["drivers"].append(cell[0].setting)
    return list(parts.values())


def _part(records: list[Record], folder: Path) -> Part:
    first = records[0]
    protocol, limit = first.protocol, first.protocol.memory_limit_bytes
    sources = list(dict.fromkeys(record.source for record in records if record.source is not None))
    part = {
        "graphs": [_graph(first, folder)],
        "fingerprint": first.graph.fingerprint,
        "undirected": first.graph.made_undirected or None,
        "algorithms": [first.problem],
        "source": [_toml_id(source) for source in sources] or None,
        "weights": first.weights,
        "order": first.order,
        "seed": first.seed,
        "threads": first.threads,
        "warmup": protocol.warmup,
        "runs": protocol.runs,
        "rounds": max(record.round for record in records),
        "timeout": protocol.timeout_s or math.inf,
        "memory_limit": limit and f"{limit}B",
        "device": protocol.device,
        "reference": protocol.reference,
        "config": _relative(protocol.config, folder),
        "label": first.label,
    }
    return {key: value for key, value in part.items() if value is not None}


def _toml_id(source: int | str) -> int | str:
    """TOML's integers have 64 bits, so a larger id is written as text."""
    return source if isinstance(source, str) or abs(source) < 2**63 else str(source)


def _merged(parts: list[Part]) -> list[Part]:
    """Merge parts that differ only in their algorithms, or in keys that one of them lacks."""
    alike: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        rest = {k: v for k, v in part.items() if k not in ("algorithms", *_OPTIONAL_KEYS)}
        siblings = alike[repr(rest)]
        for other in siblings:
            if all(other[k] == part[k] for k in _OPTIONAL_KEYS if k in other and k in part):
                other |= part | {"algorithms": other["algorithms"] + part["algorithms"]}
                break
        else:
            siblings.append(part)
    return [part for siblings in alike.values() for part in siblings]


def _relative(origin: str | None, folder: Path) -> str | None:
    if origin and Path(origin).is_relative_to(folder):
        return f"./{Path(origin).relative_to(folder)}"
    return origin
