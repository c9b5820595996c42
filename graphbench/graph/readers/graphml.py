"""GraphML, streamed through expat. No entity is ever expanded or fetched."""

from __future__ import annotations

from array import array
from pathlib import Path
from xml.parsers import expat

import numpy as np

from graphbench.errors import InputError
from graphbench.graph.cleaning import DIRECTION_ASSUMED, RawGraph
from graphbench.graph.options import CutShort, GraphOptions
from graphbench.graph.readers.attributes import named_graph, weight_attribute
from graphbench.graph.readers.lines import LONG_LINE, line_error, opened
from graphbench.memory import require_memory

_PIECE_BYTES = 1 << 22
_DEEPEST = 1000


def read(path: Path, options: GraphOptions) -> RawGraph:
    document, total = _Document(path, options), 0
    with opened(path) as (file, require_no_bomb):
        while piece := file.read(_PIECE_BYTES):
            require_no_bomb(total := total + len(piece))
            require_memory(50 * _PIECE_BYTES, f"{path}: reading on")
            document.feed(piece)
            if total - document.parser.CurrentByteIndex > LONG_LINE:
                raise document.error(f"a tag is over {LONG_LINE:,} bytes long. Check its quotes.")
    document.feed(b"")
    return document.finished()


class _Document:
    def __init__(self, path: Path, options: GraphOptions) -> None:
        self._path, self._options = path, options
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._refuse_entity
        self._open: list[str] = []
        self._keys: dict[str, str] = {}  # the names of the edges' attributes, by id
        self._defaults: dict[str, str] = {}
        self._key = ""  # the id of the last
        self._weight: str | None = None
        self._notes: tuple[str, ...] = ()
        self._directions: list[str | None] = []  # of the open graphs
        self._first: dict[str, str] | None = None  # the outer graph's attributes
        self._places: dict[str, int] = {}
        self._ends, self._is_edge = array("i"), array("b")
        self._values: list[str | None] = []
        self._text: list[str] = []

    def feed(self, piece: bytes) -> None:
        try:
            self.parser.Parse(piece, not piece)
        except (expat.ExpatError, LookupError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            kind = InputError if piece else CutShort
            raise kind(
                f"{self._path}: this is not whole, valid XML ({error}). Save it again."
            ) from None

    def error(self, cause: str) -> InputError:
        return line_error(self._path, self.parser.CurrentLineNumber, cause)

    def _refuse_entity(self, *_: object) -> None:
        raise self.error("an XML entity, which graphbench never expands. Write out its text.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, tag = self._open[-1] if self._open else "", tag.rpartition(":")[2]
        self._open.append(tag)
        if (not parent and tag != "graphml") or len(self._open) > _DEEPEST:
            raise self.error(f"<{tag}> is no part of GraphML. Export the graph as GraphML.")
        if tag == "edge" and parent == "graph":
            self._ends.extend(self._place(attributes, end) for end in ("source", "target"))
            default = "false" if self._directions[-1] == "undirected" else "true"
            self._is_edge.append(attributes.get("directed", default) in ("false", "0"))
            self._values.append(self._defaults.get(self._weight or ""))
        elif tag == "node" and parent == "graph":
            self._place(attributes, "id")
        elif tag == "key" and attributes.get("for", "all") in ("edge", "all"):
            self._key = attributes.get("id", "")
            self._keys[self._key] = attributes.get("attr.name", self._key)
        elif tag == "key":
            self._key = ""
        elif tag == "graph":
            self._start_graph(attributes)
        elif tag == "hyperedge":
            raise self.error("a hyperedge, which is no edge of a graph. Remove it.")
        elif (tag, parent) == ("default", "key") or (
            (tag, parent) == ("data", "edge")
            and self._weight
            and self._keys.get(attributes.get("key", "")) == self._weight
        ):
            self.parser.CharacterDataHandler = self._text.append

    def _start_graph(self, attributes: dict[str, str]) -> None:
        if self._first is None:
            names = dict.fromkeys(self._keys.values())
            self._weight, self._notes = weight_attribute(self._path, names, self._options)
            self._first = attributes
        elif not self._directions:
            raise self.error("a second graph starts here. Save each in a file of its own.")
        elif (note := "nested graphs are made one") not in self._notes:
            self._notes += (note,)
        self._directions.append(attributes.get("edgedefault"))

    def _end(self, _: str) -> None:
        tag = self._open.pop()
        if tag == "graph":
            self._directions.pop()
        if self.parser.CharacterDataHandler:
            text, self.parser.CharacterDataHandler = "".join(self._text).strip(), None
            self._text.clear()
            if tag == "default" and self._key in self._keys:
                self._defaults[self._keys[self._key]] = text
            elif tag == "data" and self._values:
                self._values[-1] = text or None

    def _place(self, attributes: dict[str, str], key: str) -> int:
        if key not in attributes:
            raise self.error(f"<{self._open[-1]}> lacks its {key}. Add it.")
        return self._places.setdefault(attributes[key], len(self._places))

    def finished(self) -> RawGraph:
        direction, is_edge = (
            (self._first or {}).get("edgedefault"),
            np.array(self._is_edge, np.bool_),
        )
        notes = self._notes + (DIRECTION_ASSUMED,) * (not direction and not is_edge.any())
        ends = np.array(self._ends, np.int32)
        raw = named_graph(self._path, list(self._places), ends, self._values, notes)
        raw.directed = direction != "undirected"
        return raw.with_edges(is_edge)
