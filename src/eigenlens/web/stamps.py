"""Telling that a file has changed, without reading it."""

from pathlib import Path

Stamp = tuple[int, ...]


def file_stamp(path: Path) -> Stamp:
    """Changes whenever the file does, and is empty for a missing one."""
    try:
        facts = path.stat()
    except OSError:
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
