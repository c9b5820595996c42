"""A Python library at a git revision: installed as its packaging says, and really imported."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.processes

# A build backend that needs nothing from an index. It packages what is under src/.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import pathlib, subprocess, zipfile

def build_wheel(folder, *_, **__):
    name, about = "networkx-9-py3-none-any.whl", "networkx-9.dist-info"
    with zipfile.ZipFile(pathlib.Path(folder, name), "w") as wheel:
        for file in pathlib.Path("src").rglob("*.py"):
            wheel.write(file, file.relative_to("src"))
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "built.so", "count.c"], check=True)
        wheel.write("built.so", "networkx/count.so")
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\\nName: networkx\\nVersion: 9")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
    return name
"""
NETWORKX = """
import ctypes, time
__version__ = "9"
class Graph(dict):
    add_nodes_from = add_edges_from = lambda *_: None
def triangles(graph):
    time.sleep(0.002)  # or no machine would be that fast
    return {0: %s}
"""
COMPILED = 'ctypes.CDLL(f"{__path__[0]}/count.so").count()'
TABLE = '[drivers.mine]\ndriver = "networkx"\nrepository = "project"\n'
LINE = "run --json --graph karate --algo tc --runs 1 --driver"


def commit(files):
    for name, text in files.items():
        Path("project", name).parent.mkdir(parents=True, exist_ok=True)
        Path("project", name).write_text(text)
    git = ["git", "-C", "project", "-c", "user.name=a", "-c", "user.email=a@localhost"]
    for words in ("init --quiet", "add .", "commit --quiet --message change"):
        subprocess.run([*git, *words.split()], check=True)


@pytest.fixture(autouse=True)
def _no_index(monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    Path("graphbench.toml").write_text(TABLE)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_package_under_src_is_compiled_installed_and_judged(cli):
    packaging = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND}
    commit(
        packaging
        | {"src/networkx/__init__.py": NETWORKX % COMPILED, "count.c": "int count() {return 135;}"}
    )
    commit({"count.c": "int count() {return 0;}"})
    records = cli(f"{LINE} mine@HEAD~1,mine@HEAD").json
    assert [(r["version"], r["status"]) for r in records] == [("9", "verified"), ("9", "wrong")]
    gate = cli("compare mine@HEAD~1 mine@HEAD --graph karate --algo tc --fail-if-slower 5")
    assert (gate.code, "building" in gate.err) == (3, False)


def test_a_checkout_without_packaging_is_imported_as_it_is(cli):
    commit({"networkx/__init__.py": NETWORKX % 0, "pyproject.toml": "[tool.ruff]"})
    assert cli(f"{LINE} mine").statuses == ["wrong"]


@pytest.mark.parametrize(
    ("files", "driver"),
    [
        ({"elsewhere/networkx/__init__.py": NETWORKX % 0}, "networkx"),
        (
            {
                "src/networkx/__init__.py": NETWORKX % 0,
                "own.py": "from graphbench_drivers.networkx import NetworkX",
            },
            "own:NetworkX",
        ),
    ],
)
def test_the_installed_copy_is_never_measured_in_a_revisions_name(cli, files, driver):
    commit(files)
    Path("graphbench.toml").write_text(TABLE.replace("networkx", driver))
    outcome = cli(f"{LINE} mine")
    assert (outcome.code, outcome.json[0]["reason"]) == (4, "build_failed")


def test_a_failed_build_shows_a_cause_that_is_far_from_the_end_of_its_output(cli):
    commit({"build.sh": 'echo "no compiler for $KEY"; seq 500; exit 1'})
    table = 'build = "sh build.sh"\nenv = { KEY = "s3cret-licence-key" }'
    Path("graphbench.toml").write_text(TABLE + table)
    gate = cli("compare networkx mine --graph karate --algo tc --fail-if-slower 5")
    assert gate.code == 4
    assert "no compiler for $KEY" in gate.err
