"""Units on a Dask cluster. Dask itself moves the data between workers, and reruns a lost worker's units."""

import asyncio
import pickle
import pkgutil
import secrets
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import genewire
from genewire.errors import InputError, RunError, some
from genewire.files import Arrays
from genewire.running.pools import Parcel, Work, run_remotely

CONNECT_SECONDS = 5.0
_RECOUNT_SECONDS = 2.0


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A client whose workers run this version: the user's own, which stays open, or one for an address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it: pip install distributed") from error
    if isinstance(scheduler, Client):
        yield _checked(scheduler)
        return
    if not isinstance(scheduler, str) or not scheduler:
        raise InputError(
            f"The scheduler must be an address, a Dask client or an executor, not {scheduler!r}."
        )
    _greet(scheduler)
    with Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False) as client:
        yield _checked(client)


def _greet(address: str) -> None:
    """Ask who is there. A Client would wait for ever on a port that is open but does not speak Dask."""
    from distributed import Security, rpc

    async def ask() -> str:
        access = Security().get_connection_args("client")
        async with rpc(address, connection_args=access) as peer, asyncio.timeout(CONNECT_SECONDS):
            return (await peer.identity())["type"]

    try:
        with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread already has an event loop
            kind = thread.submit(asyncio.run, ask()).result()
    except ValueError as error:
        raise InputError(f"--scheduler {address} is no address like tcp://HOST:8786: {error}") from error
    except OSError as error:
        raise RunError(
            f"No Dask scheduler answered at {address} within {CONNECT_SECONDS:g} s. "
            "Check that it runs, and give the address that it printed at its start, not its dashboard's."
        ) from error
    if kind == "Worker":
        raise InputError(f"--scheduler {address} is a Dask worker. Give the address of its scheduler.")


def _checked(client: Any) -> Any:
    """Workers that join later are checked by their first unit."""
    versions = client.run(pkgutil.resolve_name, "genewire:__version__", on_error="return")
    others = [
        f"{worker} has {version if isinstance(version, str) else f'none ({version})'}"
        for worker, version in versions.items()
        if version != genewire.__version__ and not isinstance(version, OSError)  # that worker has just died
    ]
    if others:
        raise RunError(
            f"This run uses genewire {genewire.__version__}, but worker {some(others, 3)}. "
            "Install the same version on every worker."
        )
    return client


class Cluster:
    """A stage's data is a task, not scattered, so the scheduler can restore it if all workers die."""

    def __init__(self, client: Any, work: Work, shared: Any) -> None:
        self._client, self._work = client, work
        self._threads, self._counted = 0, -float("inf")
        with warnings.catch_warnings(), _reaching(client):
            warnings.filterwarnings("ignore", "Sending large graph")
            self._data = client.submit(Parcel, pickle.dumps(shared), key=_key("data"))

    def workers(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            with _reaching(self._client):
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return self._threads

    def submit(self, unit: Any) -> Any:
        task = partial(run_remotely, genewire.__version__, self._work, unit)  # Dask does not look inside
        with _reaching(self._client):
            return self._client.submit(task, self._data, key=_key("unit"))

    def result(self, future: Any) -> Arrays:
        with _reaching(self._client):
            return future.result()


def _key(kind: str) -> str:
    return f"genewire-{kind}-{secrets.token_hex(16)}"


@contextmanager
def _reaching(client: Any) -> Iterator[None]:
    from distributed.comm import CommClosedError

    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CommClosedError):
            raise
        raise RunError("The connection to the Dask scheduler was lost.") from error
