"""What Kuzu and its successor Ladybug share: the tables, and the problems that are plain Cypher.

This module imports neither, since one process cannot load both.
"""

import os
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from graphbench.driver import Answer, Backend, LibraryDriver, Problem, Unsupported

# It counts a search's steps in 16 bits, and the largest number stands for "not reached".
MOST_STEPS = 2**16 - 2

# Its edges are directed, so an edge is two arcs, except for the queries that ignore direction.
_IGNORE_DIRECTION = ("tc", "wcc", "kcore", "communities")


class CypherDatabase(LibraryDriver):
    """An embedded database in memory, with the tables V(id) and E(weight)."""

    module: ClassVar[ModuleType]

    def probe(self) -> Backend:
        return Backend(self.module.__version__)

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        # It takes its threads from no variable, and by default reserves 8 TiB of addresses.
        threads = int(os.environ.get("OMP_NUM_THREADS", 0))
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        database = self.module.Database(
            ":memory:", max_num_threads=threads, max_db_size=1 << memory.bit_length()
        )
        self.graph = self.module.Connection(database, num_threads=threads)
        self.graph.execute(f"CALL var_length_extend_max_depth = {MOST_STEPS}")

        arcs = graph.tails(), graph.targets, graph.weights
        tails, heads, weights = (
            graph.edge_list() if problem.algorithm in _IGNORE_DIRECTION else arcs
        )
        self.graph.execute("CREATE NODE TABLE V(id INT32 PRIMARY KEY)")
        self._copy("V", id=np.arange(graph.vertices, dtype=np.int32))
        if weights is None:
            self.graph.execute("CREATE REL TABLE E(FROM V TO V)")
            self._copy("E", tail=tails, head=heads)
        else:
            self.graph.execute("CREATE REL TABLE E(FROM V TO V, weight DOUBLE)")
            self._copy("E", tail=tails, head=heads, weight=weights)

    def _copy(self, table: str, **columns: Any) -> None:
        self.graph.execute(f"COPY {table} FROM $rows", {"rows": pa.table(columns)})

    def query(self, source: int | None) -> str:
        """Return a query for one number, or for rows of a vertex and its value."""
        start, bounds = f"MATCH (a:V {{id: {source}}})", f"1..{MOST_STEPS}"
        match self.problem.algorithm:
            case "bfs":
                return f"{start}-[e:E* SHORTEST {bounds}]->(b:V) RETURN b.id, length(e)"
            case "sssp":
                return f"{start}-[e:E* WSHORTEST(weight) {bounds}]->(b:V) RETURN b.id, cost(e)"
            case "tc":  # every edge points at its higher end, so a triangle matches once
                return "MATCH (a:V)-[:E]->(b:V)-[:E]->(c:V), (a)-[:E]->(c) RETURN count(*)"
            case other:
                raise Unsupported(f"it has no {other}")

    def solve(self, source: int | None) -> Any:
        self._source = source
        return self.graph.execute(self.query(source))

    def answer(self, result: Any) -> Answer:
        if self.problem.algorithm == "tc":
            return Answer(number=result.get_next()[0])
        vertices, found = result.get_as_arrow().columns
        values = np.full(self.problem.graph.vertices, np.inf)
        values[vertices.to_numpy()] = found.to_numpy()
        if self._source is not None:
            values[self._source] = 0  # a path has at least one arc
        if self.problem.algorithm == "sssp" and self._was_cut_short(values):
            raise Unsupported(f"it follows paths of at most {MOST_STEPS:,} arcs")
        limit = MOST_STEPS + 1 if self.problem.algorithm == "bfs" else np.inf
        return Answer(values=values, limit=limit)

    def _was_cut_short(self, distances: NDArray[np.float64]) -> bool:
        """Whether the search stopped at MOST_STEPS, so that wrong distances are not its fault.

        Asking for the number of arcs in a path that long makes it run out of memory. So look at
        the arcs that would still shorten a path: all must start that many arcs away, or more.
        """
        graph = self.problem.graph
        assert graph.weights is not None
        at_tails = distances[graph.tails()]
        at_unused = at_tails[at_tails + graph.weights < distances[graph.targets]]
        if not len(at_unused) or np.isfinite(distances).sum() <= MOST_STEPS:
            return False
        return bool(at_unused.min() >= MOST_STEPS * graph.weight_range[0])

    def notes(self) -> tuple[str, ...]:
        return ("the time includes planning the query",)
