"""The workers of a Dask cluster. They need spacy-pieces, but none of the files."""

import pickle
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cached_property, partial
from typing import Any

from distributed import Client, KilledWorker

from ..corpora import Shard
from .processes import lost_shard


class _PackedJob:
    """Travels small, and is unpacked once in each worker that gets it."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._lock = threading.Lock()

    @cached_property
    def _job(self) -> Any:
        return pickle.loads(zlib.decompress(self._packed))

    def run(self, shard: bytes) -> Any:
        with self._lock:  # a worker's threads share the job
            return self._job(pickle.loads(shard))

    def __reduce__(self) -> tuple[Any, ...]:
        return _PackedJob, (self._packed,)


class Cluster:
    def __init__(self, job: Callable[[Shard], Any], address: str) -> None:
        self._address = address
        try:
            self._client: Any = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ConnectionError(
                f"No Dask scheduler answered at '{address}' ({error}). Check that it "
                "runs, and give its address as tcp://HOST:PORT."
            ) from None
        # A task, not scattered data, so that Dask makes it again if a worker dies.
        packed = zlib.compress(pickle.dumps(job), 1)
        self._job = self._client.submit(_PackedJob, packed, pure=False)
        self._size = 1

    def __len__(self) -> int:
        return self._size

    def submit(self, shard: Shard) -> Callable[[], Any]:
        self._size = max(len(self._client.nthreads()), 1)  # a cluster may grow
        # As bytes, or Dask would search every text for references to tasks.
        arguments = self._job, pickle.dumps(shard)
        future = self._client.submit(_PackedJob.run, *arguments, pure=False)
        return partial(self._result, future, shard)

    def close(self) -> None:
        self._client.close()

    def _result(self, future: Any, shard: Shard) -> Any:
        try:
            return future.result()
        except KilledWorker:
            raise lost_shard(shard) from None
        except CancelledError:
            raise ConnectionError(
                f"The Dask scheduler at '{self._address}' stopped or dropped the "
                "work. Start it, and run this again."
            ) from None
