import numpy as np

__version__ = "double"


class Series:
    def __init__(self, values):
        self._values = np.array(values)

    def to_numpy(self):
        return self._values


class DataFrame:
    def __init__(self, columns):
        self._columns = {name: Series(values) for name, values in columns.items()}
        self.columns = list(columns)

    def __getitem__(self, name):
        return self._columns[name]
