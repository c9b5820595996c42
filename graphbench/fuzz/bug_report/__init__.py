"""A failed trial as a folder that a stranger can use without graphbench."""

from graphbench.fuzz.bug_report.folder import require_writable, write

__all__ = ["require_writable", "write"]
