"""A lane is a few places to work in, and a bounded queue for them in which callers take turns."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from games.core.messages import Message
from games.core.refusals import Code, Refusal

Place = TypeVar("Place")

_RETRY_AFTER_SECONDS = 5


@dataclass(eq=False)
class _Waiter(Generic[Place]):
    caller: Hashable
    place: Place | None = None
    served: threading.Event = field(default_factory=threading.Event)


class Lane(Generic[Place]):
    """A request joins, takes and gives back a place as often as it needs one, and leaves."""

    def __init__(
        self, places: Iterable[Place], *, room: float = math.inf, room_each: float = math.inf
    ) -> None:
        self._free = list(places)
        self._room, self._room_each = room, room_each
        self._lock = threading.Lock()
        self._joined: Counter[Hashable] = Counter()
        self._waiting: list[_Waiter[Place]] = []
        self._turns = itertools.count(1)
        self._last_turn: dict[Hashable, int] = {}

    def join(self, caller: Hashable) -> None:
        with self._lock:
            if self._joined[caller] >= self._room_each:
                detail = Message(
                    "You have %(count)s requests like this under way. Let one of them finish.",
                    count=self._joined[caller],
                )
                raise Refusal(Code.THROTTLED, detail, _RETRY_AFTER_SECONDS)
            if self._joined.total() >= self._room:
                raise _busy()
            self._joined[caller] += 1

    def take(self, caller: Hashable, seconds: float | None = None) -> Place:
        with self._lock:
            if self._free:
                self._last_turn[caller] = next(self._turns)
                return self._free.pop()
            waiter = _Waiter[Place](caller)
            self._waiting.append(waiter)
        waiter.served.wait(seconds)
        with self._lock:
            if waiter.place is None:
                self._waiting.remove(waiter)
                raise _busy()
            return waiter.place

    def give_back(self, place: Place) -> None:
        with self._lock:
            if not self._waiting:
                self._free.append(place)
                return
            # To whoever was served longest ago, so that many requests buy a caller nothing.
            waiter = min(self._waiting, key=lambda w: self._last_turn.get(w.caller, 0))
            self._waiting.remove(waiter)
            self._last_turn[waiter.caller] = next(self._turns)
            waiter.place = place
            waiter.served.set()

    def leave(self, caller: Hashable) -> None:
        with self._lock:
            self._joined[caller] -= 1
            if not self._joined[caller]:
                del self._joined[caller]
                self._last_turn.pop(caller, None)


def _busy() -> Refusal:
    detail = Message("The house is busy with requests like this one. Try again in a moment.")
    return Refusal(Code.UNAVAILABLE, detail, _RETRY_AFTER_SECONDS)
