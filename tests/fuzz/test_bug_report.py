"""The folder of a bug report: its code has to run without graphbench, and show the failure."""

import builtins
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import mmread
from support import TESTS

from graphbench import algorithms
from graphbench.algorithms.answer_kinds import Number
from graphbench.algorithms.edge_set import EdgeSet
from graphbench.answer import Answer
from graphbench.errors import InputError
from graphbench.fuzz import bug_report
from graphbench.fuzz import tester as testing
from graphbench.fuzz.bug_report import picture
from graphbench.fuzz.shrink import Shrunk
from graphbench.fuzz.trial import Outcome, Trial
from graphbench.graph import csr
from graphbench.graph.canonical import Graph
from graphbench.plan.plan import Plan
from graphbench.status import Status
from graphbench.systems.finder import Systems
from graphbench.systems.own_problems import read_problems

EXAMPLES = TESTS.parent / "drivers" / "graphbench_drivers" / "examples"
VARIANTS = ["pr:weighted=true:damping=0.7", "pr:iterations=4", "bc:pivots=all", "bc:pivots=2"]
OUR_CODE_ON_SCIPY = ("pr", "ppr", "tc", "lcc", "cdlp", "bc")
FOLDER = Path("bug")
DRAW = picture.draw


def graph_of(vertices, edges, directed):
    tails, heads = np.array(edges, np.int32).T.copy()
    weights = (1 + np.arange(len(edges)) * 7 % 11) / 4
    rows = csr.compress(csr.Arcs(vertices, tails, heads, weights), np.minimum, directed=directed)
    return Graph(rows.offsets, rows.targets, rows.weights, directed)


def small(directed=True):
    return graph_of(6, [(0, 1), (1, 2), (2, 0), (1, 3), (3, 4), (0, 4), (4, 5), (1, 0)], directed)


def large(directed):
    return graph_of(70, np.random.default_rng(1).integers(69, size=(200, 2)), directed)


def trial_of(algorithm, graph, **fields):
    algorithm = algorithms.named(algorithm) if isinstance(algorithm, str) else algorithm
    pivots = {"all": range(graph.vertices), 2: [1, 3]}.get(algorithm.params.get("pivots"))
    source = 1 if algorithm.takes_source else None
    return Trial(algorithm, algorithm.view(graph), source, pivots, **fields)


@pytest.fixture(autouse=True)
def _no_picture(monkeypatch):
    monkeypatch.setattr(picture, "draw", lambda *_: b"")  # it is slow


@pytest.fixture
def tester_of():
    with Systems() as systems:

        def make(name):
            [system] = systems.named(Plan(), [name])
            if not system.backend:
                pytest.skip(system.obstacle)
            return testing.Tester(system, systems, Plan())

        yield make


def write(folder, system, trial, outcome, failed=1, tried=1):
    shrunk = Shrunk(trial, outcome, failed, tried, 0, "finished", "")
    return bug_report.write(folder, system, shrunk, threads=1)


def report(tester, trial, **options):
    with tester:
        outcome = tester.run(trial, 30)
    write(FOLDER, tester.system, trial, outcome, **options)
    return outcome


def found_by_script(monkeypatch, *, may_import_graphbench=False):
    def guarded(name, *arguments):
        assert may_import_graphbench or not name.startswith("graphbench")
        return __import__(name, *arguments)

    names = {"__builtins__": vars(builtins) | {"__import__": guarded}}
    with monkeypatch.context() as patch:
        patch.chdir(FOLDER)
        exec(Path("reproduce.py").read_text(), names)
    return names["found"]


def as_answer(algorithm, found):
    if isinstance(algorithm, Number):
        return Answer(number=found)
    return Answer(**{"edges" if isinstance(algorithm, EdgeSet) else "values": np.array(found)})


