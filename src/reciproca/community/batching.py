"""Answer requests that arrive together in one call, where many cost little more than one."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class Batcher(Generic[Request, Reply]):
    """Nobody waits for company: a batch is whatever arrived while the last one was being answered."""

    def __init__(self, answer: Callable[[Sequence[Request]], Sequence[Reply | Exception]]) -> None:
        self._answer = answer
        self._waiting: queue.SimpleQueue[tuple[Request, Future[Reply]] | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="batches", daemon=True).start()

    def __call__(self, request: Request) -> Reply:
        future: Future[Reply] = Future()
        self._waiting.put((request, future))
        return future.result()

    def close(self) -> None:
        self._waiting.put(None)

    def _work(self) -> None:
        is_open = True
        while is_open:
            taken = [self._waiting.get()]
            taken += [self._waiting.get() for _ in range(self._waiting.qsize())]
            batch = [item for item in taken if item is not None]
            is_open = len(batch) == len(taken)
            try:
                replies = self._answer([request for request, _ in batch]) if batch else []
            except Exception as error:
                replies = [error] * len(batch)
            for (_, future), reply in zip(batch, replies, strict=True):
                if isinstance(reply, Exception):
                    future.set_exception(reply)
                else:
                    future.set_result(reply)
