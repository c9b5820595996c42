"""A printed number stands for an interval, and a verdict says no more than that interval shows."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import edge_lists, graph_of

import graphbench
from graphbench import algorithms
from graphbench.algorithms import judging
from graphbench.algorithms.case import Case
from graphbench.driver import Answer, StoppingRule
from graphbench.graph.ids import VertexIds
from graphbench.graph.loading import load_generated
from graphbench_drivers.scipy import SciPy

VERIFIED, WRONG = ("verified", None), ("wrong", "differs")
IMPRECISE, TOO_LITTLE = ("partial", "imprecise"), ("unchecked", "too_little_revealed")
PART = ("partial", "part_revealed")


def solved_case(name, graph):
    algorithm = algorithms.named(name)
    graph = graph.undirected() if name == "tc" else graph
    if not algorithm.takes_weights:
        graph = type(graph)(graph.offsets, graph.targets, None, graph.directed)
    case = Case(graph, VertexIds(range(graph.vertices)), 0)
    return algorithm, case, algorithm.solve(case)


def printed(values, form):
    """The keywords of an Answer whose values went through printf."""
    places, kind = int(form[2:-1]), form[-1]
    precision = {"decimals": places} if kind == "f" else {"digits": places + (kind == "e")}
    return {"values": np.array([float(form % value) for value in values]), **precision}


@pytest.fixture
def program(cli):
    """Runs a program that writes these words as its answer, or prints them as its figures."""

    def run(algorithm, graph, words, *, reveals="", options=""):
        Path("words").write_text(" ".join(words))
        script = "echo 1 ms {graph} {source}; cat words" + ("" if reveals else " > {answer}")
        if not algorithms.named(algorithm).takes_source:
            script = script.replace(" {source}", "")
        Path("graphbench.toml").write_text(
            f"[drivers.mine]\nalgorithms = ['{algorithm}']\ntime = '(?P<ms>[0-9.]+) ms'\n"
            f"command = {json.dumps(['sh', '-c', script])}\n"
            + (f"reveals = '{reveals}'" if reveals else "")
        )
        line = f"run --json --driver mine --runs 1 --warmup 0 --algo {algorithm} --graph {graph}"
        [record] = cli(f"{line} {options}").json
        return record["status"], record["reason"]

    return run


@given(
    edge_lists(),
    st.booleans(),
    st.sampled_from([name for name in algorithms.ALGORITHMS if name not in ("msf", "communities")]),
    st.sampled_from(["%.1g", "%.3g", "%.6g", "%.1f", "%.6f", "%.0e", "%.6e", "%.17g"]),
)
def test_a_right_answer_is_never_wrong_however_it_is_printed(listed, directed, name, form):
    algorithm, case, right = solved_case(name, graph_of(*listed, directed=directed))
    answer = algorithm.from_file(Answer(**printed(right, form)))
    status = judging.judge(algorithm, case, answer, right).status
    assert status == "verified" if form == "%.17g" else status != "wrong"


@pytest.mark.parametrize("name", ["sssp", "pr", "pr:iterations=3", "lcc", "bc"])
@pytest.mark.parametrize("form", ["%.1g", "%.3g", "%.6g", "%.2f", "%.6f", "%.6e", "%.9g"])
def test_printing_never_makes_a_wrong_answer_verified(name, form):
    chance = np.random.default_rng(1)
    arcs = np.column_stack([chance.integers(0, 40, (200, 2)), 1 + chance.random(200)])
    algorithm, case, right = solved_case(name, graph_of(40, arcs, directed=True))
    spoilt = [right * (1 + 10.0**-power) for power in range(14)]
    wrong = [v for v in spoilt if algorithm.compare(case, Answer(values=v), right).detail]
    found = [
        judging.judge(algorithm, case, Answer(**printed(v, form)), right).status for v in wrong
    ]
    assert found[0] == "wrong"
    assert "verified" not in found


@pytest.mark.parametrize(
    ("weight", "excess", "form", "verdict"),
    [
        (1_000_000, 3, "%g", IMPRECISE),
        (1_000_000, 0, "%g", IMPRECISE),
        (1_234_567, 30, "%g", WRONG),
        (1_234_567, 3, "%f", WRONG),
        (1_234_567, 0, "%f", VERIFIED),
        (1_234_567, 0, "%e", VERIFIED),
        (1_234_567, 0, "%.2e", IMPRECISE),
        (1_234_567, 0, "%.1g", TOO_LITTLE),
        (123_456, 0, "%g", VERIFIED),
        (123_456, 0.5, "%f", WRONG),
        (1 / 3, 0, "%g", IMPRECISE),
        (1 / 3, 0, "%.17g", VERIFIED),
        (0.5, 0, "%.16e", VERIFIED),
    ],
)
def test_printed_distances(program, weight, excess, form, verdict):
    Path("g.txt").write_text(f"1 2 {weight!r}\n2 3 {weight!r}\n4 1 1\n")
    words = [form % value for value in (0, weight + excess, 2 * weight + excess, -1)]
    assert program("sssp", "g.txt", words, options="--source 1") == verdict


@pytest.mark.parametrize(
    ("form", "factor", "verdict"),
    [
        ("%g", 1, VERIFIED),
        ("%e", 1, VERIFIED),
        ("%f", 1, IMPRECISE),
        ("%.3g", 1, IMPRECISE),
        ("%.1g", 1, TOO_LITTLE),
        ("%.2f", 1, TOO_LITTLE),
        ("%f", 1.01, WRONG),
        ("%.2f", 2, WRONG),
    ],
)
def test_printed_ranks(program, form, factor, verdict):
    _, _, ranks = solved_case("pr", load_generated("kron:10").graph)
    assert program("pr", "kron:10", [form % value for value in ranks * factor]) == verdict


@pytest.mark.parametrize("rule", [None, StoppingRule("max", 1e-6)])
@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("revealed", [40, 1024])
def test_ranks_with_one_digit_are_not_ranked(rule, precision, revealed):
    pr, case, right = solved_case("pr", load_generated("kron:10").graph)
    shown = printed(pr.solve(case, rule)[:revealed], "%.1g")
    answer = Answer(**shown, vertices=np.arange(revealed), rule=rule, precision=precision)
    verdict = judging.judge(pr, case, answer, right)
    assert (verdict.status, verdict.reason) == TOO_LITTLE


def test_a_slip_is_still_named_and_the_message_has_the_number_as_printed():
    sssp, case, right = solved_case("sssp", graph_of(2, [(0, 1, 1 / 3)], directed=True))
    verdict = judging.judge(sssp, case, Answer(**printed(right + 1, "%.3g")), right)
    assert "has 1.33," in verdict.detail
    assert "counted from 1" in verdict.detail


@pytest.mark.parametrize(
    ("words", "reveals", "verdict"),
    [
        ("sum=1.000000", r"sum=(?P<sum>\S+)", TOO_LITTLE),
        ("sum=0.5", r"sum=(?P<sum>\S+)", WRONG),
        ("sum=1 max=0.1009", r"sum=(?P<sum>\S+) max=(?P<max>\S+)", PART),
        ("sum=1 max=0.2", r"sum=(?P<sum>\S+) max=(?P<max>\S+)", WRONG),
    ],
)
def test_a_pagerank_has_to_reveal_more_than_its_sum(program, words, reveals, verdict):
    assert program("pr", "karate", [words], reveals=reveals) == verdict


def test_a_figure_that_has_lost_its_digits_is_not_ranked(program):
    assert program("pr", "kron:10", ["max=0.0"], reveals=r"max=(?P<max>\S+)") == TOO_LITTLE


@pytest.mark.parametrize("first", [2**53, 2**63 - 9, 2**64 - 9, -(2**63)])
@pytest.mark.parametrize(
    ("classes", "verdict"),
    [([0, 0, 1, 1], VERIFIED), ([0, 1, 4096, 4096], WRONG), ([0, 0, 0, 0], WRONG)],
)
def test_labels_of_64_bits_are_exact_in_a_file_and_from_python(program, first, classes, verdict):
    Path("g.txt").write_text("1 2\n3 4\n")
    labels = [first + value if first + value < 2**63 else first - value for value in classes]
    assert program("wcc", "g.txt", map(str, labels)) == verdict

    class Hashing(SciPy):
        def answer(self, result):
            return Answer(values=np.array(labels, np.uint64 if first > 0 else np.int64))

    [record] = graphbench.benchmark("g.txt", drivers=Hashing, algorithms="wcc", runs=1)
    assert (record.status, record.reason) == verdict


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("1.0 1.0 2.0 2.0", VERIFIED),
        ("1e+18 1e+18 2e+18 2e+18", IMPRECISE),
        ("1e+18 1e+18 1e+18 1e+18", TOO_LITTLE),
        ("1e+18 2e+18 3e+18 3e+18", WRONG),
        (f"{2**70} {2**70 + 1} {2**71} {2**71}", IMPRECISE),
    ],
)
def test_labels_that_have_lost_digits(program, words, verdict):
    Path("g.txt").write_text("1 2\n3 4\n")
    assert program("wcc", "g.txt", [words]) == verdict
