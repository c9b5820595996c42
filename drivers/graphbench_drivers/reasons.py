"""Why a backend is not given a problem, where several have the same reason."""

ASYNCHRONOUS = "its label propagation is asynchronous and breaks ties at random, unlike LDBC's"
UNDIRECTED_ONLY = "it has LDBC's clustering coefficient only on undirected graphs. Add --undirected"


def absent(system: str, *algorithms: str) -> dict[str, str]:
    return {algorithm: f"{system} has no {algorithm}" for algorithm in algorithms}
