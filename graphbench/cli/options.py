"""Options that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphbench.cli import completion

if TYPE_CHECKING:
    from graphbench.results.selection import Selection

DEFAULT_STORE = Path("graphbench.db")

_PLAN_NAMES = {"driver": "drivers", "algo": "algorithms", "graph": "graphs", "source": "source_ids"}
_SELECTION_NAMES = {
    "driver": "drivers",
    "algo": "algorithms",
    "graph": "graphs",
    "label": "labels",
    "machine": "machines",
    "made_by": "made_by",
    "since": "since",
    "until": "until",
}


def option(name: str, metavar: str, help_text: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, **settings)


def driver_argument(metavar: str, help_text: str) -> Any:
    return typer.Argument(metavar=metavar, help=help_text, autocompletion=completion.drivers)


def plan_fields(context: typer.Context, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that the user gave and a Plan takes, by the Plan's names."""
    from graphbench.run.plan import Plan

    given = {
        _PLAN_NAMES.get(name, name): value
        for name, value in arguments.items()
        if (origin := context.get_parameter_source(name)) and origin.name != "DEFAULT"
    }
    return {name: value for name, value in given.items() if name in Plan.__dataclass_fields__}


def selection(arguments: Mapping[str, Any]) -> "Selection":
    """The stored records that a command's `Only...` options ask for."""
    from graphbench.results.selection import Selection

    given = {field: arguments.get(name) for name, field in _SELECTION_NAMES.items()}
    return Selection(**{field: value for field, value in given.items() if value})


def short_format(name: str | None, destination: Path | None, as_json: bool) -> str:
    """The format for the outcome of `compare` or `tune`."""
    from graphbench.errors import unknown
    from graphbench.report import formats

    known = ("table", "markdown", "json")
    if name is None or name in known:
        name = formats.choose(name, destination, as_json=as_json)
    if name not in known:
        raise unknown("format", name, known)
    return name


def _size(text: str) -> int:
    from graphbench.errors import InputError
    from graphbench.memory import parse_size

    try:
        return parse_size(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from error


Many = list[str] | None

Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
StorePath = Annotated[Path, option("--store", "FILE", "The SQLite file of results.")]
Config = Annotated[
    Path | None, option("--config", "FILE", "Your own drivers.  [default: graphbench.toml]")
]
Output = Annotated[Path | None, option("--output", "FILE", "Write here, and not to stdout.")]
Undirected = Annotated[bool, typer.Option("--undirected", help="Take every arc as an edge.")]
Device = Annotated[int | None, option("--device", "N", "The GPU to use, counting from 0.")]
Timeout = Annotated[float, option("--timeout", "SECONDS", "The limit for one case.")]
Baseline = Annotated[
    str | None,
    option(
        "--baseline",
        "D",
        "What speed-ups are over.  [default: networkx, if run]",
        autocompletion=completion.drivers,
    ),
]

Algorithms = Annotated[
    Many,
    option(
        "--algo", "A", "bfs, sssp, pr or tc.  [default: all]", autocompletion=completion.algorithms
    ),
]
Graphs = Annotated[
    Many,
    option(
        "--graph",
        "G",
        "A file, dataset, URL or generator.  [default: kron:10]",
        autocompletion=completion.datasets,
    ),
]
Source = Annotated[Many, option("--source", "ID", "Start bfs and sssp at this vertex.")]
SeveralSources = Annotated[
    int | None, option("--sources", "N", "Or draw this many sources.  [default: 3]")
]
Warmup = Annotated[int, option("--warmup", "N", "Runs of a case before the timed ones.")]
Runs = Annotated[int, option("--runs", "N", "Timed runs of a case.")]
MemoryLimit = Annotated[
    int | None, option("--memory-limit", "SIZE", "The limit for one case, as in 8GB.", parser=_size)
]
Threads = Annotated[
    int | None, option("--threads", "N", "Limit every backend.  [default: all cores]")
]
Weights = Annotated[str, option("--weights", "W", "For sssp: file, abs, unit or random.")]
Seed = Annotated[int, option("--seed", "N", "For drawn sources and random weights.")]
Reference = Annotated[
    str | None,
    option(
        "--reference",
        "D",
        "The driver to check answers against.",
        autocompletion=completion.drivers,
    ),
]
Label = Annotated[str | None, option("--label", "TEXT", "Stored with each record.")]

Budget = Annotated[float, option("--budget", "SECONDS", "How long to go on measuring.")]
Cutoff = Annotated[
    float, option("--cutoff", "FACTOR", "Stop what takes this many times as long; 0 never does.")
]
ShortFormat = Annotated[
    str | None,
    option("--format", "F", "table, markdown or json.  [default: by --output's ending, or table]"),
]

OnlyDrivers = Annotated[
    Many,
    option("--driver", "D", "Only these drivers or settings.", autocompletion=completion.drivers),
]
OnlyAlgorithms = Annotated[
    Many, option("--algo", "A", "Only these algorithms.", autocompletion=completion.algorithms)
]
OnlyGraphs = Annotated[Many, option("--graph", "G", "Only these graphs.")]
OnlyLabels = Annotated[Many, option("--label", "TEXT", "Only these labels.")]
OnlyMachines = Annotated[Many, option("--machine", "HOST", "Only these machines, by host or id.")]
OnlyMadeBy = Annotated[
    Many, option("--made-by", "COMMAND", "Only what run, compare or tune measured.")
]
Since = Annotated[str | None, option("--since", "DATE", "Only from this date or time on (UTC).")]
Until = Annotated[str | None, option("--until", "DATE", "Only up to this date or time (UTC).")]
