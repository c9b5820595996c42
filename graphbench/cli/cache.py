"""`graphbench datasets cache` and `graphbench datasets clean`."""

from graphbench.cli import options


def show(as_json: options.Json = False) -> None:
    """Show where the cache is, its size and its limit.

    \b
    Example:
      graphbench datasets cache
    """
    from graphbench.cli import output
    from graphbench.files import size_on_disk
    from graphbench.graph import cache, eviction
    from graphbench.text import byte_size

    root = cache.root()
    downloads = [root / cache.DOWNLOADS, *(root / cache.VERSIONS).glob(f"{cache.MIRROR}*")]
    size, limit = eviction.size_bytes(), eviction.limit_bytes()
    downloaded = sum(size_on_disk(path.resolve()) for path in downloads)
    if as_json:
        sizes = {"size_bytes": size, "limit_bytes": limit, "downloads_bytes": downloaded}
        output.show_json({"folder": str(root), **sizes})
        return
    rows = [
        ("folder", str(root)),
        ("graphs, answers and builds", byte_size(size)),
        ("trimmed after a run to", f"{byte_size(limit)} ({eviction.LIMIT} sets this)"),
        ("downloads, never evicted", byte_size(downloaded)),
    ]
    output.show(output.table(["", ""], rows))


def clean() -> None:
    """Empty the cache of parsed graphs, exports, reference answers and builds. Downloads stay.

    \b
    Example:
      graphbench datasets clean
    """
    from graphbench.cli import output
    from graphbench.cli.progress import Display
    from graphbench.graph import cache, eviction
    from graphbench.measure.machine_lock import exclusive_use
    from graphbench.text import byte_size

    with Display() as display, exclusive_use(display):
        freed, kept = eviction.clear()
    output.note(f"Freed {byte_size(freed)} in {cache.root()}.")
    if kept:
        output.note(
            f"{byte_size(kept)} stays for running commands, or Slurm jobs not yet collected."
        )
