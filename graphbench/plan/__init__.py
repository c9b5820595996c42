"""From options and suites to the rounds that are left to run."""