@pytest.fixture
def rapids(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(TESTS / "doubles" / "rapids")
    monkeypatch.setenv("RAPIDS_DOUBLE_LOG", str(tmp_path / "calls"))
    yield
    for name in list(sys.modules):  # or SciPy would take the double for CuPy
        if re.search(r"(^|\.)(cudf|cugraph|cupy|pylibcugraph|rapids_double|rmm)\b", name):
            del sys.modules[name]


@pytest.mark.parametrize(
    "driver", [*sorted(file.stem for file in EXAMPLES.glob("*.toml")), "cugraph:layer=cugraph"]
)
def test_every_example_gives_its_drivers_answer(driver, tester_of, monkeypatch, request):
    if driver.startswith("cugraph"):
        request.getfixturevalue("rapids")
    tester, ran = tester_of(driver), set()
    for name in [*tester.system.traits.algorithms, *VARIANTS]:
        make = large if name == "sssp" else small  # a large graph is read from graph.mtx
        for graph in make(directed=True), make(directed=False):
            trial = trial_of(name, graph, seed=3)
            algorithm = trial.algorithm
            if graph.directed and (algorithm.is_undirected or name in VARIANTS[1:]):
                continue
            outcome = tester.run(trial, 30)
            if outcome.status is Status.UNSUPPORTED:
                continue
            write(FOLDER, tester.system, trial, outcome)
            is_our_code = driver == "scipy" and algorithm.name in OUR_CODE_ON_SCIPY
            found = found_by_script(monkeypatch, may_import_graphbench=is_our_code)
            ours, theirs = (
                algorithm.whole(answer, trial.graph)
                for answer in (as_answer(algorithm, found), outcome.found)
            )
            if algorithm.is_random and tester.system.family not in ("networkx", "igraph"):
                assert ours.shape == theirs.shape  # threads or an unseeded generator decide
            else:
                np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-12, err_msg=name)
            ran.add(algorithm.name)
    assert ran == set(tester.system.traits.algorithms)


