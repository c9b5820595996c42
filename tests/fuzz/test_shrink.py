"""Shrinking: the search alone, then against failures that mislead it, then as a user types it."""

import random
import shlex
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import mmread
from scipy.sparse.csgraph import dijkstra
from support import TESTS, graph_of

from graphbench import algorithms
from graphbench.answer import Answer
from graphbench.fuzz.shrink import shrinker
from graphbench.fuzz.shrink.example import Example
from graphbench.fuzz.shrink.search import Search
from graphbench.fuzz.tester import Tester
from graphbench.fuzz.trial import Outcome, Trial
from graphbench.graph import fixed_graphs
from graphbench.graph.loading import load_generated
from graphbench.status import Reason, Status

RIGHT = Outcome(Status.VERIFIED, found=Answer())
WRONG = Outcome(Status.WRONG, Reason.DIFFERS, found=Answer())
HANG = Outcome(Status.TIMEOUT, Reason.TIME_LIMIT)


@pytest.fixture
def kron():
    return load_generated("kron:8:degree=2").graph


def size(graph):
    return graph.vertices, graph.edges


def has_a_hub(graph):
    return graph.out_degrees.max() >= 5


def smallest(graph, fails, starts=()):
    return Search(Example(graph, starts), fails).run()


def test_a_bug_at_a_degree_ends_as_a_star_and_the_large_graph_is_never_run():
    sizes = []

    def fails(example):
        sizes.append(example.graph.vertices)
        return example.graph.out_degrees.max() >= 20

    assert size(smallest(load_generated("kron:12").graph, fails).graph) == (21, 20)
    assert max(sizes) <= 32


def test_a_bug_that_needs_a_large_id_keeps_it_and_nothing_else(kron):
    best = smallest(kron, lambda example: (example.graph.targets >= 200).any(), starts=(3,))
    assert size(best.graph) == (201, 1)


def test_a_long_path_is_contracted_and_its_weights_are_lowered():
    path = graph_of(60, [(v, v + 1, 7.3) for v in range(59)], directed=True)

    def fails(example):
        distances = dijkstra(example.graph.to_scipy(), indices=example.starts[0])
        return distances[np.isfinite(distances)].max() >= 256

    best = smallest(path, fails, starts=(0,))
    assert (size(best.graph), best.graph.weights.tolist()) == ((2, 1), [256])


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_whatever_the_bug_the_result_fails_and_loses_that_with_any_edge(seed, directed):
    rng = random.Random(seed)
    pairs = {tuple(sorted(rng.sample(range(9), 2))) for _ in range(14)}
    edges = [(*rng.sample(pair, 2), rng.choice([0, 0.25, 3, 1e300])) for pair in sorted(pairs)]
    first = Example(graph_of(9, edges, directed=directed), (4,), (2, 7))

    def fails(example):
        assert len(example.starts) == 1
        assert all(0 <= vertex < example.graph.vertices for vertex in example.named)
        is_chosen = random.Random(f"{seed}{example.fingerprint}").random() < 0.2
        return example.fingerprint == first.fingerprint or is_chosen

    best = Search(first, fails).run()
    assert fails(best)
    assert not any(fails(best.without_edges([edge])) for edge in range(best.graph.edges))


class Scripted:
    """Stands in for a Tester. `script` gets the trial, the timeout and the process's calls."""

    seconds = 0

    def __init__(self, script):
        self.script, self.calls = script, 0

    def restart(self):
        self.calls = 0

    def run(self, trial, timeout):
        self.calls += 1
        return self.script(trial, timeout, self.calls)

    def expected(self, trial):
        return np.zeros(trial.graph.vertices)


def shrunk(graph, script, outcome=WRONG, budget_s=1e6, algorithm="wcc", **fields):
    trial = Trial(algorithms.named(algorithm), graph, **fields)
    return shrinker.shrink(trial, outcome, Scripted(script), budget_s, 1e6)


def test_another_kind_of_failure_is_not_followed(kron):
    crash = Outcome(Status.CRASHED, Reason.DIED)
    result = shrunk(kron, lambda trial, *_: WRONG if has_a_hub(trial.graph) else crash)
    assert (size(result.trial.graph), result.outcome.status) == ((6, 5), "wrong")
    assert (result.failed, result.ending) == (result.tried, "finished")


def test_a_failure_that_shows_only_sometimes_is_shrunk_and_counted(kron):
    rng = random.Random(1)
    result = shrunk(
        kron, lambda t, *_: WRONG if has_a_hub(t.graph) and rng.random() < 0.3 else RIGHT
    )
    assert size(result.trial.graph) == (6, 5)
    assert 0 < result.failed < result.tried


