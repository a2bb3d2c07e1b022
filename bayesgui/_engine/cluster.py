"""A Dask cluster as an executor, watched so that a simulation cannot wait for it without end."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from bayesgui._errors import InputError, WorkersLost

_CONNECTING, _ANSWERING = 10, 30  # seconds
_WITHOUT_WORKERS = 60  # seconds; a cluster that starts its workers on demand needs a while
_ASKING_INTERVAL = 1  # seconds


class Cluster:
    def __init__(self, client: Any, address: str, tell: Callable[[str], None] | None) -> None:
        self._client, self._address, self._tell = client, address, tell
        self._last_asked = time.monotonic()
        self._empty_since: float | None = None
        self.executor = client.get_executor(pure=False)
        self.threads = max(sum(client.nthreads().values()), 1)

    def watch(self) -> None:
        """Call this while waiting. It raises if nobody is left to do the work."""
        now = time.monotonic()
        if now - self._last_asked < _ASKING_INTERVAL:
            return
        self._last_asked = now
        if self._client.status != "running":
            raise ConnectionError
        if self._client.nthreads(callback_timeout=_ANSWERING):
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            if self._tell:
                self._tell(f"The Dask scheduler has no workers. Waiting up to {_WITHOUT_WORKERS} seconds for one.")
        elif now - self._empty_since > _WITHOUT_WORKERS:
            raise WorkersLost(f"No worker joined the Dask scheduler at {self._address}. Start some, and try again.")


@contextmanager
def connected(address: str, tell: Callable[[str], None] | None) -> Iterator[Cluster]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask. Install this program with its 'dask' extra.") from None
    try:
        client = Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with _without_tracebacks(), client:
        try:
            yield Cluster(client, address, tell)
        except KilledWorker as error:
            raise WorkersLost("Dask's workers kept stopping, perhaps for lack of memory.") from error
        except Exception as error:
            # What Dask raises depends on the moment at which the scheduler went.
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise WorkersLost(f"The Dask scheduler at {address} stopped answering.") from error


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """The client logs several when its scheduler goes, which would bury our one sentence."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
