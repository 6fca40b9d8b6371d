"""Tells a stalled PostgreSQL from a long statement, by asking it something else meanwhile.

A stalled server's kernel still acknowledges packets, and its own time-outs stand still with it,
so only the client can give up. Once one thread has, the others fail at once until it answers.
"""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from psycopg.errors import ConnectionTimeout

_ASK_AFTER_SECONDS = 1
_ANSWER_SECONDS = 3


class Stalled(psycopg.OperationalError):
    def __init__(self) -> None:
        super().__init__("the server does not answer")


class _Verdict:
    """What this process last found. One thread asks at a time, and none waits for another."""

    def __init__(self) -> None:
        self.is_stalled = False
        self._asking = threading.Lock()
        self._answered_at = 0.0

    def refuse_if_stalled(self, parameters: dict[str, Any]) -> None:
        is_due = self.is_stalled or time.monotonic() - self._answered_at > _ASK_AFTER_SECONDS
        if is_due and self._asking.acquire(blocking=False):
            try:
                self.is_stalled = not _answers(parameters)
                self._answered_at = time.monotonic()
            finally:
                self._asking.release()
        if self.is_stalled:
            raise Stalled


_verdict = _Verdict()


@contextmanager
def connecting(parameters: dict[str, Any]) -> Iterator[None]:
    if _verdict.is_stalled:
        _verdict.refuse_if_stalled(parameters)
    try:
        yield
    except ConnectionTimeout:
        _verdict.is_stalled = True
        raise


def watch(
    connection: psycopg.Connection, parameters: dict[str, Any], patience: Callable[[], float]
) -> None:
    """Ends a wait, and the connection, if the server stalls or `patience()` seconds pass."""

    def check(waited: float) -> None:
        if waited > patience():
            raise Stalled
        if waited > _ASK_AFTER_SECONDS:
            _verdict.refuse_if_stalled(parameters)

    _while_waiting(connection, check)


def _answers(parameters: dict[str, Any]) -> bool:
    def check(waited: float) -> None:
        if waited > _ANSWER_SECONDS:
            raise Stalled

    try:
        with closing(psycopg.connect(**parameters, autocommit=True)) as connection:
            # A pooler lets us in by itself, so it takes a query to reach the server.
            _while_waiting(connection, check)
            connection.execute("SELECT 1")
    except (ConnectionTimeout, Stalled):
        return False
    except psycopg.Error:
        pass  # A refusal, such as "too many clients", is an answer.
    return True


def _while_waiting(connection: psycopg.Connection, check: Callable[[float], None]) -> None:
    """psycopg runs each exchange as a generator, which it wakes ten times a second."""
    plain_wait = connection.wait

    def checked(exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        started, ready = time.monotonic(), None
        try:
            while True:
                ready = yield exchange.send(ready)
                if not ready:
                    check(time.monotonic() - started)
        except StopIteration as end:
            return end.value
        except Stalled:
            connection.close()
            raise

    def wait(exchange: Any, *arguments: Any, **options: Any) -> Any:
        return plain_wait(checked(exchange), *arguments, **options)

    connection.wait = wait  # type: ignore[method-assign, assignment]
