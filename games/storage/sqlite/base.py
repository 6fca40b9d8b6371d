"""Django's SQLite backend, with writers that wait in a queue."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from games.storage.sqlite import turns

_WRITES = ("INSERT", "UPDATE", "DELETE")
# A wait that is not worth two statements to take off the `timeout`.
_BRIEF_SECONDS = 0.25
_queues: dict[str, turns.Queue] = {}


class DatabaseWrapper(base.DatabaseWrapper):
    _place: tuple[turns.Queue, threading.Event] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._queue_a_lone_write)

    def _start_transaction_under_autocommit(self) -> None:
        try:
            with self._next_in_line():
                super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._leave_the_queue()
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        # Django turns autocommit on again as soon as a transaction has ended, either way.
        self._leave_the_queue()
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._leave_the_queue()

    def _queue_a_lone_write(self, run: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self.connection.in_transaction or not sql.lstrip().startswith(_WRITES):
            return run(sql, *rest)
        try:
            with self._next_in_line():
                return run(sql, *rest)
        finally:
            self._leave_the_queue()

    @contextmanager
    def _next_in_line(self) -> Iterator[None]:
        """The block takes SQLite's lock. All the waiting together keeps to the `timeout`."""
        name, started = str(self.settings_dict["NAME"]), time.monotonic()
        seconds = self.settings_dict["OPTIONS"].get("timeout", 5)
        queue = _queues.get(name) or _queues.setdefault(name, turns.Queue())
        self._place = queue, queue.join()
        if not self._place[1].wait(seconds):
            raise OperationalError("database is locked")
        with nullcontext() if self.is_in_memory_db() else turns.gate(f"{name}-gate"):
            if (waited := time.monotonic() - started) < _BRIEF_SECONDS:
                yield
                return
            self._wait_at_most(seconds - waited)
            try:
                yield
            finally:
                self._wait_at_most(seconds)

    def _wait_at_most(self, seconds: float) -> None:
        self.connection.execute(f"PRAGMA busy_timeout = {max(0, round(seconds * 1000))}")

    def _leave_the_queue(self) -> None:
        if self._place:
            (queue, ticket), self._place = self._place, None
            queue.leave(ticket)
