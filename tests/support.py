"""Helpers that several test modules share."""

import shutil
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from graphbench import Record, Status, algorithms
from graphbench.driver import Clock, Problem
from graphbench.graph.cleaning import RawGraph, clean
from graphbench.graph.ids import VertexIds
from graphbench.inputs import loader, specs
from graphbench.observer import Observer
from graphbench.results.record import GraphFacts, Machine, Protocol
from graphbench.results.store import Store
from graphbench.systems import registry

TESTS = Path(__file__).parent
ROOT = TESTS.parent
INPUTS = TESTS / "data" / "inputs"
HERE = Machine("1" * 12, "here", "Test CPU", 8, 16 * 10**9, "Linux")
THERE = Machine("2" * 12, "there", "Other CPU", 64, 10**12, "Linux")


def graph_of(vertices, edges, *, directed):
    """The canonical graph of (tail, head) or (tail, head, weight) rows."""
    rows = np.array(edges, np.float64).reshape(len(edges), -1 if len(edges) else 3)
    weights = rows[:, 2].copy() if rows.shape[1] == 3 else None
    ends = rows[:, 0].astype(np.int32), rows[:, 1].astype(np.int32)
    return clean(RawGraph(VertexIds(range(vertices)), *ends, weights, directed))[0]


def loaded(spec, text=None):
    """As --graph would take it, after writing `text` to the file that it names."""
    if text is not None:
        Path(spec.partition(":")[0]).write_text(text)
    [identified] = specs.resolve(str(spec))
    return loader.load(identified, undirected=False, observer=Observer())


def arcs_of(graph, ids=None):
    """{(tail, head): weight}, under the given ids."""
    ids = range(graph.vertices) if ids is None else ids
    weights = [None] * graph.arcs if graph.weights is None else graph.weights.tolist()
    arcs = zip(graph.tails().tolist(), graph.targets.tolist(), weights, strict=True)
    return {(ids[tail], ids[head]): weight for tail, head, weight in arcs}


def networkx_of(graph):
    made = nx.DiGraph() if graph.directed else nx.Graph()
    made.add_nodes_from(range(graph.vertices))
    made.add_weighted_edges_from((*arc, 1 if w is None else w) for arc, w in arcs_of(graph).items())
    return made


WEIGHTS = st.one_of(st.integers(0, 9).map(float), st.floats(0, 1e6))


@st.composite
def edge_lists(draw, weights=WEIGHTS, least_edges=0):
    """A vertex count, and weighted edges with loops and duplicates among them."""
    vertices = draw(st.integers(1, 12))
    end = st.integers(0, vertices - 1)
    return vertices, draw(st.lists(st.tuples(end, end, weights), min_size=least_edges, max_size=40))


def solve(name, algorithm, graph, source=None, **params):
    """A library driver's answer, in this process."""
    driver = _origins()[name].create(params)
    posed = algorithms.named(algorithm)
    driver.start(posed.name)
    driver.problem = Problem(posed.name, graph, **posed.params)
    driver.build(driver.problem)
    return driver.measure(source, 0, 1).answer


@cache
def _origins():
    return registry.origins(None)


def record(driver="a", times=(1.0,), *, graph="g", arcs=2000, **changes):
    """A made-up record: BFS from vertex 1, verified, unless `changes` says otherwise."""
    made = Record(
        driver=driver,
        params={},
        label=None,
        algorithm="bfs",
        source=1,
        graph=graph
        if isinstance(graph, GraphFacts)
        else GraphFacts(graph, 100, arcs, False, graph.encode().hex(), 0, 0),
        status=Status.VERIFIED,
        reference="networkx",
        warmup_ms=[3 * times[0]] if times else [],
        times_ms=list(times),
        build_ms=20.0,
        edges=arcs // 2,
        peak_memory_bytes=50_000_000,
        clock=Clock("wall", "one call"),
        id=uuid.uuid4().hex,
        run="first",
        round=1,
        started_at="2026-03-01T12:00:00+00:00",
        command="graphbench run --graph g",
        seed=1,
        weights=None,
        threads=8,
        device=None,
        version="1.0",
        versions={"graphbench": "0.1.0"},
        machine=HERE,
        protocol=Protocol(1, len(times) or 1, 600.0),
    )
    return replace(made, **changes)


def rounds(driver, medians, **changes):
    return [record(driver, [ms], round=n, **changes) for n, ms in enumerate(medians, 1)]


def store(records, path="graphbench.db"):
    Store(Path(path)).add(records)


def start(line, *more, **options):
    """The command in a process of its own."""
    command = [sys.executable, "-m", "graphbench", *line.split(), *map(str, more)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes, **options)


def install_double(module, program):
    """A program that is one of doubles/, imported so that it is compiled only once."""
    folder = str(TESTS / "doubles")
    lines = [f"#!{sys.executable} -IS", "import sys", f"sys.path.append({folder!r})"]
    program.write_text("\n".join([*lines, f"import {module}"]))
    program.chmod(0o755)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # Without a GPU it would emulate one, which is far slower than drawing plainly.
    flags = ["--disable-gpu", "--disable-gpu-rasterization", "--disable-software-rasterizer"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        with closing(browser):
            yield browser


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
