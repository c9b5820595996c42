"""The cuGraph driver against doubles/rapids, and its calls against the real wheel's signatures."""

import ast
import inspect
import json
import os
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import TESTS

RUN = "run --json --graph kron:6 --warmup 1 --runs 1 --driver cugraph"
SOURCES = {
    "Graph.__init__": "structure/graph_classes.py",
    "Graph.from_cudf_edgelist": "structure/graph_classes.py",
    "bfs": "traversal/bfs.py",
    "sssp": "traversal/sssp.py",
    "pagerank": "link_analysis/pagerank.py",
    "triangle_count": "community/triangle_count.py",
}


@pytest.fixture
def calls(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(TESTS / "doubles" / "rapids")
    monkeypatch.setenv("RAPIDS_DOUBLE_LOG", str(tmp_path / "calls"))
    return lambda: [json.loads(line) for line in Path("calls").read_text().splitlines()]


def test_it_passes_the_conformance_set(cli, calls):
    outcome = cli("drivers check cugraph --json")
    assert (outcome.code, set(outcome.statuses)) == (0, {"verified"})


def test_each_algorithm_gets_a_graph_of_its_own_kind(cli, calls):
    records = cli(RUN).json
    assert {(r["status"], r["device"], r["device_memory_bytes"]) for r in records} == {
        ("verified", "Imaginary GPU", 5000)
    }
    builds = [options for name, _, options in calls() if name == "Graph.from_cudf_edgelist"]
    layouts = [(options["weight"], options["store_transposed"]) for options in builds]
    assert layouts == [(None, False), ("weight", False), (None, True), (None, False)]
    assert {(options["renumber"], options["symmetrize"]) for options in builds} == {(True, False)}


def test_the_device_is_idle_around_each_run_and_memory_is_read_in_another(cli, calls):
    assert cli(f"{RUN}:pool=false:precision=float64 --algo pr").code == 0
    names = [name for name, *_ in calls()]
    run = ["synchronize", "pagerank", "synchronize"]
    assert names[-9:] == [*run, *run, "push_statistics", "pagerank", "synchronize"]
    assert calls()[0] == ["reinitialize", 0, {"pool_allocator": False}]
    assert calls()[-2][2] == {
        "alpha": 0.85,
        "max_iter": 200,
        "tol": 1e-6,
        "fail_on_nonconvergence": False,
    }


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("no_gpu", "unavailable"),
        ("no_memory", "out_of_memory"),
        ("unconverged", "crashed"),
        ("lost_row", "wrong"),
    ],
)
def test_each_failure_gets_its_status(cli, calls, monkeypatch, fault, status):
    monkeypatch.setenv("RAPIDS_DOUBLE_FAULT", fault)
    outcome = cli(f"{RUN} --algo pr")
    assert (outcome.code, outcome.statuses) == (3 if status == "wrong" else 4, [status])


@pytest.mark.skipif(find_spec("cugraph") is not None, reason="cuGraph is installed")
def test_without_cugraph_it_says_how_to_get_it(cli):
    outcome = cli(f"{RUN} --algo bfs")
    assert (outcome.code, outcome.statuses) == (4, ["unavailable"])
    assert "[cugraph-cu13]" in outcome.json[0]["detail"]


def real_signature(wheel, name):
    node = ast.parse(zipfile.ZipFile(wheel).read(f"cugraph/{SOURCES[name]}"))
    for part in name.split("."):
        [node] = [child for child in node.body if getattr(child, "name", None) == part]
    assert not any([node.args.vararg, node.args.kwarg, node.args.kwonlyargs])
    required, kind = len(node.args.args) - len(node.args.defaults), inspect.Parameter
    return inspect.Signature(
        [
            kind(each.arg, kind.POSITIONAL_OR_KEYWORD, default=kind.empty if i < required else None)
            for i, each in enumerate(node.args.args)
        ]
    )


@pytest.mark.skipif("GRAPHBENCH_TEST_WHEELS" not in os.environ, reason="needs cuGraph's wheel")
def test_our_calls_bind_to_the_real_signatures(cli, calls):
    wheel = max(Path(os.environ["GRAPHBENCH_TEST_WHEELS"]).glob("cugraph_*.whl"))
    assert cli(RUN).code == 0
    ours = [call for call in calls() if call[0] in SOURCES]
    assert {name for name, *_ in ours} == SOURCES.keys()
    for name, positional, keywords in ours:
        real_signature(wheel, name).bind(*[None] * positional, **keywords)
    with pytest.raises(TypeError):
        real_signature(wheel, "bfs").bind(None, source=0)