def test_a_real_wrong_answer_is_shown_by_the_script(tester_of, monkeypatch):
    monkeypatch.setattr(picture, "draw", DRAW)
    trial = trial_of("pr", small())
    outcome = report(tester_of("scikit-network:solver=piteration"), trial)
    assert outcome.status is Status.WRONG
    expected, found = (np.loadtxt(FOLDER / f"{name}.txt") for name in ("expected", "found"))
    assert expected[:, 0].tolist() == list(range(6))
    np.testing.assert_array_equal(expected[:, 1], outcome.expected)
    np.testing.assert_allclose(found_by_script(monkeypatch), found[:, 1])
    assert (mmread(FOLDER / "graph.mtx") != trial.graph.to_scipy()).nnz == 0
    assert (FOLDER / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert (FOLDER / "reproduce.py").read_text() in (FOLDER / "report.md").read_text()


def test_a_problem_of_ones_own_calls_the_users_function_as_often(tester_of, monkeypatch):
    Path("degrees_of.py").write_text(
        "def right(graph, source):\n    return graph.degree[source]\n"
        "def stale(graph, source):\n"
        "    graph['calls'] = graph['calls'] + 1 if 'calls' in graph.attributes() else 0\n"
        "    return graph.degree(source) + graph['calls']\n"
    )
    Path("graphbench.toml").write_text(
        '[algorithms.degree]\nanswer = "number"\nsource = true\nreference = "networkx"\n'
        'calls = { networkx = "degrees_of:right", igraph = "degrees_of:stale" }\n'
    )
    monkeypatch.syspath_prepend(Path.cwd())
    trial = trial_of(read_problems(None)["degree"], small(), earlier=(0, 2))
    outcome = report(tester_of("igraph"), trial)
    assert outcome.status is Status.WRONG
    assert found_by_script(monkeypatch) == outcome.found.number == outcome.expected[0] + 2


def test_a_driver_without_examples_is_itself_called(tester_of, monkeypatch):
    monkeypatch.syspath_prepend(TESTS.parent / "docs" / "examples" / "own-driver")
    Path("graphbench.toml").write_text('[drivers.mine]\ndriver = "textbook:Textbook"\n')
    outcome = report(tester_of("mine"), trial_of("bfs", small()))
    found = found_by_script(monkeypatch, may_import_graphbench=True)
    assert found.tolist() == outcome.found.values.tolist()


@pytest.mark.processes
def test_a_driver_beside_its_table_has_examples(tester_of, monkeypatch):
    Path("beside/examples").mkdir(parents=True)
    textbook = TESTS.parent / "docs" / "examples" / "own-driver" / "textbook.py"
    Path("beside/__init__.py").write_text(textbook.read_text())
    Path("beside/examples/mine.toml").write_text('build = "graph = n"\nsolve.bfs = "found = graph"')
    Path("graphbench.toml").write_text('[drivers.mine]\ndriver = "beside:Textbook"\n')
    report(tester_of("mine"), trial_of("bfs", small()))
    assert found_by_script(monkeypatch) == 6


def test_a_programs_own_objection_and_output_are_shown(tester_of):
    trial = trial_of("bfs", small())
    found = Answer(reached=6, objection="its verifier objects")
    outcome = Outcome(Status.WRONG, detail=found.objection, found=found)
    page = write(FOLDER, tester_of("scipy").system, trial, outcome).read_text()
    assert page.count("reached 6") == 1
    assert found.objection in page.partition("reached 6")[2]
    assert found.objection in (FOLDER / "found.txt").read_text()


def declare_program(script):
    Path("mine.sh").write_text(script)
    command = ["sh", str(Path.cwd() / "mine.sh"), "{converted}", "{source}", "{answer}"]
    Path("graphbench.toml").write_text(
        f'[drivers.mine]\nalgorithms = ["bfs"]\ncommand = {json.dumps(command)}\n'
        'convert = ["cp", "{graph}", "{converted}"]\nformat = "adjacency"\n'
        "time = 'took (?P<ms>[0-9.]+) ms'\n"
        'env = { TOKEN = "hunter2-hunter2", START = "{source}" }\n'
    )


def test_a_programs_commands_give_the_found_answer_in_another_folder(tester_of):
    declare_program('seq $START $(sed -n 2p $1) > $3; echo "took 1 ms"; echo Bad $TOKEN >&2')
    outcome = report(tester_of("mine"), trial_of("bfs", small()))
    assert outcome.status is Status.WRONG
    assert "took 1 ms\nBad $TOKEN\n" in (FOLDER / "report.md").read_text()
    Path("mine.sh").rename(FOLDER / "mine.sh")
    subprocess.run(["sh", "-e", "reproduce.sh"], cwd=FOLDER, check=True)
    assert np.loadtxt(FOLDER / "answer.txt").tolist() == outcome.found.values.tolist()


def test_a_crash_is_reported_as_text_without_secrets_or_paths(tester_of):
    declare_program('echo "$TOKEN at $PWD/x <img src=x> \\`\\`\\`"; exit 1')
    outcome = report(tester_of("mine"), trial_of("bfs", small()))
    assert outcome.status is Status.CRASHED
    everything = "".join(file.read_text() for file in FOLDER.iterdir())
    for private in ("hunter2", str(Path.cwd()), os.environ["GRAPHBENCH_CACHE"], "graphbench-"):
        assert private not in everything
    prose = re.sub(r"(?ms)^(`{3,})\w+$.*?^\1$", "", (FOLDER / "report.md").read_text())
    assert "<img" in everything
    assert "<img" not in prose
    assert np.loadtxt(FOLDER / "expected.txt")[:, 1].tolist() == [1, 0, 1, 1, 2, 3]


def test_only_the_wrong_vertices_are_marked(tester_of):
    trial = trial_of("sssp", small())
    expected = trial.algorithm.solve(trial.case)
    found = expected * (1 + 1e-16) + [0, 0, 0, 1, 0, np.nan]
    outcome = Outcome(Status.WRONG, found=Answer(values=found), expected=expected)
    page = write(FOLDER, tester_of("scipy").system, trial, outcome)
    assert re.findall(r"(?m)^\| (\d) .*wrong", page.read_text()) == ["3", "5"]


def test_a_report_replaces_an_earlier_one_and_no_other_file(tester_of):
    system, hang = tester_of("scipy").system, Outcome(Status.TIMEOUT)
    write(FOLDER, system, trial_of("bfs", small()), hang)
    (FOLDER / "notes.txt").write_text("mine")
    write(FOLDER, system, trial_of("bfs", large(directed=True)), hang)
    assert (FOLDER / "notes.txt").read_text() == "mine"
    assert not (FOLDER / "graph.png").exists()

    (FOLDER / "graph.png").write_text("mine")
    before = {file: file.read_bytes() for file in FOLDER.iterdir()}
    for folder in FOLDER, FOLDER / "notes.txt":
        with pytest.raises(InputError):
            write(folder, system, trial_of("bfs", small()), hang)
    assert {file: file.read_bytes() for file in FOLDER.iterdir()} == before