@pytest.mark.parametrize(
    "fails",
    [lambda graph, calls: has_a_hub(graph) and calls == 1, lambda g, n: has_a_hub(g) or n > 6],
    ids=["only in a new process", "on any graph in an old process"],
)
def test_the_result_fails_in_a_new_process(kron, fails):
    result = shrunk(kron, lambda trial, _, calls: WRONG if fails(trial.graph, calls) else RIGHT)
    assert (size(result.trial.graph), result.failed) == ((6, 5), result.tried)


def test_only_the_result_of_a_hang_is_waited_for_until_the_timeout(kron):
    waits = []

    def script(trial, timeout, _):
        if not has_a_hub(trial.graph):
            return RIGHT
        waits.append(timeout)
        return HANG

    result = shrunk(kron, script, HANG)
    assert size(result.trial.graph) == (6, 5)
    assert {wait == 1e6 for wait in waits[: -result.tried]} == {False}
    assert (set(waits[-result.tried :]), result.remarks) == ({1e6}, [])
    assert len(result.outcome.expected) == 6


class Quadratic(Scripted):
    """It needs 15 s for 200 vertices. After `calls_left`, it is interrupted or time runs out."""

    def __init__(self, calls_left, stop):
        self.calls_left, self.stop = calls_left, stop

    def run(self, trial, timeout):
        self.calls_left -= 1
        if self.calls_left == 0:
            self.stop()
        self.seconds = 15 * (trial.graph.vertices / 200) ** 2
        return HANG if self.seconds > timeout else RIGHT


@pytest.mark.parametrize("ending", ["interrupted", "budget"])
@pytest.mark.parametrize("calls", [12, 40])
def test_slowness_never_shrinks_to_a_graph_that_finishes_in_time(kron, monkeypatch, ending, calls):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(shrinker, "time", clock)

    def stop():
        if ending == "interrupted":
            raise KeyboardInterrupt
        clock.monotonic = lambda: 1000

    trial = Trial(algorithms.named("wcc"), kron)
    result = shrinker.shrink(trial, HANG, Quadratic(calls, stop), 100, 15)
    assert (result.ending, result.trial.graph.vertices > 200) == (ending, True)
    assert result.remarks
    assert result.slowness or ending == "interrupted"


def test_a_spent_budget_leaves_the_original(kron):
    result = shrunk(kron, lambda *_: WRONG, budget_s=1e-12)
    assert (size(result.trial.graph), result.ending) == (size(kron), "budget")


@pytest.mark.parametrize(("pivots", "left"), [(3, 2), ("all", 6)])
def test_pivots_follow_the_graph(kron, pivots, left):
    def script(trial, *_):
        asked = trial.algorithm.pivots
        assert len(trial.pivots) == (trial.graph.vertices if asked == "all" else asked)
        assert max(trial.pivots) < trial.graph.vertices
        return WRONG if has_a_hub(trial.graph) and len(trial.pivots) > 1 else RIGHT

    chosen = range(kron.vertices) if pivots == "all" else [9, 100, 250]
    result = shrunk(kron, script, algorithm=f"bc:pivots={pivots}", pivots=chosen)
    assert (size(result.trial.graph), len(result.trial.pivots)) == ((6, 5), left)


@pytest.fixture
def stale(monkeypatch, patient):
    """A library that is wrong from its third search on, if the one before had another source."""
    monkeypatch.syspath_prepend(TESTS / "doubles")
    Path("graphbench.toml").write_text('[drivers.stale]\ndriver = "planted:StaleThirdCall"\n')


def printed_commands(text):
    """The arguments that graphbench gets from a shell, if each command is pasted there."""
    lines = [line for line in text.splitlines() if line.strip().startswith("graphbench shrink")]
    echo = 'graphbench() { printf "%s\\0" "$@"; }; '
    pasted = (subprocess.check_output(["bash", "-c", echo + line], text=True) for line in lines)
    return [words.split("\0")[:-1] for words in pasted]


