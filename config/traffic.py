"""Shares a web process out, so that no kind of request can take it from the others.

A request works only while it holds a place in a lane. A place is a database connection, so the
process never has more connections than places, however its threads come and go.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import DEFAULT_DB_ALIAS, connections
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from rest_framework.exceptions import AuthenticationFailed

from games.core.refusals import Refusal
from games.players.authentication import TokenAuthentication
from games.storage.lending import lendable_connections
from games.web.errors import API_PREFIX, refusal_response
from games.web.lanes import Lane
from games.web.middleware import MAX_BODY_BYTES, Middleware, body_limit, drain
from games.web.throttles import client_address

# Places, requests at work or waiting, and how many of those one caller may have.
HEAVY_LANES = {
    "visitors": (1, 16, 8),
    "players": (1, 32, 8),
    "staff": (2, 16, 8),
    "passwords": (2, 48, 16),
}
# A wait for a place and one for a statement still give a bet its 503 within 15 seconds.
WAIT_SECONDS = STATEMENT_SECONDS = 7
HEAVY_WAIT_SECONDS = 10
_SPARE_THREADS = 32
_TURN_BYTES = 2**16

# Besides these, every download is heavy, and every POST to a view that accepts a large body.
HEAVY_VIEWS = {
    "verify:pair",
    "api:schema",
    "api:archive_receipt",
    "api:reconciliation",
    "api:reconciliation_download",
    "admin:reconciliation_downloads",
    "admin:reconciliation_today",
}
PASSWORD_VIEWS = {
    "lobby:sign_in",
    "lobby:sign_up",
    "lobby:reset_password",
    "lobby:change_password",
    "api:players",
    "api:tokens",
    "admin:login",
}


def threads_for(ordinary_places: int) -> int:
    """Waiting takes a thread too, and full heavy lanes must leave enough for everything else."""
    return ordinary_places + sum(room for _, room, _ in HEAVY_LANES.values()) + _SPARE_THREADS


class Passage:
    """One request's way through the lanes."""

    def __init__(self) -> None:
        self.lane: Lane[Any] | None = None
        self.allows_long_statements = False
        self._caller: Hashable = None
        self._place: Any = None

    def join(self, lane: Lane[Any], caller: Hashable) -> None:
        self.close()
        lane.join(caller)
        self.lane, self._caller = lane, caller

    def work(self, wait_seconds: float | None = None) -> None:
        if self.lane and self._place is None:
            self._place = connections[DEFAULT_DB_ALIAS] = self.lane.take(self._caller, wait_seconds)
            seconds = math.inf if self.allows_long_statements else STATEMENT_SECONDS
            self._place.patience_seconds = seconds
            self._place.close_if_unusable_or_obsolete()

    def rest(self) -> None:
        if self.lane and self._place is not None:
            place, self._place = self._place, None
            del connections[DEFAULT_DB_ALIAS]
            self.lane.give_back(place)

    def close(self) -> None:
        self.rest()
        if self.lane:
            self.lane.leave(self._caller)
            self.lane = None


class _InTurns:
    """A download holds its place while it makes some bytes, not while the client reads them."""

    def __init__(self, chunks: Iterator[bytes], passage: Passage) -> None:
        self._chunks, self._passage = chunks, passage
        self.close = passage.close

    def __iter__(self) -> Iterator[bytes]:
        is_done = False
        while not is_done:
            made = bytearray()
            self._passage.work()
            try:
                # Small chunks share a turn, so a short download waits only once.
                for chunk in self._chunks:
                    made += chunk
                    if len(made) >= _TURN_BYTES:
                        break
                else:
                    is_done = True
            finally:
                self._passage.rest()
            yield bytes(made)


class TrafficMiddleware(Middleware):
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not settings.FAIRHOUSE_WEB_THREADS:
            raise MiddlewareNotUsed
        super().__init__(get_response)
        self._ordinary = Lane(lendable_connections(settings.FAIRHOUSE_WEB_THREADS))
        self._heavy = {
            name: Lane(lendable_connections(places), room=room, room_each=room_each)
            for name, (places, room, room_each) in HEAVY_LANES.items()
        }

    def __call__(self, request: Any) -> HttpResponseBase:
        if request.path == "/healthz":
            return self.get_response(request)
        passage = request.passage = Passage()
        passage.allows_long_statements = request.path.startswith("/admin/")
        try:
            passage.join(self._ordinary, None)
            passage.work(WAIT_SECONDS)
            response = self.get_response(request)
            if isinstance(response, StreamingHttpResponse):
                if passage.lane is self._ordinary:
                    self._join_own_lane(request)
                passage.rest()
                # The response closes it, when the last chunk has gone or the client has.
                response.streaming_content = _InTurns(iter(response), passage)
                passage = Passage()
            return response
        except Refusal as refusal:
            return _turn_away(request, refusal)
        finally:
            passage.close()

    def process_view(self, request: Any, view: Any, *_: Any) -> HttpResponseBase | None:
        name, is_post = request.resolver_match.view_name, request.method == "POST"
        try:
            if is_post and name in PASSWORD_VIEWS:
                request.passage.join(self._heavy["passwords"], client_address(request))
            elif name in HEAVY_VIEWS or (is_post and body_limit(view) > MAX_BODY_BYTES):
                self._join_own_lane(request)
            else:
                return None
            request.passage.work(HEAVY_WAIT_SECONDS)
        except Refusal as refusal:
            return _turn_away(request, refusal)
        return None

    def _join_own_lane(self, request: Any) -> None:
        user = _token_holder(request) or request.user
        name = "staff" if user.is_staff else "players" if user.pk else "visitors"
        request.passage.allows_long_statements = user.is_staff
        request.passage.join(self._heavy[name], user.pk or client_address(request))


def _token_holder(request: Any) -> Any:
    try:
        found = request.path.startswith(API_PREFIX) and TokenAuthentication().authenticate(request)
    except AuthenticationFailed:
        return None
    return found[0] if found else None


def _turn_away(request: Any, refusal: Refusal) -> HttpResponseBase:
    request.passage.close()
    drain(request)
    return refusal_response(request, refusal)
