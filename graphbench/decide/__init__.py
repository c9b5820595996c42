"""Decisions built on runs: whether a variant is faster, and which setting is best."""
