"""A program as it is: another format, a conversion, variables, a tree, or only a printed count."""

import json
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import edge_lists, graph_of, networkx_of

from graphbench.algorithms import judging, named
from graphbench.algorithms.case import Case
from graphbench.driver import Answer
from graphbench.graph.ids import VertexIds

SQUARE = "1 2 0.5\n2 3 0.25\n3 4 1\n4 1 2\n5 6 1\n"
SCRIPT = 'echo "$@" > words; echo "took 2"; cat printed; '


@pytest.fixture
def run(cli):
    """Runs a shell script on a square and an edge apart, from vertex 1."""
    Path("g.txt").write_text(SQUARE)

    def run_with(table, words="{source} {graph}", script="", printed="", options="--algo bfs"):
        Path("printed").write_text(printed)
        Path("mine.sh").write_text(SCRIPT + script)
        Path("graphbench.toml").write_text(
            f"[drivers.mine]\ncommand = {json.dumps(['sh', 'mine.sh', *words.split()])}\n"
            f"time = 'took (?P<ms>\\S+)'\n{table}"
        )
        source = "--source 1" if "bfs" in options or "sssp" in options else ""
        outcome = cli(f"run --json --driver mine --graph g.txt {source} --runs 1 {options}")
        return outcome.json[-1] if outcome.out else outcome.words

    return run_with


def words():
    return Path("words").read_text().split()


@pytest.mark.parametrize(
    ("name", "start"),
    [("adjacency", "AdjacencyGraph\n6\n10\n"), ("dimacs", "p edge 6 5\n"), ("metis", "6 5\n2 4\n"),
     ("edges", "1 0\n2 1\n"), ("ldbc", "1 0\n")],
)  # fmt: skip
def test_the_graph_comes_in_the_format_asked_for(run, name, start):
    table = f'algorithms = ["bfs"]\nformat = "{name}"'
    run(table, script='cp "$2" given; ls "${2%/*}" > beside', options="--algo bfs --undirected")
    assert Path("given").read_text().startswith(start)
    assert ("graph.v" in Path("beside").read_text()) == (name == "ldbc")


def test_a_format_that_cannot_hold_the_graph_is_unsupported(run):
    record = run('algorithms = ["bfs"]\nformat = "metis"')
    assert (record["status"], "--undirected" in record["detail"]) == ("unsupported", True)


def test_a_conversion_runs_once_a_graph_and_again_when_it_is_edited(run, empty_cache):
    table = 'algorithms = ["bfs"]\nconvert = ["sh", "to.sh", "{graph}", "{converted}.bin"]'
    for version in ("a", "a", "b"):
        Path("to.sh").write_text(f"echo >> count; (echo {version}; cat $1) > $2")
        run(table, "{source} {converted}.bin", "head -1 $2 > seen", options="--algo bfs --rounds 2")
        assert Path("seen").read_text() == f"{version}\n"
    assert Path("count").read_text() == "\n\n"
    Path("to.sh").write_text("echo no room; exit 9")
    detail = run(table, "{source} {converted}.bin")["detail"]
    assert "status 9: no room. Its convert was: sh to.sh /" in detail


@pytest.mark.parametrize(
    ("command", "place"),
    [("{source} {graph}", 1), ("{source} -f {graph}", 3), ("{if_undirected} {graph} {source}", 0)],
)
def test_words_are_added_for_an_undirected_graph_alone(run, command, place):
    table = 'algorithms = ["bfs"]\nif_undirected = ["-s"]'
    run(table, command, options="--algo bfs --undirected")
    assert words().index("-s") == place
    run(table, command)
    assert "-s" not in words()


def test_each_algorithm_may_override_any_key(run):
    table = """env = { A = "{vertices}-{arcs}", B = "all" }
        clock = "the kernel alone"
        [drivers.mine.bfs]
        [drivers.mine.cc]
        command = ["sh", "mine.sh", "{graph}", "{threads}", "{block}"]
        env = { B = "{algorithm}" }
        params = { block = [8] }
    """
    record = run(table, script="echo $A $B >> words", options="--algo wcc --threads 1")
    assert (words()[1:], record["clock"]["covers"]) == (
        ["1", "8", "6-5", "wcc"],
        "the kernel alone",
    )


def test_further_files_belong_to_the_version(run):
    table, versions = 'algorithms = ["bfs"]\nfiles = ["*.so"]', set()
    assert run(table)["status"] == "unavailable"
    for content in "aab":
        Path("lib.so").write_text(content)
        versions.add(run(table)["version"])
    assert len(versions) == 2


@pytest.mark.parametrize(
    ("parents", "status", "detail"),
    [
        ("0 0 1 0 -1 -1", "verified", ""),
        ("0 0 3 0 -1 -1", "verified", ""),
        ("0 0 1 2 -1 -1", "wrong", "vertex 4 has 3, expected 1"),
        ("0 0 0 0 -1 -1", "wrong", "vertex 3 has no arc from its parent, 1"),
        ("0 0 1 0 5 4", "wrong", "vertex 5 has parents that never reach the source"),
        ("0 -1 1 0 -1 -1", "wrong", "vertex 3 has parents that never"),
        ("0 0 -1 0 -1 -1", "wrong", "vertex 3 has no path, expected 2"),
        ("-1 0 1 0 -1 -1", "wrong", "its own parent"),
        ("0 0 1 0 4294967295 4294967295", "wrong", "neither -1 nor a vertex"),
        ("0 0 1", "wrong", "3 parents for 6 vertices"),
    ],
)
def test_a_tree_has_to_be_valid_and_its_depths_true(run, parents, status, detail):
    table, options = 'algorithms = ["bfs"]\nanswer = "parents"', "--algo bfs --undirected"
    record = run(table, "{answer} {source} {graph}", f"echo {parents} > $1", options=options)
    assert (record["status"], detail in record["detail"]) == (status, True)


