"""Graphs with published answers, read in place from GRAPHBENCH_TEST_DATA."""

import json
from pathlib import Path

import pytest

GRAPHS = [
    "bcsstk13.mtx",
    "chesapeake.mtx",
    "jagmesh7.mtx",
    "karate.mtx",
    "mycielskian7.mtx",
    "netscience.mtx",
    "web-polblogs.mtx",
    "west0067.mtx",
    "zenios.mtx",
    "ca-GrQc.txt",
    "email-Eu-core.txt",
    "p2p-Gnutella25.txt",
    "wiki-Vote.txt",
]


def test_no_graph_is_left_out(public_graphs):
    assert sorted(json.loads((public_graphs / "expected.json").read_text())) == sorted(GRAPHS)


@pytest.mark.parametrize("name", GRAPHS)
def test_the_known_answers_come_out_verified(cli, public_graphs, name):
    known = json.loads((public_graphs / "expected.json").read_text())[name]
    searches = {known[key]["source"]: known[key] for key in known if key.startswith("bfs")}
    sources = ",".join(map(str, searches))
    line = f"run --json --driver networkx,scipy --algo bfs,tc --runs 1 --source {sources}"
    outcome = cli(line, "--graph", public_graphs / name)

    assert outcome.statuses == ["verified"] * 2 * (len(searches) + 1)
    for record in outcome.json:
        assert all(record["graph"][key] == known[key] for key in ("vertices", "arcs", "directed"))
        if search := searches.get(record["source"]):
            figures = search["reached"], search["max_depth"], search["depth_sum"]
            assert record["answer"] == dict(zip(("reached", "max", "sum"), figures, strict=True))
        else:
            assert record["answer"] == {"triangles": known["triangles"]}


@pytest.mark.parametrize("algorithm", ["bfs", "sssp"])
def test_ldbc_published_outputs_are_reproduced(cli, public_graphs, algorithm):
    def values(path):
        pairs = (line.split() for line in path.read_text().splitlines())
        return {id_: float("inf" if text == str(2**63 - 1) else text) for id_, text in pairs}

    folder = public_graphs / "ldbc"
    known = json.loads((folder / "expected.json").read_text())
    cases = {n: k["published"][algorithm] for n, k in known.items() if algorithm in k["published"]}
    assert len(cases) == 4
    for name, case in cases.items():
        line = f"run --driver scipy --algo {algorithm} --source {case['source']} --answers {name}"
        assert cli(line, "--graph", folder / f"{name}.e").code == 0
        [written] = Path(name).iterdir()
        assert values(written) == pytest.approx(values(folder / case["output"]), rel=1e-12)


def test_every_ldbc_graph_has_its_counts(cli, public_graphs):
    for name, known in json.loads((public_graphs / "ldbc" / "expected.json").read_text()).items():
        facts = cli("datasets info --json", public_graphs / "ldbc" / f"{name}.e").json
        assert all(facts[key] == known[key] for key in ("vertices", "arcs", "directed"))
