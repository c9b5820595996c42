"""Stands in for GAP's programs: it reads their binary graphs, and prints in their shapes."""

import getopt
import heapq
import os
import struct
import sys
from pathlib import Path

NAME, FAULT = Path(sys.argv[0]).name, os.environ.get("GAP_DOUBLE_FAULT")
OPTIONS = dict(getopt.getopt(sys.argv[1:], "f:n:r:d:t:i:av")[0])


def read_rows(file, vertices, arcs):
    width = 2 if NAME == "sssp" else 1
    offsets = struct.unpack(f"{vertices + 1}q", file.read(8 * (vertices + 1)))
    cells = struct.unpack(f"{arcs * width}i", file.read(4 * arcs * width))
    return [
        {
            cells[a * width]: cells[a * 2 + 1] if width == 2 else 1
            for a in range(*offsets[v : v + 2])
        }
        for v in range(vertices)
    ]


def summary(outgoing, incoming):
    if NAME == "tc":
        closed = sum(len(row.keys() & outgoing[v].keys()) for row in outgoing for v in row)
        return f"{closed // 6} triangles"
    if NAME in ("pr", "pr_spmv"):
        ranks, change = [1 / len(outgoing)] * len(outgoing), 1
        while change >= float(OPTIONS["-t"]):
            old = ranks.copy()
            seen = ranks if NAME == "pr" else old
            for head, row in enumerate(incoming):
                received = sum(seen[tail] / len(outgoing[tail]) for tail in row)
                ranks[head] = 0.15 / len(old) + 0.85 * received
            change = sum(abs(a - b) for a, b in zip(old, ranks, strict=True))
        top = heapq.nlargest(5, enumerate(ranks), key=lambda pair: pair[1])
        return "\n".join(f"{v}:{rank * (1.01 if FAULT == 'off' else 1):g}" for v, rank in top)
    reached, frontier = set(), {int(OPTIONS["-r"])}
    while frontier:
        reached |= frontier
        frontier = {head for vertex in frontier for head in outgoing[vertex]} - reached
    count, arcs = len(reached) - (FAULT == "off"), sum(len(outgoing[v]) for v in reached)
    return (
        f"BFS Tree has {count} nodes and {arcs} edges"
        if NAME == "bfs"
        else f"SSSP Tree reaches {count} nodes"
    )


if not OPTIONS["-f"].endswith(".wsg" if NAME == "sssp" else ".sg"):
    sys.exit("Unrecognized suffix")
with Path(OPTIONS["-f"]).open("rb") as graph:
    directed, arcs, vertices = struct.unpack("=?qq", graph.read(17))
    outgoing = read_rows(graph, vertices, arcs)
    incoming = read_rows(graph, vertices, arcs) if directed else outgoing
edges = f"{arcs} directed" if directed else f"{arcs // 2} undirected"
print(f"Read Time:           0.50000\nGraph has {vertices} nodes and {edges} edges for degree: 1")
for trial in range(trials := int(OPTIONS["-n"])):
    print(f"Trial Time:          0.0012{trial}")
    if trial == trials - 1 and FAULT != "mute":
        print(summary(outgoing, incoming))
    if "-v" in OPTIONS:
        print(f"Verification:           {'FAIL' if FAULT == 'race' and trial == 1 else 'PASS'}")
        print("Verification Time:   0.70000")
print("Average Time:        0.90000")
