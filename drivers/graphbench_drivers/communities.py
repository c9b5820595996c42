"""The parameter of a driver whose system has both usual methods of finding communities."""

from graphbench.driver import Parameter

METHOD = Parameter(
    "method",
    str,
    "how to find communities",
    default="louvain",
    choices=("louvain", "leiden"),
    algorithms=("communities",),
)
