"""The drivers that ship with graphbench. The core finds them through entry points."""
