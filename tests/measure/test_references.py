"""Which reference is asked, and that none is asked where a checked answer will do."""

from pathlib import Path

import pytest

from graphbench.measure.reference_answers import ReferenceAnswers
from graphbench.systems import registry
from graphbench.worker.supervisor import Worker

pytestmark = pytest.mark.usefixtures("fakes")


@pytest.fixture
def solved(monkeypatch, empty_cache):
    """The names of the drivers that were made to compute reference answers."""
    names, solve = [], ReferenceAnswers._solve

    def noting(self, system, *rest):
        names.append(system.name)
        solve(self, system, *rest)

    monkeypatch.setattr(ReferenceAnswers, "_solve", noting)
    return names


def offer(monkeypatch, *names):
    monkeypatch.setattr(registry, "references", lambda size: list(names))


def test_the_work_and_not_the_size_decides_against_networkx(cli):
    Path("star.txt").write_text("".join(f"0 {leaf}\n" for leaf in range(1, 20_000)))
    line = "run --json --graph star.txt --undirected --driver scipy --runs 1 --algo wcc,lcc"
    assert [(r["status"], r["reference"]) for r in cli(line).json] == [
        ("verified", "networkx"),
        ("verified", "native"),
    ]


def test_a_certificate_needs_no_reference(cli, monkeypatch, solved):
    offer(monkeypatch, "scipy")
    records = cli("run --json --graph kron:6 --driver networkx --algo bfs,sssp,kcore").json
    assert {(r["status"], r["reference"]) for r in records} == {("verified", "a certificate")}
    assert not solved
    assert "proved right by a certificate. " in cli("report --json").json["methods"]


@pytest.mark.parametrize("lie", ["one_more", "once:run=3"])
def test_an_answer_that_fails_its_certificate_goes_to_a_reference(cli, monkeypatch, lie):
    offer(monkeypatch, "scipy")
    records = cli(
        f"run --json --graph karate --algo bfs,sssp --driver networkx,fake:lie={lie}"
    ).json
    assert [(r["status"], r["reference"]) for r in records] == [
        ("verified", "a certificate"),
        ("wrong", "scipy"),
    ] * 2


def test_a_verified_answer_checks_the_first_reference(cli, monkeypatch, solved):
    offer(monkeypatch, "native", "networkx", "scipy")
    records = cli("run --json --graph karate --algo tc --driver scipy,native").json
    assert [r["reference"] for r in records] == ["native", "scipy"]
    assert solved == ["native"]


def test_ranks_that_are_only_close_check_nobody(cli, solved):
    records = cli("run --json --graph karate --algo pr --driver scipy,networkx").json
    assert [r["reference"] for r in records] == solved == ["networkx", "scipy"]


@pytest.mark.processes
def test_a_reference_that_exceeds_the_timeout_is_passed_over(cli, monkeypatch, solved):
    offer(monkeypatch, "fake:fail=hang", "networkx")
    measure, timeouts = Worker.measure, []

    def impatient(self, source, warmup, runs, timeout):
        timeouts.append(timeout)
        return measure(self, source, warmup, runs, timeout if len(solved) > 1 else 0)

    monkeypatch.setattr(Worker, "measure", impatient)
    [record] = cli("run --json --graph karate --algo tc --driver scipy --timeout 77").json
    assert (record["status"], record["reference"]) == ("verified", "networkx")
    assert timeouts[:2] == [77, 77]
