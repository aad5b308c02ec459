"""Run numbered tasks in forked workers, so that one that dies or hangs costs only itself."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from autograder.errors import UserError

T = TypeVar("T")
# A task that has run this long gives up its slot to one of a few extra workers.
PATIENCE_SECONDS = 3
EXTRA_WORKERS = 6
# A worker slowly fills its caches and copies its parent's pages, so a new one then takes over.
MOST_TASKS = 400


@dataclass(frozen=True)
class WorkerFailure:
    cause: str


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    task: int = 0
    since: float = 0
    done: int = 0


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_workers(
    work: Callable[[Any], T],
    count: int,
    jobs: int,
    prepare: Callable[[int], object] = int,
    *,
    extra_workers: bool = False,
    watch: Callable[[], float] = lambda: 0.5,
) -> Generator[tuple[int, T | WorkerFailure], None, None]:
    """`work(0)` to `work(count - 1)`, as they finish. Closing the iterator ends the workers.

    With `prepare`, which runs in this process, a worker gets `prepare(task)` for the number.
    With `extra_workers`, a few more than `jobs` may run while some tasks stall.
    `watch` is called while tasks run, and gives the seconds until its next call.
    A UserError or OSError would strike every task alike, so it is raised here instead.
    """
    busy: dict[object, _Worker] = {}
    idle: list[_Worker] = []
    finished: list[tuple[int, T | WorkerFailure]] = []
    started = 0
    try:
        while started < count or busy or finished:
            now = time.monotonic()
            slow = sum(now - worker.since > PATIENCE_SECONDS for worker in busy.values())
            while started < count and len(busy) < jobs + min(slow, EXTRA_WORKERS * extra_workers):
                task, started = started, started + 1
                given = prepare(task)
                try:
                    worker = idle.pop() if idle else _start(work)
                except OSError as error:
                    finished.append((task, WorkerFailure(f"its process could not start: {error}")))
                    continue
                worker.task, worker.since, busy[worker.pipe] = task, now, worker
                with suppress(BrokenPipeError):  # the read below reports a dead worker
                    worker.pipe.send(given)
            while idle:  # an extra worker that is no longer needed would only hold memory
                _stop(idle.pop())
            # Only now, so that no worker waits while the caller stores its last result.
            yield from finished
            finished = []
            for pipe in wait([worker.pipe for worker in busy.values()], watch()) if busy else ():
                outcome = _receive(busy[pipe])
                worker = busy.pop(pipe)
                worker.done += 1
                if worker.done == MOST_TASKS:
                    _stop(worker)
                if not worker.pipe.closed:
                    idle.append(worker)
                if isinstance(outcome, UserError | OSError):
                    raise outcome
                finished.append((worker.task, outcome))
    finally:
        for worker in [*busy.values(), *idle]:
            _stop(worker)


def _start(work: Callable[[Any], object]) -> _Worker:
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(work, theirs), daemon=True)
    # Ctrl-C is the parent's to handle, and must not reach a worker before it can ignore it.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    theirs.close()
    return _Worker(process, ours)


def _receive(worker: _Worker) -> Any:
    try:
        return worker.pipe.recv()
    except (EOFError, OSError):
        _stop(worker)
        return WorkerFailure(f"its process ended with code {worker.process.exitcode}")


def _stop(worker: _Worker) -> None:
    worker.process.kill()
    worker.process.join()
    worker.pipe.close()


def _serve(work: Callable[[Any], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        task = pipe.recv()
        try:
            outcome = work(task)
        except (UserError, OSError) as error:
            outcome = error
        except Exception as error:  # a bug in the grader, which must not stop the class
            outcome = WorkerFailure(f"{type(error).__name__}: {error}")
        pipe.send(outcome)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
