"""The report in a terminal and in Markdown, and what `run` prints."""

import re
from dataclasses import replace
from itertools import product

import pytest
from markdown_it import MarkdownIt
from support import record, rounds, store

from graphbench import Status
from graphbench.algorithms import ALGORITHMS

DRIVERS = ["igraph", "networkit", "graphblas", "rustworkx", "scipy", "kuzu", "networkx", "raphtory"]
SIX = ["bfs", "sssp", "pr", "tc", "bc", "cc"]


def study(drivers, algorithms, graphs, failure=lambda *_: None):
    """Each driver takes twice as long as the one before it."""
    for (place, driver), algorithm, graph in product(enumerate(drivers), algorithms, graphs):
        where = {"algorithm": algorithm, "graph": graph}
        if status := failure(driver, algorithm, graph):
            made = record(driver, [], status=status, detail=f"because of {graph}", **where)
            yield replace(made, graph=replace(made.graph, origin=f"{graph}.mtx"))
        else:
            yield from rounds(driver, [2**place * ms for ms in (6.99, 7, 7.01)], **where)


def some_failures(driver, algorithm, graph):
    if (driver, algorithm) == ("kuzu", "pr") and graph != "a":
        return Status.WRONG
    if (driver, graph) == ("networkx", "d"):
        return Status.TIMEOUT
    return Status.UNSUPPORTED if (driver, algorithm) == ("scipy", "cc") else None


def test_the_first_screen_of_a_whole_study_is_short_and_shows_what_went_wrong(cli):
    store(study(DRIVERS, SIX, "abcd", some_failures))
    printed = cli("report").out
    lines = printed.splitlines()
    [command] = [line for line in lines if line.startswith("graphbench shrink kuzu --algo pr")]
    assert len(lines) < 120
    assert max(len(line) for line in lines if line != command) <= 80

    ranked = re.findall(r"^\d +(\w+) +[\d.]+× +(\d+) of 24", printed, re.M)
    assert ranked[:4] == [(driver, "24") for driver in DRIVERS[:4]]
    assert {("kuzu", "21"), ("networkx", "18"), ("scipy", "20")} < set(ranked)
    matrix = {line.split()[0]: line.split()[1:] for line in lines if re.match(r"\w+ +\S+×", line)}
    assert matrix["graphblas"] == ["4.00×", "░"] * 6
    assert (matrix["kuzu"][4], matrix["scipy"][-1]) == ("wrong", "–")

    assert "7.00" not in printed
    assert all(f"because of {graph}" in cli("report --full").out for graph in "bcd")


@pytest.mark.parametrize(
    "options", ["--algo bfs --graph a", "--algo bfs", "--driver scipy", "--driver scipy --graph a"]
)
def test_a_report_of_one_algorithm_or_one_driver_shows_its_times(cli, options):
    store(study(["igraph", "scipy"], ["bfs", "tc"], "ab"))
    assert "14.0" in cli(f"report {options}").out.split()


def test_an_unchecked_time_says_so_without_colour(cli):
    store(study(["igraph"], ["bfs"], "ab"))
    store(rounds("kuzu", [55], graph="a", status=Status.UNCHECKED))
    assert "55.0 [unchecked]" in cli("report").words


def test_a_named_baseline_adds_the_speed_ups_over_it(cli):
    store(study(["igraph", "scipy", "kuzu"], ["bfs", "tc"], "a"))
    assert "0.500×" not in cli("report").out
    assert cli("report --baseline scipy").out.count("0.500×") == 2


@pytest.mark.parametrize("options", ["", "--full --algo bfs,tc"])
def test_many_long_names_fit_80_columns_and_break_only_between_words(cli, options):
    drivers = [f"gunrock{n}:advance_load_balance=merge_path:filter=compact" for n in range(11)]
    graph = "soc-LiveJournal1-symmetrised"
    store(study([*drivers, "an_unbreakable_name_of_28_ch"], ALGORITHMS, [graph]))
    printed = cli(f"report {options}").out
    assert max(map(len, printed.splitlines())) <= 80
    for start, word in [
        ("adv", "advance_load_balance"),
        ("an_", "an_unbreakable_name_of_28_ch"),
        ("soc", graph),
    ]:
        assert len(re.findall(rf"\b{start}", printed)) == printed.count(word)
    assert all(re.search(rf"^gunrock{n}:", printed, re.M) for n in range(11))


def test_markdown_opens_with_the_ranking_and_the_matrix(cli):
    store(study(DRIVERS[4:7], ["pr", "tc"], "ad", some_failures))
    printed = cli("report --format markdown").out
    ranking, matrix, *others = MarkdownIt("js-default").render(printed).split("<table>")[1:]
    assert re.findall(r">(scipy|kuzu|networkx)</td>", ranking) == DRIVERS[4:7]
    assert matrix.partition("</table>")[0].count("<strong>1.00×</strong>") == 2
    assert "<strong>wrong</strong>" in matrix.partition("</table>")[0]
    assert len(others) == 2
    assert "graphbench shrink kuzu" in printed


def test_a_run_ends_with_its_times_and_then_the_answer(cli):
    printed = cli("run --driver scipy,networkx --algo bfs,tc --graph karate --runs 1").out
    assert printed.count("verified") == 4
    assert printed.rindex("verified") < printed.index("2 of 2")


def test_the_first_screen_tells_of_our_code_and_leaves_out_default_parameters(cli):
    cli("run --driver scipy --algo sssp,cdlp,cdlp:iterations=2 --graph karate --runs 1")
    first_screen = cli("report --format markdown").out.partition("Methods")[0]
    [note] = [line for line in first_screen.splitlines() if "graphbench's code" in line]
    assert "cdlp and cdlp:iterations=2" in note
    assert "sssp" not in note
