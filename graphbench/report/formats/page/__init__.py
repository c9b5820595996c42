"""The parts of the HTML page: its template, its scripts, and the data that they read."""
