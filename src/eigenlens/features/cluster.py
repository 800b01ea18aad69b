"""A Dask cluster as the executor that describes photos."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from uuid import uuid4

from eigenlens.errors import SetupError, needing_extra, warn
from eigenlens.features.describe import Runner

_CONNECT_SECONDS = 4
_WORKER_SECONDS = 20
_NEW_WORKER_SECONDS = 60


@contextmanager
def on_cluster(
    address: str, runner: Runner | None = None, setup: Callable[[], None] | None = None
) -> Iterator[Runner]:
    """A ``Runner`` on the scheduler at ``address``, whose workers must see the same paths.

    ``setup`` runs on each worker before its first photo, whenever that worker joins.
    """
    with needing_extra("a scheduler", "cluster"):
        import distributed
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise SetupError(
            f"{address}: no Dask scheduler answers; check the address, as in tcp://host:8786"
        ) from None
    with client, _set_up(client, setup):
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise SetupError(f"{address}: no workers; start one: dask worker {address}") from None
        try:
            yield replace(
                runner or Runner(),
                executor=client.get_executor(pure=False),
                workers=sum(client.nthreads().values()),
                alive=_Watch(client, address).alive,
            )
        except Exception as error:
            # Dask reports a lost scheduler by many types; other errors pass through.
            lost = isinstance(error, CancelledError | distributed.KilledWorker)
            if not lost and client.status == "running":
                raise
            raise SetupError(
                f"{address}: the cluster failed ({type(error).__name__}); see its logs"
            ) from None


@contextmanager
def _set_up(client: Any, setup: Callable[[], None] | None) -> Iterator[None]:
    from distributed import WorkerPlugin

    class Setup(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            if setup:
                setup()

    client.register_plugin(Setup(), name := f"eigenlens-{uuid4().hex}")
    try:
        yield
    finally:
        if client.status == "running":  # a cluster outlives its runs
            client.unregister_worker_plugin(name)


class _Watch:
    """Says when the last worker has gone, and gives up if no other comes."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._asking = client, address, threading.Lock()
        self._empty_since: float | None = None

    def alive(self) -> bool:
        with self._asking:
            try:
                if self._client.status != "running":
                    return False
                workers = self._client.nthreads()
            except OSError:
                raise CancelledError from None
            if workers:
                self._empty_since = None
            elif self._empty_since is None:
                self._empty_since = time.monotonic()
                warn(f"{self._address}: no worker is left; waiting {_NEW_WORKER_SECONDS} s for one")
            elif time.monotonic() - self._empty_since > _NEW_WORKER_SECONDS:
                raise SetupError(
                    f"{self._address}: no worker came back; start one, and run this again"
                )
            return True
