"""The search of `drivers check`. `--cases` keeps the machine's speed out of what is tried."""

import shlex
from itertools import islice
from pathlib import Path
from random import Random
from unittest.mock import Mock

import pytest
from support import TESTS, record

from graphbench import algorithms
from graphbench.fuzz import patience, search
from graphbench.fuzz.questions import small_questions
from graphbench.fuzz.trial import Outcome
from graphbench.graph import fixed_graphs
from graphbench.graph.check_graphs import CheckSpec
from graphbench.graph.loading import load_generated
from graphbench.observer import Observer
from graphbench.plan.plan import Plan
from graphbench.status import Reason, Status
from graphbench.systems.finder import Systems

pytestmark = pytest.mark.usefixtures("no_controls")

[BFS, SSSP] = algorithms.chosen(["bfs", "sssp"])


@pytest.fixture(autouse=True)
def _quick_and_patient(monkeypatch):
    monkeypatch.syspath_prepend(TESTS / "doubles")
    monkeypatch.setattr(fixed_graphs, "NAMES", ["directed"])
    monkeypatch.setattr(search, "_LEAST_PATIENCE_SECONDS", 60)


def plant(bug):
    Path("graphbench.toml").write_text(f'[drivers.mine]\ndriver = "planted:{bug}"\n')


def findings(outcome):
    return [each for each in outcome.json if each["graph"]["name"].startswith("check:")]


def test_a_correct_driver_passes_and_is_told_what_was_covered(cli):
    outcome = cli("drivers check scipy --algo sssp --cases 60")
    [row] = [line.split() for line in outcome.out.splitlines() if "2^8" in line]
    assert (outcome.code, row[:2]) == (0, ["sssp", "60"])


def test_ctrl_c_while_the_driver_is_being_found_ends_the_check(cli, monkeypatch):
    monkeypatch.setattr(Systems, "named", Mock(side_effect=KeyboardInterrupt))
    assert cli("drivers check scipy").code == 130


@pytest.mark.parametrize(
    ("bug", "algorithm"), [("ByteLabels", "scc"), ("SixteenBitDistances", "sssp")]
)
def test_a_bug_at_a_threshold_is_found_and_its_command_shows_it_again(cli, bug, algorithm):
    plant(bug)
    outcome = cli(f"drivers check mine --algo {algorithm} --cases 60 --json")
    [found] = findings(outcome)
    assert (outcome.code, found["status"]) == (3, "wrong")
    assert cli("", *shlex.split(found["command"])[1:]).code == 3


def test_a_program_with_a_problem_of_its_own_is_searched(cli):
    Path("counting.py").write_text("def vertices(graph): return len(graph)\n")
    Path("count.sh").write_text(  # it counts in a byte
        'set -- $(sed -n 2p "$1") "$2"; echo $(($1 % 256)) > "$4"; echo took 0.01 ms\n'
    )
    Path("graphbench.toml").write_text(
        '[algorithms.count]\nanswer = "number"\nreference = "networkx"\n'
        'calls = { networkx = "counting:vertices" }\n'
        '[drivers.mine]\nalgorithms = ["count"]\ntime = "took (?P<ms>[0-9.]+) ms"\n'
        'command = ["sh", "count.sh", "{graph}", "{answer}"]\n'
    )
    [found] = findings(cli("drivers check mine --algo count --cases 25 --json"))
    assert (found["status"], found["graph"]["vertices"] >= 256) == ("wrong", True)


def test_a_timeout_on_a_fixed_graph_is_named_and_leaves_the_search_to_go_on(cli, monkeypatch):
    monkeypatch.setattr(fixed_graphs, "NAMES", ["directed", "hub", "long-path"])
    Path("slow.py").write_text(
        "from planted import Planted\n"
        "from graphbench.failures import TimedOut\n"
        "class Slow(Planted):\n"
        "    algorithms = ('sssp',)\n"
        "    def solve(self, source):\n"
        "        if self.given.vertices == 1500: raise TimedOut('too slow')\n"
        "        return super().solve(source)\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    Path("graphbench.toml").write_text('[drivers.mine]\ndriver = "slow:Slow"\n')
    outcome = cli("drivers check mine --cases 10")
    fixed, searched, failures = (part.splitlines() for part in outcome.out.strip().split("\n\n"))
    assert [row.split()[0] for row in fixed[2:]] == ["sssp"]
    assert [row.split()[:2] for row in searched[2:]] == [["sssp", "10"]]
    assert "check:hub" in failures[0]
    assert "bfs" not in outcome.out
    assert (outcome.code, outcome.err.splitlines()[-1]) == (
        4,
        "mine does not pass: timeout in sssp.",
    )


def test_the_name_of_a_question_makes_its_graph_again():
    questions = islice(small_questions([SSSP], Random(1)), 200)
    for spec, graph in {each.spec: each.trial.graph for each in questions}.items():
        again = load_generated(str(spec)).graph
        assert CheckSpec.parse(str(spec)) == spec
        for part in ("offsets", "targets", "weights"):
            assert getattr(again, part).tolist() == getattr(graph, part).tolist()


class Slow:
    """In place of a Tester. Its fifth call needs this many seconds, each time that it is made."""

    seconds = 0

    def __init__(self, needs):
        self.needs, self.trials, self.waited = needs, [], 0

    def clock(self):
        return 0

    def run(self, trial, timeout):
        self.trials.append(trial)
        if trial not in self.trials[4:5] or self.needs <= timeout:
            return Outcome(Status.VERIFIED)
        self.waited += timeout
        return Outcome(Status.TIMEOUT, Reason.TIME_LIMIT)


@pytest.mark.parametrize(
    ("needs", "slowdown", "hangs"), [(3, 1, False), (10, 3, False), (10, 1, True), (1e9, 3, True)]
)
def test_a_hang_costs_seconds_and_a_busy_machine_gets_longer(monkeypatch, needs, slowdown, hangs):
    monkeypatch.setattr(search, "_LEAST_PATIENCE_SECONDS", 1)
    monkeypatch.setattr(patience, "slowdown", lambda: slowdown)
    tester = Slow(needs)
    searching = search.Search(
        tester, {BFS: 0.01}, Observer(), seed=1, timeout=600, seconds=30, cases=10
    )
    searching.run()
    assert bool(searching.findings) == hangs
    assert tester.waited < 15


def test_a_fixed_graph_is_waited_for_as_long_as_earlier_answers_suggest(monkeypatch):
    monkeypatch.setattr(patience, "slowdown", lambda: 1)

    def timeout(*elapsed_ms):
        earlier = [record(elapsed_ms=each, build_ms=0) for each in elapsed_ms]
        return patience.timeout_for(Plan(timeout=60), record().problem, record().graph, earlier)

    assert (timeout(), timeout(10), timeout(5000), timeout(50_000)) == (60, 6, 20, 60)
