"""Local worker processes that are replaced when they die.

The standard pools share one pipe between their workers, and wait for ever when
one is killed halfway through a message. Here each worker has its own.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from ..corpora import Shard

MAX_ATTEMPTS = 3


def lost_shard(shard: Shard) -> ChildProcessError:
    return ChildProcessError(
        f"Workers died again and again on the texts from {shard.place(0)} on. They "
        "may lack memory: use fewer workers, or split very long texts."
    )


@dataclass
class _Task:
    shard: Shard
    attempts: int = 0
    done: bool = False
    result: Any = None
    error: Exception | None = None


class Processes:
    def __init__(self, job: Callable[[Shard], Any], size: int) -> None:
        self._job = job
        self._size = size
        self._processes: dict[Any, multiprocessing.Process] = {}
        self._running: dict[Any, _Task] = {}
        self._waiting: deque[_Task] = deque()

    def __len__(self) -> int:
        return self._size

    def submit(self, shard: Shard) -> Callable[[], Any]:
        task = _Task(shard)
        self._waiting.append(task)
        self._advance(timeout=0)
        return partial(self._result, task)

    def close(self) -> None:
        for pipe in list(self._processes):
            self._stop(pipe)

    def _result(self, task: _Task) -> Any:
        while not task.done:
            self._advance(timeout=None)
        if task.error:
            raise task.error
        return task.result

    def _advance(self, timeout: float | None) -> None:
        """Take the results that are ready, and give every free worker a shard."""
        for pipe in wait(list(self._running), timeout):
            self._receive(pipe)
        while self._waiting and len(self._running) < self._size:
            self._start_missing()
            pipe = (self._processes.keys() - self._running.keys()).pop()
            task = self._running[pipe] = self._waiting.popleft()
            with suppress(OSError):  # a dead worker is found when its pipe is read
                pipe.send(task.shard)

    def _receive(self, pipe: Any) -> None:
        task = self._running.pop(pipe)
        try:
            task.result, task.error = pipe.recv()
        except (EOFError, OSError):
            self._stop(pipe)
            task.attempts += 1
            if task.attempts < MAX_ATTEMPTS:
                self._waiting.appendleft(task)
                return
            task.error = lost_shard(task.shard)
        task.done = True

    def _start_missing(self) -> None:
        """A forked worker has the job. Others import spaCy before they read it, so
        all are started before any is sent it.
        """
        if len(self._processes) == self._size:
            return
        inherited = self._job if multiprocessing.get_start_method() == "fork" else None
        new = [self._start(inherited) for _ in range(self._size - len(self._processes))]
        for pipe in () if inherited else new:
            with suppress(OSError):
                pipe.send(self._job)

    def _start(self, job: Callable[[Shard], Any] | None) -> Any:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.Process(
            target=_serve, args=(job, theirs), daemon=True
        )
        process.start()
        theirs.close()
        self._processes[ours] = process
        return ours

    def _stop(self, pipe: Any) -> None:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()


def _serve(job: Callable[[Shard], Any] | None, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    gc.freeze()  # or collections would copy the memory shared with the parent
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        job = job or pipe.recv()
        while True:
            shard = pipe.recv()
            try:
                outcome = job(shard), None
            except Exception as error:
                outcome = None, error  # type: ignore[assignment]
            pipe.send(outcome)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
