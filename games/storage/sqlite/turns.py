"""Fair turns at SQLite's one write lock.

SQLite's own waiters sleep ever longer between tries, so newcomers keep overtaking them. These
queues only choose who tries next: SQLite's lock is still what keeps writers apart.
"""

import fcntl
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

# A process that was stopped while it held the gate must not hold up the others for long.
_GATE_SECONDS = 1
_GATE_PAUSE_SECONDS = 0.001


class Queue:
    """The threads of one process, in the order in which they came. The first has the turn."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tickets: deque[threading.Event] = deque()

    def join(self) -> threading.Event:
        """A ticket, which is set when its turn comes."""
        ticket = threading.Event()
        with self._lock:
            if not self._tickets:
                ticket.set()
            self._tickets.append(ticket)
        return ticket

    def leave(self, ticket: threading.Event) -> None:
        with self._lock:
            self._tickets.remove(ticket)
            if self._tickets:
                self._tickets[0].set()


@contextmanager
def gate(path: str) -> Iterator[None]:
    """Held by the process that is waiting for the lock, so that a busy one cannot take it again."""
    with ExitStack() as stack:
        # Without the file, as on a full disk, processes take their chances with SQLite.
        with suppress(OSError):
            file = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
            stack.callback(os.close, file)
            deadline = time.monotonic() + _GATE_SECONDS
            while not _lock(file) and time.monotonic() < deadline:
                time.sleep(_GATE_PAUSE_SECONDS)
        yield


def _lock(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
