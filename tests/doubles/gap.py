"""Stands in for GAP's programs: it reads their binary graphs, and prints in their shapes."""

import getopt
import heapq
import os
import struct
import sys
from itertools import pairwise
from pathlib import Path

NAME, FAULT = Path(sys.argv[0]).name, os.environ.get("GAP_DOUBLE_FAULT")
OPTIONS = dict(getopt.getopt(sys.argv[1:], "f:n:r:d:t:i:avl")[0])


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


def levels(outgoing, source):
    found, reached = [{source}], {source}
    while found[-1]:
        found.append({head for vertex in found[-1] for head in outgoing[vertex]} - reached)
        reached |= found[-1]
    return found


def top_five(values):
    top = heapq.nlargest(5, enumerate(values), key=lambda pair: pair[1])
    return "\n".join(f"{v}:{value * (1.01 if FAULT == 'off' else 1):g}" for v, value in top)


def summary(outgoing, incoming):
    if NAME == "cc":
        both, left, count = (
            [a | b for a, b in zip(outgoing, incoming, strict=True)],
            set(range(len(outgoing))),
            FAULT == "off",
        )
        while left:
            left, count = left.difference(*levels(both, min(left))), count + 1
        return f"\n1 biggest clusters\n0:1\nThere are {count} components"
    if NAME == "bc":
        steps, paths, scores = (
            list(pairwise(levels(outgoing, int(OPTIONS["-r"])))),
            {},
            [0] * len(outgoing),
        )
        for near, far in steps:
            paths |= {v: sum(paths.get(u, 1) for u in near & incoming[v].keys()) for v in far}
        for near, far in reversed(steps):
            for u in near:
                scores[u] = sum(
                    paths.get(u, 1) / paths[v] * (1 + scores[v]) for v in far & outgoing[u].keys()
                )
        biggest = max(scores)
        return top_five([score / biggest for score in scores])
    if NAME == "tc":
        closed = sum(len(row.keys() & outgoing[v].keys()) for row in outgoing for v in row)
        return f"{closed // 6} triangles"
    if NAME in ("pr", "pr_spmv"):
        ranks = [1 / len(outgoing)] * len(outgoing)
        for step in range(int(OPTIONS["-i"])):
            old = ranks.copy()
            seen = ranks if NAME == "pr" else old
            for head, row in enumerate(incoming):
                received = sum(seen[tail] / len(outgoing[tail]) for tail in row)
                ranks[head] = 0.15 / len(old) + 0.85 * received
            change = sum(abs(a - b) for a, b in zip(old, ranks, strict=True))
            if "-l" in OPTIONS:
                print(f"{step:5}{change:23.5f}")
            if change < float(OPTIONS["-t"]):
                break
        return top_five(ranks)
    reached = set().union(*levels(outgoing, int(OPTIONS["-r"])))
    if NAME == "sssp" and max(weight for row in outgoing for weight in [0, *row.values()]) > 2**29:
        reached.pop()  # a distance of 2^30 or more is its infinity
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
        is_rounded_off = NAME == "pr_spmv" and max(map(len, incoming)) == 300
        if NAME.startswith("pr"):
            print(f"Total Error:         {0.1 if FAULT == 'race' else 0:.5f}")
        has_failed = is_rounded_off or (FAULT == "race" and trial == 1)
        print(f"Verification:           {'FAIL' if has_failed else 'PASS'}")
        print("Verification Time:   0.70000")
print("Average Time:        0.90000")
