"""Reading GML, through NetworkX's parser."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphbench.errors import InputError
from graphbench.graph.cleaning import RawGraph
from graphbench.graph.options import CutShort, GraphOptions
from graphbench.graph.readers.attributes import from_parsed
from graphbench.graph.readers.lines import whole_text
from graphbench.text import excerpt


def read(path: Path, options: GraphOptions) -> RawGraph:
    import networkx as nx

    parse: Any = nx.parse_gml
    try:
        graph = parse(_lines(path), label=None)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # NetworkX raises many kinds for a malformed file
        kind = CutShort if "found EOF" in str(error) else InputError
        raise kind(
            f"{path}: this is not whole, valid GML: {excerpt(str(error), 120)}. Save it again."
        ) from None
    names = [str(label) for _, label in graph.nodes(data="label") if label is not None]
    if len(set(names)) < len(graph):  # labels are missing or repeated, so use the ids
        names = [str(node) for node in graph]
    named = dict(zip(graph, names, strict=True))
    raw = from_parsed(path, named, list(graph.edges(data=True)), options)
    raw.directed = graph.is_directed()
    return raw


def _lines(path: Path) -> Iterator[str]:
    """Return the file's lines, rewritten where NetworkX is stricter than real files are.

    It takes only ASCII, a repeated edge only in a multigraph, and INF and NAN only in capitals.
    """
    text = whole_text(path, "GML").encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"(?m)^[ \t]*multigraph[ \t]+[01][ \t]*$", "", text)
    text = re.sub(r"(?m)(^[ \t]*graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    # GML requires a decimal point. Without one, NetworkX reads 1e-05 as 1 followed by a key.
    text = re.sub(
        r'("[^"]*")|(?<=\s)[+-]?[0-9]+(?=[eE][+-]?[0-9])', lambda m: m[1] or f"{m[0]}.0", text
    )
    text = re.sub(r'("[^"]*")|(?<=[ \t])[+-]?(?i:inf|nan)\b', lambda m: m[1] or m[0].upper(), text)
    return iter(text.splitlines())
