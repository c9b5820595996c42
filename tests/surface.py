"""All that a program may rely on, as lines of text.

tests/data/release-1 holds what this gave under the first release, commit 60b2421, and the store,
export and suite that its commands left behind. Never rewrite those.
"""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import typer

import graphbench
import graphbench.driver
from graphbench.cli.app import app

TABLE = """[drivers.mine]
algorithms = ["tc"]
command = ["sh", "mine.sh", "{runs}", "{answer}", "{total}", "{threads}", "{graph}"]
time = 'took (?P<ms>[0-9]+)'
precision = "float64"
params = { total = [45], threads = [1, 2] }
"""
SCRIPT = '[ $3 = 0 ] && exit 1; echo $3 > $2; for _ in $(seq $1); do echo "took $((4 / $4))"; done'
KARATE = "--graph karate --json"
COMMANDS = [
    f"run --driver scipy,networkx --rounds 3 --runs 2 --label first {KARATE}",
    f"run --driver mine,mine:total=44 --algo tc {KARATE}",
    f"run --driver mine:total=0 --algo tc {KARATE}",
    f"run --dry-run --driver scipy {KARATE}",
    "run --driver nobody",
    f"compare mine mine:threads=2 {KARATE}",
    f"compare mine:threads=2 mine --fail-if-slower 5 {KARATE}",
    f"compare mine mine --fail-if-slower 5 --budget 0.001 {KARATE}",
    f"tune mine --budget 30 {KARATE}",
    "report --json",
    "results list --json",
    "results export --output export.json",
    "results suite --label first --output suite.toml",
    "datasets list builtin --json",
    "datasets info les-miserables --json",
    "drivers --json",
]


def names():
    for module in (graphbench, graphbench.driver):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))


def _described(name, value):
    yield name
    if inspect.isclass(value):
        for member, each in vars(value).items():
            if not member.startswith("_") and not inspect.ismemberdescriptor(each):
                yield from _described(f"{name}.{member}", each)
        yield from (
            f"{name}.{each.name}" for each in (fields(value) if is_dataclass(value) else ())
        )
    if inspect.isfunction(value) or is_dataclass(value):
        for place, each in enumerate(inspect.signature(value).parameters.values()):
            yield f"{name}({each.name})"
            yield from [f"{name}({each.name}) is at {place}"] * (each.kind != each.KEYWORD_ONLY)
            yield from [f"{name}({each.name}) is optional"] * (each.default is not each.empty)


def flags(command=None, path="graphbench"):
    command = command or typer.main.get_command(app)
    yield from (f"{path} {flag}" for each in command.params for flag in each.opts if "-" in flag)
    for name, each in getattr(command, "commands", {}).items():
        yield from flags(each, f"{path} {name}")


def behaviour(run):
    """`run` takes a command line, and gives its exit code and its parsed output."""
    Path("graphbench.toml").write_text(TABLE)
    Path("mine.sh").write_text(SCRIPT)
    for line in COMMANDS:
        code, printed = run(line)
        yield f"{line}: exits with {code}"
        yield from (f"{line.partition(' --')[0]}: {key}" for key in _keys(printed, ""))


def _keys(value, path):
    if isinstance(value, list):
        for each in value:
            yield from _keys(each, f"{path}[]")
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from _keys(each, f"{path}.{key}")
