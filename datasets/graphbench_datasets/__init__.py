"""Public graphs: the catalog, and getting their files. It imports nothing from graphbench."""


class DatasetError(Exception):
    """A dataset cannot be had. The message names the cause and the next step."""


class Incomplete(DatasetError):
    """The file holds less than it declares, so there is no use in keeping it."""
