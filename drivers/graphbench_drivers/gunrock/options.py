"""Gunrock's run-time options, and the releases and programs in which each has an effect."""

from collections.abc import Mapping
from dataclasses import dataclass

from graphbench.driver import Parameter, Unsupported
from graphbench.driver.parameters import Value, spelled
from graphbench_drivers.gunrock.programs import VARIABLE, Release


@dataclass(frozen=True)
class _Option:
    name: str
    kind: type[Value]
    releases: tuple[Release, ...]
    algorithms: tuple[str, ...]
    help: str
    choices: tuple[str, ...] = ()  # without those that abort; a misspelt one is silently ignored
    suggestions: tuple[float, ...] = ()

    @property
    def parameter(self) -> Parameter:
        releases = ", ".join(release.value for release in self.releases)
        scope = f"{self.help} ({', '.join(self.algorithms)} in {releases})"
        return Parameter(
            self.name,
            self.kind,
            scope,
            choices=self.choices,
            suggestions=self.suggestions,
            algorithms=self.algorithms,
            tunable=self.name != "mark_pred",
        )


_V1, _MAIN, _SINCE_2_2 = (Release.V1,), (Release.MAIN,), (Release.V2_2, Release.MAIN)
_BFS, _SSSP, _SEARCHES = ("bfs",), ("sssp",), ("bfs", "sssp")
_BALANCERS = ("block_mapped", "thread_mapped", "merge_path", "merge_path_v2")
_FILTERS = ("predicated", "remove", "bypass")
_ADVANCE_MODES = ("LB", "LB_CULL", "LB_LIGHT", "LB_LIGHT_CULL", "TWC")
_OPTIONS = (
    _Option("advance_load_balance", str, _SINCE_2_2, _SEARCHES, "load balancing", _BALANCERS),
    _Option("enable_filter", bool, _MAIN, _BFS, "filter the frontier"),
    _Option("filter_algorithm", str, _MAIN, _BFS, "the filter that enable_filter uses", _FILTERS),
    _Option("enable_uniquify", bool, _MAIN, _SSSP, "drop duplicates from the frontier"),
    _Option(
        "uniquify_percent",
        float,
        _MAIN,
        _SSSP,
        "how much enable_uniquify drops",
        suggestions=(25, 50, 100),
    ),
    _Option("advance_mode", str, _V1, (*_SEARCHES, "pr"), "load balancing", _ADVANCE_MODES),
    _Option("filter_mode", str, _V1, (*_SEARCHES, "pr"), "the filter", ("CULL", "BY_PASS")),
    _Option("queue_factor", float, _V1, _SEARCHES, "the frontier's reserved size"),
    _Option("direction_optimized", bool, _V1, _BFS, "switch between push and pull"),
    _Option(
        "do_a",
        float,
        _V1,
        _BFS,
        "when to switch to pull",
        suggestions=(1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1),
    ),
    _Option(
        "do_b",
        float,
        _V1,
        _BFS,
        "when to switch back to push",
        suggestions=(1e-3, 1e-2, 0.1, 1, 10),
    ),
    _Option("idempotence", bool, _V1, _BFS, "skip atomics"),
    _Option("mark_pred", bool, _V1, _SEARCHES, "also record predecessors"),
)

PARAMETERS = (
    Parameter("dir", str, f"the folder of the programs, in place of {VARIABLE}"),
    *(option.parameter for option in _OPTIONS),
)


def absent_from(release: Release) -> tuple[str, ...]:
    return tuple(option.name for option in _OPTIONS if release not in option.releases)


def flags(
    params: Mapping[str, Value], release: Release, algorithm: str
) -> tuple[list[str], tuple[str, ...]]:
    """The command-line flags for the chosen parameters, and a note on each that is idle."""
    words, notes = [], []
    for option in (option for option in _OPTIONS if option.name in params):
        value = params[option.name]
        if release not in option.releases:
            releases = " or ".join(each.value for each in option.releases)
            raise Unsupported(
                f"{option.name} has no effect in Gunrock {release.value}. It needs {releases}"
            )
        if algorithm not in option.algorithms:
            notes.append(f"{option.name} has no effect on {algorithm}")
        elif release is Release.V1:
            words.append(f"--{option.name.replace('_', '-')}={spelled(value)}")
        elif option.kind is not bool:
            words += [f"--{option.name}", spelled(value)]
        elif value:  # 2.x counts the flag and ignores any value
            words.append(f"--{option.name}")
    return words, tuple(notes)
