"""The cuGraph driver against doubles/rapids, and its calls against the real wheel's signatures."""

import ast
import inspect
import json
import os
import re
import sys
import zipfile
from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import TESTS

RUN = "run --json --graph kron:6 --warmup 1 --runs 1 --driver cugraph"
SOURCES = {
    "cugraph.Graph.__init__": "structure/graph_classes.py",
    "cugraph.Graph.from_cudf_edgelist": "structure/graph_classes.py",
    "cugraph.bfs": "traversal/bfs.py",
    "cugraph.sssp": "traversal/sssp.py",
    "cugraph.pagerank": "link_analysis/pagerank.py",
    "cugraph.triangle_count": "community/triangle_count.py",
    "cugraph.weakly_connected_components": "components/connectivity.py",
    "cugraph.betweenness_centrality": "centrality/betweenness_centrality.py",
    "cugraph.strongly_connected_components": "components/connectivity.py",
    "cugraph.core_number": "cores/core_number.py",
    "cugraph.minimum_spanning_tree": "tree/minimum_spanning_tree.py",
    "cugraph.louvain": "community/louvain.py",
    "cugraph.leiden": "community/leiden.py",
    "pylibcugraph.ResourceHandle.__init__": "resource_handle.pyx",
    "pylibcugraph.GraphProperties.__init__": "graph_properties.pyx",
    "pylibcugraph.SGGraph.__init__": "graphs.pyx",
}
KERNELS = """bfs sssp pagerank triangle_count weakly_connected_components betweenness_centrality
personalized_pagerank strongly_connected_components core_number minimum_spanning_tree louvain leiden
"""
SOURCES |= {f"pylibcugraph.{name}": f"{name}.pyx" for name in KERNELS.split()}


