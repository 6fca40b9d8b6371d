"""The drill's clients: they play, retry with their idempotency keys, and remember every reply."""

import random
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from benchmarks.client import Client
from benchmarks.measured_house.bonus_game import PURCHASE, PURCHASES

PROMPT_SECONDS = 15
_MOST_ACTIONS = 100_000
_MOST_TRIES = 600
_FACES = ("omote", "ura")


class DrillFailure(Exception):
    """The house broke a promise."""


class Caller(threading.Thread):
    """Takes turns until told to stop."""

    def __init__(self, number: int, ports: Sequence[int]) -> None:
        super().__init__(daemon=True)
        self.client = Client(ports[number % len(ports)])
        self.actions = self.retries = 0
        self.longest_wait_seconds = 0.0
        self.failure: Exception | None = None
        self.should_stop = threading.Event()
        self._ports = ports
        self._chance = random.Random(number)

    def run(self) -> None:
        try:
            while self.actions < _MOST_ACTIONS and not self.should_stop.wait(0.02):
                self._take_a_turn()
        except Exception as error:
            self.failure = error

    def send(self, route: str, body: dict[str, Any]) -> Any:
        """Sends one action until a server answers it. Any refusal means that state was lost."""
        key = uuid.uuid4().hex
        for _ in range(_MOST_TRIES):
            sent = time.monotonic()
            try:
                reply = self.client.post(f"/api/v1/{route}", body, key=key)
                if reply.status != 503:
                    break
            except OSError:
                pass
            finally:
                self.longest_wait_seconds = max(self.longest_wait_seconds, time.monotonic() - sent)
            self.retries += 1
            self.client.close()
            self.client.port = self._chance.choice(self._ports)
            time.sleep(0.1)
        else:
            raise DrillFailure(f"{route} got no answer in {_MOST_TRIES} tries.")
        if reply.status >= 300:
            raise DrillFailure(f"{route} gave {reply.status}: {reply.body[:200]!r}")
        self.actions += 1
        return reply.json()

    def read(self, route: str) -> Any:
        # A fresh connection: the last one may have led to a server that was killed since.
        self.client.close()
        return self.client.get(f"/api/v1/{route}").json()

    def problems(self) -> Iterator[str]:
        if self.failure:
            yield str(self.failure)
        if self.longest_wait_seconds > PROMPT_SECONDS:
            yield f"An action had neither answer nor 503 for {self.longest_wait_seconds:.1f} s."

    def _take_a_turn(self) -> None:
        raise NotImplementedError


class Gambler(Caller):
    def __init__(
        self, number: int, ports: Sequence[int], visit: dict[str, str] | None = None
    ) -> None:
        """`visit` holds the headers of a partner's player. Without it, the gambler signs up."""
        super().__init__(number, ports)
        if visit:
            self.client.headers |= visit
        else:
            self.client.sign_up(f"drilled{number}")
        self.paid_in = Decimal(self.read("me/")["balance"])
        self.acknowledged: dict[str, dict[str, Any]] = {}
        self.ride: dict[str, Any] | None = None

    def open_a_ride(self) -> None:
        while self.ride is None:
            self.act("koban/rides/", {"stake": "0.10", "call": self._chance.choice(_FACES)})

    def ride_on(self) -> None:
        if self.ride:
            body = {"call": self._chance.choice(_FACES), "flip": len(self.ride["flips"]) + 1}
            self.act(f"koban/rides/{self.ride['id']}/flips/", body)

    def cash_out(self) -> None:
        if self.ride:
            self.act(f"koban/rides/{self.ride['id']}/cashout/", {})

    def act(self, route: str, body: dict[str, Any]) -> None:
        if "id" in (record := self.send(route, body)):
            del record["receipt"]  # The lists that it will be held against have none.
            self.acknowledged[record["id"]] = record
            if record["game"] == "koban":
                self.ride = record if record["status"] == "open" else None

    def problems(self) -> Iterator[str]:
        """Each way in which the house's record differs from what this player was told."""
        yield from super().problems()
        stored = list(self._stored_rounds())
        times_stored = Counter(record["id"] for record in stored)
        for round_id in self.acknowledged:
            if times_stored[round_id] != 1:
                yield f"Acknowledged round {round_id} is stored {times_stored[round_id]} times."
        for record in stored:
            if record != self.acknowledged.get(record["id"]):
                yield f"Round {record['id']} is not as it was acknowledged, or never was."
        me = self.read("me/")
        net = sum(
            Decimal(r["payout"] or 0) - Decimal(r["stake"]) for r in self.acknowledged.values()
        )
        if Decimal(me["balance"]) != self.paid_in + net:
            yield f"A balance is {me['balance']}, not {self.paid_in + net}."
        if me["open_ride"] != self.ride:
            yield "An open ride is not where its player left it."

    def _take_a_turn(self) -> None:
        roll = self._chance.random()
        if roll < 0.15:
            self.act(PURCHASES, PURCHASE)
        elif roll < 0.5:
            self.act("roulette/spins/", {"bets": [{"key": "ev:red", "stake": "0.10"}]})
        elif self.ride:
            self.ride_on() if roll < 0.8 else self.cash_out()
        elif roll < 0.98:
            self.open_a_ride()
        else:
            self.act("seeds/rotate/", {"client_seed": uuid.uuid4().hex})

    def _stored_rounds(self) -> Iterator[dict[str, Any]]:
        route = "rounds/?page_size=200"
        while route:
            page = self.read(route)
            yield from page["results"]
            route = (page["next"] or "").partition("/api/v1/")[2]
