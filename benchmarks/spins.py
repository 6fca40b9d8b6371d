"""Spins over HTTP against an empty view, and spins and pages at ten times the rounds."""

import json
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cryptography.fernet import Fernet

from benchmarks.client import Client, Reply
from benchmarks.installation import Installation
from benchmarks.report import Row
from benchmarks.servers import Postgres, Redis

CLIENTS = 8
PLAYERS = 200
TWO_KEYS = {"bets": [{"key": "ev:red", "stake": "1.00"}, {"key": "n:17", "stake": "0.50"}]}
PAGES = {
    "history page": ("player", "/history/"),
    "admin list of rounds": ("staff", "/admin/rounds/round/"),
    "admin list of transfers": ("staff", "/admin/wallet/transfer/"),
    "admin list of players": ("staff", "/admin/players/player/"),
    "admin list of seed pairs": ("staff", "/admin/seeds/seedpair/"),
}


@dataclass(frozen=True)
class House:
    port: int
    headers: dict[str, Any]


@dataclass
class Load:
    """One kind of request to one house, measured in several turns."""

    house: House
    headers: Sequence[dict[str, str]]
    send: Callable[[Client], Reply]
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0
    errors: int = 0

    def turn(self, seconds: float, *, counted: bool = True) -> None:
        started = time.perf_counter()

        def keep_sending(headers: dict[str, str]) -> list[tuple[float, int]]:
            results = []
            with closing(Client(self.house.port, headers)) as client:
                while (sent := time.perf_counter()) < started + seconds:
                    status = self.send(client).status
                    results.append((time.perf_counter() - sent, status))
            return results

        with ThreadPoolExecutor(len(self.headers)) as threads:
            results = [one for some in threads.map(keep_sending, self.headers) for one in some]
        self.errors += sum(status >= 300 for _, status in results)
        if counted:
            self.seconds += time.perf_counter() - started
            self.latencies += [latency for latency, _ in results]

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def __str__(self) -> str:
        cuts = statistics.quantiles(self.latencies, n=100, method="inclusive")
        times = f"p50 {cuts[49] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms"
        return f"{self.rate:,.0f}/s, {times}, {self.errors} errors"


def run(*, quick: bool) -> list[Row]:
    rounds, turns = (5_000, 3) if quick else (100_000, 10)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis(folder))

        def on_postgres(name: str, size: int) -> House:
            urls = {"DATABASE_URL": postgres.create_database(name), "CELERY_BROKER_URL": redis.url}
            return stack.enter_context(_house(folder / name, size, processes=2, **urls))

        small, large = on_postgres("small", rounds), on_postgres("large", 10 * rounds)
        sqlite = stack.enter_context(_house(folder / "sqlite", rounds, processes=1))
        # The pages go first: spins add rounds, and would close the gap between the two sizes.
        growth = [
            _growth(name, _page(small, *page), _page(large, *page), rounds, turns, seconds=0.4)
            for name, page in PAGES.items()
        ]
        return [
            _against_empty_view("PostgreSQL", small, turns, target=0.12),
            _against_empty_view("SQLite", sqlite, turns, target=None),
            _growth("spins", _spins(small), _spins(large), rounds, turns, seconds=1.5),
            *growth,
        ]


@contextmanager
def _house(folder: Path, rounds: int, *, processes: int, **variables: str) -> Iterator[House]:
    settings = "benchmarks.measured_house.settings"
    # In the environment, as production has it.
    variables["FAIRHOUSE_SEED_KEYS"] = Fernet.generate_key().decode()
    installation = Installation(folder, DJANGO_SETTINGS_MODULE=settings, **variables)
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    installation.module("benchmarks.preload", yesterday, "--players", PLAYERS, "--rounds", rounds)
    headers = json.loads(installation.module("benchmarks.measured_house.visitors", CLIENTS))
    with installation.web(f"--web-processes={processes}") as server:
        yield House(server.port, headers)


def _spins(house: House) -> Load:
    def spin(client: Client) -> Reply:
        return client.post("/api/v1/roulette/spins/", TWO_KEYS, key=uuid.uuid4().hex)

    return Load(house, house.headers["tokens"], spin)


def _page(house: House, visitor: str, path: str) -> Load:
    return Load(house, [house.headers[visitor]], lambda client: client.get(path))


def _in_turns(loads: Sequence[Load], turns: int, seconds: float) -> None:
    """Taking turns spreads whatever else the machine does over both sides of a ratio."""
    for turn in range(turns + 1):
        for load in loads:
            load.turn(seconds, counted=turn > 0)


def _against_empty_view(database: str, house: House, turns: int, target: float | None) -> Row:
    spins, empty = _spins(house), Load(house, [{}] * CLIENTS, lambda client: client.get("/empty/"))
    _in_turns([spins, empty], turns, seconds=1.5)
    ratio = spins.rate / empty.rate
    return Row(
        f"Two-key spins, {CLIENTS} clients, {database}",
        str(spins),
        f"empty view: {empty}",
        f"{ratio:.1%}",
        f"at least {target:.0%}, no errors" if target else "",
        ratio >= target and not spins.errors + empty.errors if target else None,
    )


def _growth(name: str, small: Load, large: Load, rounds: int, turns: int, seconds: float) -> Row:
    _in_turns([small, large], turns, seconds)
    ratio = small.rate / large.rate
    return Row(
        f"{name.capitalize()} at {10 * rounds:,} rounds",
        str(large),
        f"at {rounds:,}: {small}",
        f"{ratio:.2f}×",
        "within 1.3×",
        ratio <= 1.3 and not small.errors + large.errors,
    )
