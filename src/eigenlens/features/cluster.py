"""A Dask cluster as the executor that describes photos."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from uuid import uuid4

from eigenlens.errors import SetupError, warn
from eigenlens.features.describe import Runner

_CONNECT_SECONDS = 4
_WORKER_SECONDS = 20
_NEW_WORKER_SECONDS = 60
_set_up_for: set[str] = set()  # on a worker: the runs whose set-up it has had
_setting_up = threading.Lock()


@contextmanager
def on_cluster(
    address: str, runner: Runner | None = None, setup: Callable[[], None] | None = None
) -> Iterator[Runner]:
    """A ``Runner`` on the scheduler at ``address``, whose workers must see the same paths.

    ``setup`` runs on each worker before its first photo, whenever that worker joins.
    """
    try:
        import distributed
    except ImportError:
        raise SetupError(
            "a scheduler needs Dask; in eigenlens's folder, run: pip install '.[cluster]'"
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise SetupError(
            f"{address}: no Dask scheduler answers; check the address, as in tcp://host:8786"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise SetupError(f"{address}: no workers; start one: dask worker {address}") from None
        try:
            yield replace(
                runner or Runner(),
                executor=_WithSetup(client.get_executor(pure=False), setup),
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


class _WithSetup(Executor):
    """Sends the set-up with every task, so that no worker can miss it."""

    def __init__(self, executor: Executor, setup: Callable[[], None] | None) -> None:
        self._executor, self._setup, self._run = executor, setup, uuid4().hex

    def submit(self, task: Callable[..., Any], /, *given: Any, **named: Any) -> Future[Any]:
        return self._executor.submit(_after_setup, self._run, self._setup, task, *given, **named)


def _after_setup(
    run: str, setup: Callable[[], None] | None, task: Callable[..., Any], *given: Any, **named: Any
) -> Any:
    with _setting_up:
        if setup and run not in _set_up_for:
            setup()
            _set_up_for.add(run)
    return task(*given, **named)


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
