"""The `graphbench datasets` commands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphbench.cli import cache, completion, options
from graphbench.errors import InputError

if TYPE_CHECKING:
    from graphbench.graph.loading import LoadedGraph

app = typer.Typer(no_args_is_help=True)

_Names = Annotated[
    list[str],
    typer.Argument(
        metavar="NAME...",
        help="Datasets, sets, SuiteSparse Group/Names or URLs.",
        autocompletion=completion.datasets,
    ),
]


def _graph_argument(metavar: str) -> Any:
    help_text = "Whatever `run --graph` takes."
    return typer.Argument(metavar=metavar, help=help_text, autocompletion=completion.datasets)


@contextmanager
def _within_the_cache_limit() -> Iterator[None]:
    from graphbench.graph import eviction

    with eviction.afterwards():
        yield


@app.callback()
def _datasets() -> None:
    """List, inspect, convert, download and generate graphs.

    \b
    Example:
      graphbench datasets list small
    """


@app.command("list")
def list_datasets(
    names: Annotated[list[str] | None, typer.Argument(metavar="[SET]...")] = None,
    as_json: options.Json = False,
) -> None:
    """Show the catalog, or some of its sets, and what is on this machine.

    \b
    Example:
      graphbench datasets list gunrock
    """
    from graphbench.cli import output
    from graphbench.inputs import datasets
    from graphbench_datasets import catalog

    facts = datasets.describe(datasets.require(names) if names else None)
    if as_json:
        output.show_json(facts)
        return
    rows = [
        (
            dataset["name"],
            *(f"{dataset[count]:,}" if dataset[count] else "" for count in ("vertices", "entries")),
            " ".join(dataset["sets"]),
            "yes" if dataset["here"] else "",
        )
        for dataset in facts
    ]
    header = ["name", "vertices", "entries", "sets", "here"]
    output.show(output.table(header, rows, numeric=["vertices", "entries"]))
    output.note(f"Any of these sets can stand for its graphs: {', '.join(catalog.sets())}.")


@app.command()
@_within_the_cache_limit()
def info(
    graph: Annotated[str, _graph_argument("G")],
    undirected: Annotated[bool, options.flag("undirected")] = False,
    as_json: options.Json = False,
) -> None:
    """Show a graph's size, degrees, components and weights, and what cleaning changed.

    \b
    Example:
      graphbench datasets info karate
    """
    from graphbench.cli import output
    from graphbench.graph import facts

    description = facts.describe(_load(_one_spec(graph), undirected))
    if as_json:
        output.show_json(description)
    else:
        output.show(output.table(["", ""], facts.in_words(description)))


@app.command()
@_within_the_cache_limit()
def convert(
    graph: Annotated[str, _graph_argument("IN")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write.")],
    format_name: Annotated[
        str | None,
        options.option(
            "--format",
            "F",
            "mtx, edges, adjacency, dimacs, metis, ldbc or gap.  [default: by OUT's ending]",
        ),
    ] = None,
    undirected: Annotated[bool, options.flag("undirected")] = False,
) -> None:
    """Write the canonical graph in another format, with its id map in OUT.ids.

    \b
    Example:
      graphbench datasets convert karate karate.graph
    """
    from graphbench.cli import output
    from graphbench.graph import saving
    from graphbench.inputs import loader
    from graphbench.text import listed

    chosen = saving.format_for(out, format_name)
    spec = _one_spec(graph)
    loaded = _load(spec, undirected)
    names, lost = saving.convert(loaded, out, chosen, loader.input_files(spec))
    for note in loaded.notes:
        output.note(f"{loaded.name}: {note}.")
    output.note(f"Wrote {listed(str(out.with_name(name)) for name in names)}.")
    if lost:
        output.note(
            f"A bare list of edges loses {listed(lost)}. End the name in .txt to avoid that."
        )


def _one_spec(graph: str) -> object:
    from graphbench.inputs import specs

    matches = specs.resolve(graph)
    if len(matches) != 1:
        raise InputError(f"{graph} names {len(matches)} graphs, and this takes one. Choose one.")
    return matches[0]


def _load(spec: object, undirected: bool) -> LoadedGraph:
    from graphbench.cli.progress import Display
    from graphbench.inputs import loader

    with Display() as display:
        return loader.load(spec, undirected, display)


@app.command()
@_within_the_cache_limit()
def download(names: _Names) -> None:
    """Get datasets now, so that later runs need no network.

    \b
    Example:
      graphbench datasets download chesapeake SNAP/roadNet-CA
    """
    from graphbench.cli.progress import Display
    from graphbench.inputs import datasets

    with Display() as display:
        for dataset in datasets.require(names):
            display.note(f"{dataset.name} is at {datasets.download(dataset, display)}")


@app.command("import")
@_within_the_cache_limit()
def import_archive(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The dataset that the file is.")],
    archive: Annotated[Path, typer.Argument(metavar="ARCHIVE", help="The file, unchanged.")],
) -> None:
    """Install a dataset from an archive that you fetched yourself. It is checked like a download.

    \b
    Example:
      graphbench datasets import chesapeake ~/Downloads/chesapeake.tar.gz
    """
    from graphbench.cli.progress import Display
    from graphbench.inputs import datasets

    matches = datasets.require([name])
    if len(matches) != 1:
        raise InputError(
            f"{name} names {len(matches)} datasets, and an archive is one. Choose one."
        )
    with Display() as display:
        display.note(
            f"{matches[0].name} is at {datasets.import_archive(matches[0], archive, display)}"
        )


@app.command()
@_within_the_cache_limit()
def generate(
    spec: Annotated[
        str, typer.Argument(metavar="SPEC", help="kron:SCALE, uniform:SCALE or grid:SCALE.")
    ],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .mtx file, or .mtx.gz and the like.")
    ],
    weighted: Annotated[
        bool, typer.Option("--weighted", help="Add the weights from 1 to 255 that sssp would get.")
    ] = False,
) -> None:
    """Write a generated graph, or one that `drivers check` names, as Matrix Market.

    \b
    Example:
      graphbench datasets generate kron:16:seed=2 kron16.mtx
    """
    from graphbench.cli import output
    from graphbench.graph import file_names, saving
    from graphbench.graph.loading import load_generated
    from graphbench.plan.options import Options

    if file_names.format_suffix(out) != ".mtx":  # under another name, the file would be misleading
        raise InputError(f"{out}: the file will be Matrix Market. End its name in .mtx or .mtx.gz.")
    stored = load_generated(spec).stored
    graph = (stored.reweighted("random", Options.seed) if weighted else stored).open()
    saving.save(graph, out, "mtx")
    edges = "arcs" if graph.directed else "undirected edges"
    output.note(f"Wrote {out}: {graph.vertices:,} vertices and {graph.edges:,} {edges}.")


@app.command()
def remove(
    names: _Names,
    forget: Annotated[
        bool, typer.Option("--forget", help="Drop the checksum too, to accept a changed file.")
    ] = False,
) -> None:
    """Delete downloaded datasets, and what was cached from them.

    \b
    Example:
      graphbench datasets remove chesapeake
    """
    from graphbench.cli import output
    from graphbench.inputs import datasets

    for dataset in datasets.require(names):
        was_here = datasets.remove(dataset, forget=forget)
        output.note(f"Removed {dataset.name}." if was_here else f"{dataset.name} is not here.")


app.command("cache")(cache.show)
app.command()(cache.clean)
