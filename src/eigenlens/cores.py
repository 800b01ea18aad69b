"""How many threads to use."""

import math
import os
from contextlib import suppress
from pathlib import Path

from eigenlens.errors import ParameterError

THREADS_VARIABLE = "EIGENLENS_THREADS"
_CGROUP = Path("/sys/fs/cgroup")
# Linux's two versions of control groups: a quota of time, and the period in which it holds.
_QUOTA_FILES = ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]


def cores() -> int:
    """The user's number, or else the cores that this process may use, within any quota."""
    if asked := os.environ.get(THREADS_VARIABLE):
        if not asked.isdecimal() or int(asked) < 1:
            raise ParameterError(f"{THREADS_VARIABLE} must be 1 or more; got {asked!r}")
        return int(asked)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or the word "max"
            quota, period = map(
                int, " ".join((_CGROUP / name).read_text() for name in names).split()
            )
            if quota > 0:
                return min(usable or 1, math.ceil(quota / period))
    return usable or 1
