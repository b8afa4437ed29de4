"""Runs a job on shards, wherever the workers are, and keeps the results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Any, Protocol, TypeVar

from ..collector import collector_paused
from ..corpora import Shard
from ..extras import require
from .processes import Processes

T = TypeVar("T")
Job = Callable[[Shard], Any]


class Workers(Protocol):
    def __len__(self) -> int:
        """How many shards they can work on at once."""

    def submit(self, shard: Shard) -> Callable[[], Any]:
        """Start on a shard. Calling what is returned waits for the job's result."""

    def close(self) -> None: ...


class _ThisProcess:
    def __init__(self, job: Job) -> None:
        self._job = job

    def __len__(self) -> int:
        return 0

    def submit(self, shard: Shard) -> Callable[[], Any]:
        return partial(self._job, shard)

    def close(self) -> None:
        pass


def start_workers(
    job: Job, n_process: int, scheduler: str | None
) -> AbstractContextManager[Workers]:
    """n_process: Local processes, or -1 for one a core.
    scheduler: The address of a Dask scheduler, whose workers are used instead.
    """
    if n_process < 1 and n_process != -1:
        raise ValueError(f"n_process is {n_process}. Give 1 or more, or -1 for all.")
    job = partial(_without_collection, job)
    if scheduler is not None:
        if n_process != 1:
            raise ValueError("Give either a scheduler or a number of processes.")
        require("distributed", extra="dask", needed_by="Running on a cluster")
        from .cluster import Cluster

        return closing(Cluster(job, scheduler))
    if n_process == -1:
        usable = getattr(os, "sched_getaffinity", None)
        n_process = len(usable(0)) if usable else os.cpu_count() or 1
    return closing(_ThisProcess(job) if n_process == 1 else Processes(job, n_process))


def _without_collection(job: Job, shard: Shard) -> Any:
    """A shard's docs all go at its end, so searching them for cycles only costs."""
    with collector_paused():
        return job(shard)


def in_order(submitted: Iterable[Callable[[], T]], workers: Workers) -> Iterator[T]:
    """Each result in turn, with just enough submitted ahead to keep workers busy."""
    pending: deque[Callable[[], T]] = deque()
    for wait in submitted:
        pending.append(wait)
        while len(pending) > 3 * len(workers):
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()
