"""A new algorithm needs only a kind of answer and a tolerance, and Answer's shorthand keywords."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import graph_of

from graphbench import algorithms
from graphbench.algorithms import judging
from graphbench.algorithms.answer_kinds import Number, Partition, Values
from graphbench.algorithms.case import Case
from graphbench.answer import Answer, Figure
from graphbench.graph.ids import VertexIds

CASE = Case(graph_of(4, [(0, 1), (1, 2)], directed=True), VertexIds(range(10, 14)), 0)
SCORES = np.array([0.512345678, -0.251234567, 3.141592653, 0])


class Scores(Values):
    name = "scores"
    tolerance = 1e-6
    may_be_negative = True


class Cores(Values):
    name = "cores"


class Groups(Partition):
    name = "groups"


class Assortativity(Number):
    name = "assortativity"
    tolerance = 1e-6
    may_be_negative = True


def status(algorithm, expected, **answer):
    return judging.judge(algorithm, CASE, Answer(**answer), np.array(expected, float)).status


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ({"values": SCORES * (1 + 1e-7)}, "verified"),
        ({"values": SCORES * (1 + 1e-5)}, "wrong"),
        ({"values": np.abs(SCORES)}, "wrong"),
        ({"values": SCORES[1:]}, "wrong"),
        ({"values": SCORES[[2, 1]], "vertices": np.array([2, 1])}, "partial"),
        ({"values": np.array([0.5123, -0.2512, 3.142, 0]), "digits": 4}, "partial"),
        ({"values": np.array([0.5123, -0.2513, 3.142, 0]), "digits": 4}, "wrong"),
        ({"figures": (Figure("max", 3.141593),)}, "partial"),
        ({"figures": (Figure("max", 3.15),)}, "wrong"),
        ({"figures": (Figure("components", 1),)}, "unchecked"),
        ({"number": 1}, "unchecked"),
    ],
)
def test_values_are_checked_within_the_tolerance(answer, verdict):
    assert status(Scores(), SCORES, **answer) == verdict


def test_values_are_exact_without_a_tolerance():
    assert status(Cores(), [1, 2, 2, 0], values=np.array([1, 2, 2, 0])) == "verified"
    assert status(Cores(), [1, 2, 2, 0], values=np.array([1, 2, 2 + 1e-12, 0])) == "wrong"


def test_infinity_is_near_no_finite_value():
    assert status(Scores(), [1, 2, 3, np.inf], values=np.array([1, 2, 3, np.inf])) == "verified"
    assert status(Scores(), [1, 2, 3, np.inf], values=np.array([1, 2, 3, 4])) == "wrong"


def test_a_partition_may_have_any_labels():
    answer = Answer(values=np.array([7, 7, -3, 7]))
    assert status(Groups(), [0, 0, 2, 0], values=answer.values) == "verified"
    assert status(Groups(), [0, 0, 2, 2], values=answer.values) == "wrong"
    assert Groups().summarize(CASE, Groups().whole(answer, CASE.graph)) == {
        "classes": 2,
        "largest": 3,
    }
    assert list(Groups().lines(CASE, answer)) == ["10 10", "11 10", "12 12", "13 10"]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ({"number": -0.4756131}, "verified"),
        ({"number": -0.4756}, "wrong"),
        ({"number": -0.4756, "digits": 4}, "partial"),
        ({"number": np.nan}, "wrong"),
        ({"values": SCORES}, "wrong"),
        ({}, "unchecked"),
    ],
)
def test_a_number_is_checked_within_the_tolerance(answer, verdict):
    assert status(Assortativity(), [-0.475613098], **answer) == verdict


def test_triangles_is_another_name_for_the_number():
    answer = pickle.loads(pickle.dumps(Answer(triangles=np.int64(3)).as_plain_data()))
    assert answer.number == 3
    assert replace(answer, triangles=4).number == replace(answer, number=4).number == 4


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ({"reached": 3}, "partial"),
        ({"reached": 4}, "wrong"),
        ({"reached": 3, "reached_arcs": 2}, "partial"),
        ({"reached": 3, "reached_arcs": 3}, "wrong"),
    ],
)
@pytest.mark.parametrize("name", ["bfs", "sssp"])
def test_the_size_of_a_search_is_checked_as_figures(name, counts, verdict):
    assert status(algorithms.named(name), [0, 1, 2, np.inf], **counts) == verdict
