import gc
import json
import os
import sys
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import Mock

# Idle threads would spin, and take the core of another test. Libraries read these as they load.
os.environ.update(OPENBLAS_THREAD_TIMEOUT="4", GOMP_SPINCOUNT="300")

import psutil
import pytest
import typer
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from in_process import InProcessWorker
from support import TESTS

from graphbench.cli import output
from graphbench.cli.app import main
from graphbench.driver import library
from graphbench.fuzz.tester import Tester
from graphbench.graph import fixed_graphs
from graphbench.measure.recording import Session
from graphbench.measure.stopwatch import Stopwatch
from graphbench.measure.timing import TimeChecks
from graphbench.systems import registry
from graphbench.worker import requests, supervisor

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every collection would walk all the modules that have been imported


@pytest.fixture(autouse=True, scope="session")
def _same_examples_in_any_order():
    """Hypothesis would also draw the constants of whichever modules earlier tests have imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(autouse=True, scope="session")
def _one_start_for_all_commands():
    """A real command builds its parser and looks for plugins once, and so does this process."""
    entry_points = registry.entry_points
    found = cache(lambda group, _path: entry_points(group=group))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        patch.setattr(registry, "entry_points", lambda group: found(group, tuple(sys.path)))
        yield


@pytest.fixture(autouse=True)
def _workers_in_this_process(request, monkeypatch):
    """Starting a worker is slow, so only a test marked `processes` gets real ones.

    tests/cli/test_production_path.py runs every command without this fixture and the next.
    """
    if request.node.get_closest_marker("processes"):
        return
    monkeypatch.setattr(supervisor, "Worker", InProcessWorker)
    for module in (library, requests):  # a garbage collection would walk all of pytest
        monkeypatch.setattr(module, "gc", Mock())


@pytest.fixture(autouse=True)
def _no_disturbance(request, monkeypatch):
    """Parallel tests disturb each other's runs, so only a test marked `disturbed` sees that."""
    if request.node.get_closest_marker("disturbed"):
        return
    extend = Session.extend

    def extend_undisturbed(self, record, measurement, wall_ms):
        return extend(self, record, replace(measurement, disturbances=()), wall_ms)

    monkeypatch.setattr(Session, "extend", extend_undisturbed)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, tmp_path_factory, monkeypatch):
    """An empty working folder, a cache that outlasts the test, and no way to the network."""
    for name in list(os.environ):
        if name.startswith("GRAPHBENCH_") and not name.startswith("GRAPHBENCH_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GRAPHBENCH_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("GRAPHBENCH_MIRROR", "http://127.0.0.1:0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(psutil, "cpu_percent", lambda *_, **__: [])  # hides the other tests' load
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_controls(monkeypatch):
    """For tests that count a driver's calls: a noisy time would add control runs to them."""
    monkeypatch.setattr(TimeChecks, "judge", lambda self, record, *_: record)


@pytest.fixture
def counted_budget(monkeypatch):
    """Every measurement takes 50 ms of --budget, so that any machine fits as many into it."""
    extend, measurements = Session.extend, []

    def extend_and_count(self, record, measurement, wall_ms):
        measurements.append(measurement)
        return extend(self, record, measurement, wall_ms)

    monkeypatch.setattr(Session, "extend", extend_and_count)
    monkeypatch.setattr(Stopwatch, "spent_s", property(lambda _: 0.05 * len(measurements)))


@pytest.fixture
def for_a_double(monkeypatch, no_controls):
    """Leaves out of `drivers check` what only tries a backend: its clock, and the densest graph."""
    names = [name for name in fixed_graphs.NAMES if name != "skewed-degrees"]
    monkeypatch.setattr(fixed_graphs, "NAMES", names)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def fakes(monkeypatch):
    """Installs the drivers of doubles/plugins, as a third party's package would."""
    monkeypatch.syspath_prepend(TESTS / "doubles" / "plugins")
    monkeypatch.setenv("PYTHONPATH", str(TESTS / "doubles" / "plugins"))


@pytest.fixture
def scripted():
    """Declares a program for karate's triangles, which reports whatever time its script sets."""

    def declare(name, script, params="{}"):
        names = list(tomllib.loads(f"params = {params}")["params"])
        taking = "".join(f"{each}=${place}; " for place, each in enumerate(names, 3))
        Path(f"{name}.sh").write_text(
            f"{taking}total=45; {script}\necho $total > $2\n"
            'for _ in $(seq $1); do echo "took $ms ms"; done\n'
        )
        words = ["sh", f"{name}.sh", *(f"{{{w}}}" for w in ["runs", "answer", *names, "graph"])]
        with Path("graphbench.toml").open("a") as file:
            file.write(
                f'[drivers.{name}]\nalgorithms = ["tc"]\ncommand = {json.dumps(words)}\n'
                f"time = 'took (?P<ms>[0-9.]+) ms'\nparams = {params}\n"
            )

    return declare


@pytest.fixture(scope="session")
def public_graphs():
    if "GRAPHBENCH_TEST_DATA" not in os.environ:
        pytest.skip("GRAPHBENCH_TEST_DATA is not set")
    return Path(os.environ["GRAPHBENCH_TEST_DATA"]) / "graphs"


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def statuses(self):
        return [record["status"] for record in self.json]

    @property
    def words(self):
        """All that was printed, however it was wrapped."""
        return " ".join((self.out + self.err).split())


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line, split at spaces, followed by any arguments that must not be."""

    def run(line, *more):
        words = [*line.split(), *map(str, more)]
        if words[:2] == ["drivers", "check"] and not {"--budget", "--cases"} & {*words}:
            words += ["--budget", "0"]  # or it would search for half a minute
        monkeypatch.setattr(sys, "argv", ["graphbench", *words])
        output.stdout.width = output.stderr.width = 80
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def patient(monkeypatch):
    """A slow machine must not pass for a hang."""
    run = Tester.run
    monkeypatch.setattr(Tester, "run", lambda self, trial, _: run(self, trial, 60))
