"""Working on files in threads, with memory that doesn't grow with their number."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from auie_jax import resources

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKERS = min(resources.cores(), 16)  # More would only wait for Python's lock.


class Budget:
    """Memory that threads share. Work that needs more than all of it runs alone."""

    def __init__(self, total: int) -> None:
        self._total = self._free = max(total, 1)
        self._turn, self._freed = threading.Lock(), threading.Condition()

    @contextlib.contextmanager
    def holding(self, amount: int) -> Iterator[None]:
        amount = min(amount, self._total)
        with self._turn, self._freed:  # In turn, or small work could keep large work out.
            self._freed.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._freed:
                self._free += amount
                self._freed.notify()


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], *, workers: int = WORKERS
) -> Iterator[tuple[Item, Future[Result]]]:
    """Yields each item with its future, and runs only a few items ahead of the caller."""
    pending: deque[tuple[Item, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append((item, pool.submit(work, item)))
            if len(pending) > 2 * workers:
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        pool.shutdown(cancel_futures=True)