def test_the_printed_command_shrinks_the_case_and_hides_the_users_names(cli, stale, empty_cache):
    name = "my graph's $HOME,\t[b]\\n\u202fé.txt"
    Path(name).write_text("alice bob\nbob carol\ncarol dave\ndave erin\n")
    line = "run --driver stale --algo sssp --source alice,erin --undirected --seed 7 --graph"
    [command] = printed_commands(cli(line, name).out)
    cached = set(empty_cache.rglob("*"))

    outcome = cli("", *command, "--json")
    assert (outcome.code, outcome.json["status"], outcome.json["vertices"]) == (0, "wrong", 2)
    assert outcome.json["earlier_calls"] == 2
    folder = Path(command[-1])
    assert mmread(folder / "graph.mtx").shape == (2, 2)
    assert (folder / "expected.txt").read_text() != (folder / "found.txt").read_text()
    assert not any(b"alice" in file.read_bytes() for file in folder.iterdir())
    assert set(empty_cache.rglob("*")) == cached

    [public] = printed_commands(cli("report --format markdown").out)
    assert not {"alice", "erin"} & set(public)


def test_a_failure_on_several_graphs_gets_one_command_for_the_smallest(cli, stale):
    ran = cli("run --driver stale,scipy --algo sssp --graph kron:7,kron:5 --sources 2 --rounds 2")
    [command] = printed_commands(ran.out)
    assert command[:6] == ["shrink", "stale", "--algo", "sssp", "--graph", "kron:5"]
    assert printed_commands(cli("report").out) == [command]
    assert shlex.join(command) in cli("report --format html").out


def test_compare_prints_the_command(cli, scripted):
    scripted("right", "ms=1")
    scripted("wrong", "ms=1; total=44")
    [command] = printed_commands(cli("compare right wrong --algo tc --graph karate").out)
    assert command[:6] == ["shrink", "wrong", "--algo", "tc", "--graph", "karate"]


def test_ctrl_c_writes_the_smallest_graph_so_far(cli, stale, monkeypatch):
    run, failing = Tester.run, []

    def interrupting(self, trial, timeout):
        if failing and failing[-1] < 34:
            raise KeyboardInterrupt
        outcome = run(self, trial, timeout)
        failing.extend([trial.graph.vertices] if outcome.is_finding else [])
        return outcome

    monkeypatch.setattr(Tester, "run", interrupting)
    outcome = cli("shrink stale --algo sssp --graph karate --sources 2 --output bug --json")
    assert (outcome.code, outcome.json["ending"]) == (130, "interrupted")
    assert mmread("bug/graph.mtx").shape[0] == failing[-1] < 34
    [remark] = outcome.json["remarks"]
    assert remark in Path("bug/report.md").read_text()


@pytest.mark.processes
def test_a_program_that_crashes(cli, scripted, patient):
    scripted("mine", 'ms=1; [ $(wc -l < "$3") -gt 4 ] && exit 1')
    outcome = cli("shrink mine --algo tc --graph karate --output bug --json")
    assert (outcome.code, outcome.json["status"]) == (0, "crashed")
    assert 0 < outcome.json["edges"] <= 5


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ("scipy --algo bfs --graph karate", 4),
        ("stale --algo bfs --graph karate", 4),
        ("scipy --algo bfs,tc --graph karate", 2),
        ("scipy --algo bfs", 4),
        ("scipy --graph karate", 2),
        ("scipy --algo tc --graph karate --source 1", 2),
    ],
)
def test_without_one_failing_case_nothing_is_written(cli, stale, case, code):
    assert cli(f"shrink {case} --output bug").code == code
    assert not Path("bug").exists()


@pytest.fixture
def leaky(monkeypatch, patient):
    """Like `stale`, but right on the one fixed graph, so that only the search finds it out."""
    monkeypatch.setattr(fixed_graphs, "NAMES", ["no-edges"])
    monkeypatch.syspath_prepend(TESTS / "doubles")
    monkeypatch.syspath_prepend(Path.cwd())
    Path("leaky.py").write_text(
        "from planted import StaleThirdCall\n"
        "class Leaky(StaleThirdCall):\n"
        "    def solve(self, source):\n"
        "        self.calls = self.calls if self.given.arcs else []\n"
        "        return super().solve(source)\n"
    )
    Path("graphbench.toml").write_text('[drivers.leaky]\ndriver = "leaky:Leaky"\n')


def test_the_command_that_a_check_prints_makes_the_earlier_calls(cli, leaky):
    [command] = printed_commands(cli("drivers check leaky --algo sssp --cases 30").out)
    result = cli("", *command, "--json").json
    assert (result["status"], result["vertices"], result["edges"]) == ("wrong", 2, 1)


def test_a_check_writes_a_report_for_each_distinct_finding(cli, leaky):
    assert cli("drivers check leaky --algo sssp --cases 30 --output bugs").code == 3
    assert [folder.name for folder in Path("bugs").iterdir()] == ["sssp-wrong"]
    assert mmread("bugs/sssp-wrong/graph.mtx").shape == (2, 2)
