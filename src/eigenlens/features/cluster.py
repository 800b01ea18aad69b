"""A Dask cluster as the executor that describes photos."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace

from eigenlens.errors import SetupError
from eigenlens.features.describe import Runner

_CONNECT_SECONDS = 4
_WORKER_SECONDS = 20


@contextmanager
def on_cluster(
    address: str, runner: Runner | None = None, setup: Callable[[], None] | None = None
) -> Iterator[Runner]:
    """A ``Runner`` on the scheduler at ``address``, whose workers must see the same paths.

    ``setup`` is first run on every worker.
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
            if setup:
                client.run(setup)
            threads = sum(client.nthreads().values())
            yield replace(
                runner or Runner(),
                executor=client.get_executor(pure=False),
                workers=threads,
                alive=lambda: client.status == "running",
            )
        except Exception as error:
            # Dask reports a lost scheduler by many types; other errors pass through.
            lost = isinstance(error, CancelledError | distributed.KilledWorker)
            if not lost and client.status == "running":
                raise
            raise SetupError(
                f"{address}: the cluster failed ({type(error).__name__}); see its logs"
            ) from None
