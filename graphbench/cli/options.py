"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

DEFAULT_STORE = Path("graphbench.db")


def option(name: str, metavar: str, help_text: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, **settings)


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
    str | None, option("--baseline", "D", "What speed-ups are over.  [default: networkx, if run]")
]

OnlyDrivers = Annotated[Many, option("--driver", "D", "Only these drivers or settings.")]
OnlyAlgorithms = Annotated[Many, option("--algo", "A", "Only these algorithms.")]
OnlyGraphs = Annotated[Many, option("--graph", "G", "Only these graphs.")]
OnlyLabels = Annotated[Many, option("--label", "TEXT", "Only these labels.")]
OnlyMachines = Annotated[Many, option("--machine", "HOST", "Only these machines, by host or id.")]
Since = Annotated[str | None, option("--since", "DATE", "Only from this date or time on (UTC).")]
Until = Annotated[str | None, option("--until", "DATE", "Only up to this date or time (UTC).")]