@given(edge_lists(), st.booleans())
def test_any_tree_of_shortest_paths_is_verified(listed, directed):
    graph, algorithm = graph_of(*listed, directed=directed), named("sssp")
    case = Case(graph, VertexIds(range(graph.vertices)), 0)
    parents = np.full(graph.vertices, -1.0)
    for vertex, path in nx.single_source_dijkstra_path(networkx_of(graph), 0).items():
        parents[vertex] = path[-2:][0]
    answer = algorithm.resolved(case, Answer(parents=parents))
    assert judging.judge(algorithm, case, answer, algorithm.solve(case)).status == "verified"


@pytest.mark.parametrize(
    ("algorithm", "printed", "status"),
    [
        ("bfs", "reached=4 max=3 sum=6", "partial"),
        ("bfs", "reached=4 max=3 sum=7", "wrong"),
        ("bfs", "reached=5 reached=4", "wrong"),
        ("sssp", "max=1.75 sum=3.00", "partial"),
        ("sssp", "max=1.76", "wrong"),
        ("pr", "max=0.2259", "partial"),
        ("pr", "max=0.17", "wrong"),
        ("tc", "triangles=0", "partial"),
        ("tc", "triangles=1", "wrong"),
        ("wcc", "components=2", "partial"),
        ("wcc", "components=nan", "wrong"),
    ],
)
def test_printed_figures_are_checked(run, algorithm, printed, status):
    names = dict.fromkeys(word.partition("=")[0] for word in printed.split())
    pattern = "|".join(rf"{name}=(?P<{name}>\S+)" for name in names)
    table = f"algorithms = ['{algorithm}']\nreveals = '{pattern}'"
    assert run(table, printed=printed, options=f"--algo {algorithm}")["status"] == status


def test_a_pagerank_of_its_own_is_checked_as_that_variant(run):
    table = "algorithms = ['pr']\nreveals = 'sum=(?P<sum>\\S+)'\n"
    assert run(table, printed="sum=0.7379", options="--algo pr")["status"] == "wrong"
    table += 'pagerank = { dangling = "dropped", threshold = 1e-7 }'
    record = run(table, printed="sum=0.7379", options="--algo pr")
    assert (record["status"], "drops the rank" in record["stopping_rule"]) == ("partial", True)


def test_a_pattern_that_fails_is_named_with_the_output_and_the_command(run):
    detail = run("algorithms = ['bfs']\nreveals = 'got (?P<reached>.)'", printed="saw 4")["detail"]
    assert "reveals pattern 'got (?P<reached>.)' found no reached" in detail
    assert "said: took 2 saw 4. Its command was: sh mine.sh 0 /" in detail
    assert Path(detail.split()[-1]).exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("format = 'ligra'", "Choose from: mtx, edges, adjacency"),
        ("reveals = '(?P<reach>.)'", "'reached'"),
        ("reveals = '(?P<triangles>.)'", "a group among reached, max and sum"),
        ("convert = ['cp', '{graph}']", "Give it {graph} and {converted}"),
        ("convert = ['cp', '{graph}', '{converted}']", "never passes {converted}"),
        ("answer = 'parents'", "{answer}"),
        ("pagerank = { norm = 'l2' }", "pagerank: norm cannot be 'l2'"),
        ("env = ['A=1']", "env must be a table"),
        ("[drivers.mine.tc]\nanswer = 'parents'", "tc: only bfs, sssp and msf have parents"),
        ("[drivers.mine.bsf]", "'bfs'"),
        (f"python = '{sys.executable}'", "unknown key"),
    ],
)
def test_a_mistake_is_named(run, line, message):
    assert message in run(f"algorithms = ['bfs']\n{line}")


def test_unchecked_times_are_ranked_only_on_request_and_wrong_ones_never(cli, run):
    def speedups(options=""):
        cells = cli(f"report --json --baseline scipy {options}").json["cells"]
        return [(cell["speedup"] is not None, cell["marks"][:1]) for cell in cells[1:]]

    cli("run --driver scipy --graph g.txt --source 1 --algo bfs")
    run("algorithms = ['bfs']")
    run("algorithms = ['bfs']\nreveals = '(?P<reached>2)'")
    assert speedups() == [(False, ["cold"]), (False, [])]
    assert speedups("--rank-unchecked") == [(True, ["unchecked"]), (False, [])]
    line = "compare mine mine --graph g.txt --source 1 --budget 60 --json"
    assert cli(f"{line} --rank-unchecked").code == 3
    run("algorithms = ['bfs']")
    assert (cli(line).code, cli(f"{line} --rank-unchecked").json["verdict"]) == (4, "same")