@pytest.fixture
def calls(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(TESTS / "doubles" / "rapids")
    monkeypatch.setenv("RAPIDS_DOUBLE_LOG", str(tmp_path / "calls"))
    yield lambda: [json.loads(line) for line in Path("calls").read_text().splitlines()]
    for name in list(sys.modules):  # or SciPy would take the double for CuPy
        if re.search(r"(^|\.)(cudf|cugraph|cupy|pylibcugraph|rapids_double|rmm)\b", name):
            del sys.modules[name]


@pytest.mark.parametrize("layer", ["pylibcugraph", "cugraph"])
def test_it_passes_the_conformance_set(cli, calls, for_a_double, layer):
    outcome = cli(f"drivers check cugraph:layer={layer} --json")
    rest = {
        (r["algorithm"], r["graph"]["name"], r["status"], r["reason"])
        for r in outcome.json
        if r["status"] != "verified"
    }
    assert outcome.code == 0
    assert rest == {
        ("bc", "many-paths", "unsupported", "overflow"),
        ("communities", "no-edges", "unsupported", "not_defined"),
    }


@pytest.mark.parametrize(("diamonds", "status"), [(30, "verified"), (31, "unsupported")])
def test_betweenness_overflows_at_2_to_the_31_paths(cli, calls, diamonds, status):
    diamond = [(0, 1), (0, 2), (1, 3), (2, 3)]
    arcs = [f"{3 * k + tail} {3 * k + head}\n" for k in range(diamonds) for tail, head in diamond]
    Path("diamonds.el").write_text("".join(arcs))
    outcome = cli("run --json --driver cugraph --algo bc --graph diamonds.el --source 0 --runs 1")
    assert set(outcome.statuses) == {status}


@pytest.mark.parametrize("layer", ["pylibcugraph", "cugraph"])
def test_it_follows_the_parameters_of_the_problems(cli, calls, layer):
    problems = [f"bc:pivots={count}" for count in (1, 2, 33, "all")]  # 33 is n - 1
    problems += ["pr:weighted=true", "ppr:iterations=3", "communities:resolution=2:weighted=true"]
    outcome = cli(
        f"run --json --graph karate --runs 1 --driver cugraph:layer={layer}:precision=float64 "
        f"--algo {','.join(problems)}"
    )
    assert (outcome.code, set(outcome.statuses)) == (0, {"verified"})


@pytest.mark.parametrize("layer", ["pylibcugraph", "cugraph"])
def test_leiden_gets_a_seed_for_each_round(cli, calls, no_controls, layer):
    assert cli(f"{RUN}:layer={layer}:method=leiden --algo communities --rounds 2").code == 0
    seeds = {options["random_state"] for name, _, options in calls() if name == f"{layer}.leiden"}
    assert len(seeds) >= 2


@pytest.mark.parametrize(("fault", "algorithm"), [("boastful", "communities"), ("lost_row", "msf")])
def test_a_false_modularity_and_a_short_forest_are_wrong(cli, calls, monkeypatch, fault, algorithm):
    monkeypatch.setenv("RAPIDS_DOUBLE_FAULT", fault)
    assert cli(f"{RUN} --algo {algorithm}").statuses == ["wrong"]


def test_a_wrong_betweenness_is_not_excused_where_the_counts_fit(cli, calls, monkeypatch):
    monkeypatch.setenv("RAPIDS_DOUBLE_FAULT", "lost_row")
    assert set(cli(f"{RUN} --algo bc").statuses) == {"wrong"}


@pytest.mark.parametrize(
    ("limit", "statuses"),
    [(2, ["unsupported"] * 2), (5, ["verified", "unsupported"]), (6, ["verified"] * 2)],
)
def test_the_arc_limit_counts_the_reverse_arcs_of_wcc(cli, calls, monkeypatch, limit, statuses):
    monkeypatch.setenv("RAPIDS_DOUBLE_MAX_ARCS", str(limit))
    monkeypatch.setattr(import_module("graphbench_drivers.cugraph"), "_MAX_ARCS", limit)
    Path("cycle.el").write_text("0 1\n1 2\n2 0\n")
    outcome = cli("run --json --driver cugraph --algo pr,wcc --graph cycle.el --runs 1")
    assert outcome.statuses == statuses


@pytest.mark.parametrize("layer", ["pylibcugraph", "cugraph"])
def test_a_search_records_the_hash_maps_inside_its_clock(cli, calls, layer):
    records = cli(f"{RUN}:layer={layer}").json
    noted = {r["algorithm"] for r in records if any("hash maps" in note for note in r["notes"])}
    assert noted == {"bfs", "sssp"}


def test_each_algorithm_gets_a_graph_of_its_own_kind(cli, calls, no_controls):
    records = cli(f"{RUN}:layer=cugraph").json
    assert {(r["status"], r["device"], r["device_memory_bytes"]) for r in records} == {
        ("verified", "Imaginary GPU", 5000)
    }
    builds = [options for name, _, options in calls() if name == "cugraph.Graph.from_cudf_edgelist"]
    layouts = [(options["weight"], options["store_transposed"]) for options in builds]
    assert layouts == [(None, False), ("weight", False), (None, True), (None, False)]
    assert {(options["renumber"], options["symmetrize"]) for options in builds} == {(True, False)}


def test_by_default_the_clock_covers_pylibcugraph_alone(cli, calls, no_controls):
    assert cli(RUN).statuses == ["verified"] * 4
    assert not any(name.startswith("cugraph.") for name, *_ in calls())
    builds = [options for name, _, options in calls() if name.endswith("SGGraph.__init__")]
    layouts = [(bool(build["weight_array"]), build["store_transposed"]) for build in builds]
    assert layouts == [(False, False), (True, False), (False, True), (False, False)]
    search = next(options for name, _, options in calls() if name == "pylibcugraph.bfs")
    assert (search["direction_optimizing"], search["compute_predecessors"]) == (True, False)


@pytest.mark.processes
@pytest.mark.usefixtures("no_controls")
def test_under_compare_every_worker_allocates_from_a_pool_that_leaves_room(cli, calls):
    cli("compare cugraph cugraph --graph karate --algo tc --budget 0.1")
    names = Counter(name for name, *_ in calls())
    pools = [options for name, _, options in calls() if name == "rmm.reinitialize"]
    assert pools == [{"pool_allocator": True, "initial_pool_size": 2**30}] * len(pools)
    assert len(pools) == names["cupy.cuda.set_allocator"] >= 2
    assert names["rmm.statistics.push_statistics"] == 4  # and not again for each pair


def test_the_device_is_idle_around_each_run_and_memory_is_read_in_another(cli, calls, no_controls):
    assert cli(f"{RUN}:pool=false:precision=float64 --algo pr").code == 0
    names = [name.split(".")[-1] for name, *_ in calls()]
    run = ["synchronize", "pagerank", "synchronize"]
    assert names[-9:] == [*run, *run, "push_statistics", "pagerank", "synchronize"]
    assert (names[0], calls()[0][2]["pool_allocator"]) == ("reinitialize", False)
    assert calls()[-2][2] == {
        "alpha": 0.85,
        "max_iterations": 200,
        "epsilon": 1e-6,
        "do_expensive_check": False,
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


def real_signature(name):
    package, *parts = name.split(".")
    wheel = max(Path(os.environ["GRAPHBENCH_TEST_WHEELS"]).glob(f"{package}_*.whl"))
    source = zipfile.ZipFile(wheel).read(f"{package}/{SOURCES[name]}").decode()
    if package == "pylibcugraph":  # Cython: the first such function, less its C types
        function = parts[-1].replace("__init__", "__cinit__")
        typed = re.search(rf"def {function}\((.*?)\):", source, re.S)[1].split(",")
        source, parts = f"def f({', '.join(word.split()[-1] for word in typed)}): ...", ["f"]
    node = ast.parse(source)
    for part in parts:
        [node] = [child for child in node.body if getattr(child, "name", None) == part]
    assert not any([node.args.vararg, node.args.kwarg, node.args.kwonlyargs])
    required, kind = len(node.args.args) - len(node.args.defaults), inspect.Parameter
    return inspect.Signature(
        [
            kind(arg.arg, kind.POSITIONAL_OR_KEYWORD, default=kind.empty if i < required else None)
            for i, arg in enumerate(node.args.args)
        ]
    )


@pytest.mark.skipif("GRAPHBENCH_TEST_WHEELS" not in os.environ, reason="needs cuGraph's wheel")
@pytest.mark.parametrize("layer", ["pylibcugraph", "cugraph"])
def test_our_calls_bind_to_the_real_signatures(cli, calls, layer):
    Path("cycle.el").write_text("0 1\n1 2\n2 0\n")
    assert cli(f"{RUN}:layer={layer} --algo all").code == 0
    assert (
        cli(f"{RUN}:layer={layer}:method=leiden --graph cycle.el --algo scc,communities").code == 0
    )
    ours = [call for call in calls() if call[0].startswith(f"{layer}.")]
    assert {name for name, *_ in ours} == {name for name in SOURCES if name.startswith(layer)}
    for name, positional, keywords in ours:
        real_signature(name).bind(*[None] * positional, **keywords)
    with pytest.raises(TypeError):
        real_signature(f"{layer}.bfs").bind(None, source=0)
