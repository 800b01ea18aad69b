"""Keeping small linear algebra on one thread.

NumPy and SciPy each bring a BLAS with its own threads, which spin for a while after every
call. Going back and forth between them made small fits ten to twenty times slower. So large
products run on NumPy's threads, and small work wakes neither set.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks)
from threadpoolctl import ThreadpoolController

_guard = threading.Lock()
_users = 0
_limit: Any = None


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread(wanted: bool = True) -> Iterator[None]:
    """The limit is process-wide, so the last user to leave is the one that lifts it."""
    global _users, _limit
    if not wanted:
        yield
        return
    with _guard:
        if not _users:
            _limit = _blas().limit(limits=1)
        _users += 1
    try:
        yield
    finally:
        with _guard:
            _users -= 1
            if not _users:
                _limit.restore_original_limits()


def factorising(matrix: Any) -> Any:
    """The context for SciPy's LAPACK, which gains from threads only on large matrices."""
    return one_thread(len(matrix) < 2000)
