"""Whole evaluations: suites, repeating one from its results, and running one on Slurm."""
