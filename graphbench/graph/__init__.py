"""The canonical graph: how it is read, generated, cached and written."""
