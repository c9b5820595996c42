"""From a plan to records: graphs, references, workers and their supervision."""
