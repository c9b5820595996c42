"""--order: the numbering of the vertices changes the workload, and no answer."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from support import record, rounds, store

import graphbench
from graphbench.algorithms import ALGORITHMS
from graphbench.results.identity import CaseKey

pytestmark = pytest.mark.usefixtures("no_controls")

ALL = "given,random,degree"
QUICK = "--runs 1 --warmup 0"


def write_graph(seed):
    """Sparse ids, several components, and distinct weights, so that one forest is the lightest."""
    chance = np.random.default_rng(seed)
    ids = chance.choice(1000, 24, replace=False)
    ends = [*chance.choice(ids[:18], (45, 2)), *chance.choice(ids[18:], (6, 2))]
    weights = chance.permutation(len(ends))
    Path("g.txt").write_text(
        "".join(f"{a} {b} {w}\n" for (a, b), w in zip(ends, weights, strict=True))
    )


@pytest.mark.parametrize(("seed", "weights"), [(1, "file"), (2, "random")])
def test_every_problem_has_the_same_answer_in_every_order(seed, weights):
    write_graph(seed)
    records = graphbench.benchmark(
        "g.txt",
        drivers="networkx",
        algorithms=[*ALGORITHMS, "bc:pivots=3", "bc:pivots=all"],
        order=ALL,
        seed=seed,
        weights=weights,
        undirected=seed == 2,
        runs=1,
        warmup=0,
        answers="out",
    )
    lacking = {"cdlp"} if seed == 2 else {"cdlp", "lcc"}  # NetworkX has no directed lcc
    assert {r.algorithm for r in records if r.status != "verified"} == lacking
    given = {r.problem: r for r in records if r.order == "given"}
    assert {r.algorithm for r in records if r.order == "degree"} == {*ALGORITHMS} - {"cdlp"}
    for each in records:
        assert each.source == given[each.problem].source
        if ALGORITHMS[each.algorithm].has_right_answer:
            assert each.answer == pytest.approx(given[each.problem].answer)
    files = [file for file in Path("out").glob("*_order=*") if "communities" not in file.name]
    assert len(files) == 2 * (len(given) - len(lacking) - 1)
    for file in files:
        if weights == "random" and "msf" in file.name:  # equal weights allow several forests
            continue
        twin = Path(f"{str(file).partition('_order=')[0]}.txt")
        if "_tc_" not in file.name and "transitivity" not in file.name:
            assert np.loadtxt(file) == pytest.approx(np.loadtxt(twin))


def test_a_program_gets_a_renumbered_file_and_a_fault_is_told_in_the_graphs_ids(cli):
    Path("star.txt").write_text("10 40\n20 40\n30 40\n")
    Path("p.sh").write_text(
        'cp $1 seen; printf "0\\n1\\n1\\n7\\n" > $2; echo "took 1 ms"; echo $3 > from'
    )
    Path("graphbench.toml").write_text(
        '[drivers.p]\nalgorithms = ["bfs"]\ntime = "took (?P<ms>[0-9.]+) ms"\n'
        'command = ["sh", "p.sh", "{graph}", "{answer}", "{source}"]\n'
    )
    line = f"--graph star.txt --undirected --algo bfs --source 40 --order degree {QUICK}"
    [found] = cli(f"run --driver p {line} --json").json
    assert Path("from").read_text() == "0\n"
    assert Path("seen").read_text().splitlines()[-3:] == ["2 1", "3 1", "4 1"]
    assert (found["status"], found["source"], found["order"]) == ("wrong", 40, "degree")
    assert "vertex 30 has 7" in found["detail"]
    assert "--order degree" in cli("report").words.partition("graphbench shrink")[2]


def test_published_outputs_hold_in_every_order(cli):
    Path("g.v").write_text("1\n5\n7\n9\n")
    Path("g.e").write_text("1 9\n7 9\n")
    Path("g.properties").write_text(
        "graph.g.directed = false\ngraph.g.algorithms = bfs, wcc\ngraph.g.bfs.source-vertex = 1\n"
    )
    Path("g-BFS").write_text(f"1 0\n5 {2**63 - 1}\n7 2\n9 1\n")
    Path("g-WCC").write_text("1 1\n5 5\n7 1\n9 1\n")
    Path("s.toml").write_text(
        'graphs = "g.e"\ndrivers = "scipy"\nalgorithms = ["bfs", "wcc"]\n'
        'parameters = "published"\norder = ["random", "degree"]'
    )
    references = [each["reference"] for each in cli(f"run s.toml {QUICK} --json").json]
    assert references == ["networkx and the published output"] * 4


def test_the_given_order_resumes_a_run_without_one_and_a_study_repeats_its_orders(cli):
    line = f"run --graph karate --algo wcc --driver scipy {QUICK}"
    cli(line)
    planned = cli(f"{line} --order {ALL} --resume --dry-run --json").json
    assert [each["order"] for each in planned["cases"]] == ["random", "degree"]
    cli(f"{line} --order {ALL} --resume")
    assert [each["order"] for each in cli("results export").json] == ALL.split(",")
    assert [each["order"] for each in cli("report --order random --json").json["cells"]] == [
        "random"
    ]
    Path("s.toml").write_text(cli("results suite").out)
    assert cli("run s.toml --dry-run --json").json["total"] == 3
    assert (
        CaseKey.of(record()).key(None) == "21469291e9757dfce71290ac"
    )  # as in Slurm's folders before there were orders


@pytest.mark.parametrize(
    "line",
    [
        "run --driver scipy --order sorted",
        "run --driver scipy --algo cdlp --order given,random",
        "run --driver scipy --algo tc --order degree --seed 2",
        "shrink scipy --algo tc --graph karate --order given,random --output bug",
    ],
)
def test_an_order_that_cannot_be_used_is_refused(cli, line):
    assert cli(line).code == 2


@pytest.mark.parametrize(
    ("random_ms", "holds", "words"),
    [
        ([15] * 3, True, "winner holds"),
        ([40] * 3, False, "winner changes"),
        ([14, 21, 30], None, "not surely"),
        ([4] * 2, None, "too few"),
    ],
)
def test_every_format_says_whether_the_winner_holds(cli, random_ms, holds, words):
    store(rounds("a", [10] * 3) + rounds("b", [20] * 3))
    assert cli("report --json").json["order_effect"] is None
    store(rounds("a", random_ms, order="random") + rounds("b", [20] * 3, order="random"))
    store(rounds("c", [1] * 3))  # it ran in one order only, which is no effect of the order
    effect = cli("report --json").json["order_effect"]
    assert effect["winner_holds"] is holds
    assert effect["largest_spread"] == pytest.approx(
        max(random_ms[1] / 10, 10 / random_ms[1]), rel=0.05
    )
    for form in ("table", "markdown", "latex", "html", "latex --compact"):
        assert words in cli(f"report --format {form}").words
    rows = list(csv.DictReader(io.StringIO(cli("report --format csv").out)))
    assert {row["winner_holds"] for row in rows} == {"" if holds is None else str(holds).lower()}


def test_a_report_singles_out_only_the_algorithms_whose_winner_changes(cli):
    for algorithm, random_ms in (("bfs", 15), ("sssp", 40)):
        for order, ms in (("given", 10), ("random", random_ms)):
            same = {"algorithm": algorithm, "order": order}
            store(rounds("a", [ms] * 3, **same) + rounds("b", [20] * 3, **same))
    holds, changes = (e["order_effect"]["finding"] for e in cli("report --json").json["algorithms"])
    shown = cli("report").words
    assert (holds in shown, changes in shown) == (False, True)


def test_orders_with_other_sources_are_not_compared(cli):
    store([record(), record(order="degree", source=2)])
    assert cli("report --json").json["order_effect"]["largest_spread"] is None


def test_compare_and_tune_take_each_order_as_a_workload(cli, scripted):
    scripted("mine", "ms=$level", "{ level = [4, 1] }")
    line = "--graph karate --algo tc --order given,degree --json"
    compared = cli(f"compare mine mine:level=1 {line}").json["workloads"]
    assert [each["graph"] for each in compared] == ["karate", "karate (degree order)"]
    assert cli(f"tune mine {line} --store tuned.db").code == 0
    tuned = cli("results export --store tuned.db").json
    assert {each["order"] for each in tuned} == {"given", "degree"}
