"""The measuring loop: from rounds to records with verdicts."""
