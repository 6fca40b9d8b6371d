"""Reconciling a large day in one process and on two workers, and downloading its rounds."""

import hashlib
import hmac
import json
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.installation import Installation
from benchmarks.report import Row
from benchmarks.servers import Postgres, Redis, wait_for
from config import startup

PLAYERS = 1000
REPEATS = 3
_MB = 2**20

Measured = dict[str, Any]


@dataclass(frozen=True, slots=True)
class House:
    """An installation that holds one day of play."""

    installation: Installation
    rounds: int
    day: str

    def measure(self, step: str) -> Measured:
        """Runs one of `_STEPS` in a process of its own, whose memory is then the step's."""
        return json.loads(self.installation.module("benchmarks.reconciliation", step, self.day))


def run(*, quick: bool) -> list[Row]:
    small, large = (10_000, 100_000) if quick else (100_000, 1_000_000)
    with (
        tempfile.TemporaryDirectory(prefix="fairhouse-bench-") as name,
        Postgres() as postgres,
        Redis(Path(name)) as redis,
    ):
        folder = Path(name)
        houses = [
            _house(
                folder / str(rounds),
                rounds,
                DATABASE_URL=postgres.create_database(f"day_of_{rounds}"),
                CELERY_BROKER_URL=redis.url,
            )
            for rounds in (small, large)
        ]
        on_sqlite = _house(folder / "sqlite", small)
        alone = [house.measure("alone") for house in houses]
        rows = [
            *_one_process_rows(*alone),
            _speed_row(on_sqlite.measure("alone"), "SQLite"),
            _workers_row(houses[1], alone[1]),
            _download_row(*houses),
        ]
    # A quick day is two or three parts: too few to share evenly, or to fill a part's memory.
    return [replace(row, target="", met=None) for row in rows] if quick else rows


def _house(folder: Path, rounds: int, **variables: str) -> House:
    # Closed for certain, and recent, so that workers have few empty days to catch up.
    day = (datetime.now(UTC) - timedelta(days=1, minutes=10)).date()
    house = House(Installation(folder, **variables), rounds, str(day))
    house.installation.module(
        "benchmarks.preload", house.day, f"--players={PLAYERS}", f"--rounds={rounds}"
    )
    return house


def _speed_row(measured: Measured, database: str, least: float | None = None) -> Row:
    rate = measured["rounds"] / measured["seconds"]
    ratio = rate / measured["digests_per_second"]
    return Row(
        work=f"Reconcile {measured['rounds']:,} rounds, one process, {database}",
        measured=f"{rate:,.0f} rounds/s",
        baseline=f"{measured['digests_per_second']:,.0f} hmac.digest/s",
        ratio=f"{ratio:.1%}",
        target=f"at least {least:.0%}" if least else "",
        met=ratio >= least if least else None,
    )


def _one_process_rows(small: Measured, large: Measured) -> list[Row]:
    growth = large["seconds"] / small["seconds"]
    memory = large["peak_mb"] / small["peak_mb"]
    return [
        _speed_row(large, "PostgreSQL", least=0.2),
        Row(
            work="Reconcile ten times the rounds: time",
            measured=f"{large['seconds']:.2f} s",
            baseline=f"{small['seconds']:.2f} s for {small['rounds']:,}",
            ratio=f"{growth:.1f}×",
            target="linear: at most 11×",
            met=growth <= 11,
        ),
        Row(
            work="Reconcile ten times the rounds: peak memory",
            measured=f"{large['peak_mb']:.0f} MB",
            baseline=f"{small['peak_mb']:.0f} MB for {small['rounds']:,}",
            ratio=f"{memory:.2f}×",
            target="under 300 MB, and flat: at most 1.25×",
            met=large["peak_mb"] < 300 and memory <= 1.25,
        ),
    ]


def _workers_row(house: House, alone: Measured) -> Row:
    measured = []
    for count in (1, 2):
        with ExitStack() as workers:
            for _ in range(count):
                workers.enter_context(house.installation.background("worker", "--concurrency=1"))
            measured.append(house.measure("workers"))
    one, two = measured
    same = alone["reports"] == one["reports"] == two["reports"] and len(one["reports"]) == 1
    gain = one["seconds"] / two["seconds"]
    return Row(
        work=f"Reconcile {house.rounds:,} rounds on two Celery workers",
        measured=f"{two['seconds']:.2f} s, {'an identical' if same else 'a DIFFERENT'} report",
        baseline=f"{one['seconds']:.2f} s on one; a second bare loop gains {_bare_gain():.2f}×",
        ratio=f"{gain:.2f}×",
        target="at least 1.4×, identical",
        met=gain >= 1.4 and same,
    )


def _bare_gain() -> float:
    """What this machine gives a second process: two threads of one core fall far short of 2."""
    with ProcessPoolExecutor(2) as pool:

        def rate(count: int) -> float:
            loops = [pool.submit(_digests_per_second) for _ in range(count)]
            return sum(loop.result() for loop in loops)

        return median(rate(2) / rate(1) for _ in range(REPEATS))


def _download_row(small: House, large: House) -> Row:
    before, after = _download(small), _download(large)
    memory = after["peak_mb"] / before["peak_mb"]
    return Row(
        work=f"Download {large.rounds:,} rounds as CSV",
        measured=f"{after['size_mb']:.0f} MB in {after['seconds']:.1f} s, the first bytes after "
        f"{after['first_seconds']:.2f} s; server peak {after['peak_mb']:.0f} MB",
        baseline=f"{before['peak_mb']:.0f} MB for {small.rounds:,}",
        ratio=f"{memory:.2f}×",
        target="streamed, and flat: at most 1.25×",
        met=memory <= 1.25 and after["first_seconds"] < after["seconds"] / 4,
    )


def _download(house: House) -> Measured:
    headers = {"Authorization": f"Token {house.measure('token')['token']}"}
    with house.installation.web() as web:
        url = f"{web.url}/api/v1/reconciliations/download/?date={house.day}&table=rounds&format=csv"
        started, arrivals, size, rounds = time.perf_counter(), [], 0, 0
        with urlopen(Request(url, headers=headers), timeout=60) as reply:
            while lines := reply.readlines(_MB):
                arrivals.append(time.perf_counter() - started)
                size += sum(map(len, lines))
                rounds += sum(line[:1].isdigit() for line in lines)
        if rounds != house.rounds:
            raise RuntimeError(f"The file has {rounds} rounds, not {house.rounds}.")
        return {
            "seconds": arrivals[-1],
            "first_seconds": arrivals[0],
            "size_mb": size / _MB,
            "peak_mb": _peak_mb(*web.descendants(), web.process.pid),
        }


def _peak_mb(*pids: int | str) -> float:
    """Of the largest of these processes."""
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in pids]
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


# The steps below run inside an installation, and import what needs Django once it is loaded.


def _alone(day: date) -> Measured:
    from verification.reconciliation.checks import batches
    from verification.reconciliation.reports.days import reconcile_day

    seconds, rates, reports = [], [], []
    for _ in range(REPEATS):
        batches.open_seed.cache_clear()  # Each run decrypts the seeds, as a night's does.
        rates.append(_digests_per_second())
        started = time.perf_counter()
        reports.append(reconcile_day(day=day))
        seconds.append(time.perf_counter() - started)
    return {
        "rounds": reports[0].rounds_replayed,
        "seconds": median(seconds),
        "digests_per_second": median(rates),
        "peak_mb": _peak_mb("self"),
        "reports": _distinct(reports),
    }


def _workers(day: date) -> Measured:
    from verification.reconciliation import tasks
    from verification.reconciliation.models import Report, Run
    from verification.reconciliation.reports import schedule

    def rerun() -> float:
        schedule.next_run(day).save()
        started = time.time()
        tasks.reconcile_due_days.delay()
        wait_for(lambda: not Run.objects.exists(), "the report", seconds=600)
        return Report.objects.filter(date=day).latest("version").created_at.timestamp() - started

    import_module("config.celery")
    # The first run is not timed: it waits for the workers to start.
    seconds = [rerun() for _ in range(1 + REPEATS)][1:]
    return {"seconds": median(seconds), "reports": _distinct(Report.objects.filter(date=day))}


def _token(_: date) -> Measured:
    from games.players.models import Player
    from games.players.tokens import issue_token

    staff = Player.objects.create_superuser("benchmark")
    return {"token": issue_token(player_id=staff.pk)}


def _digests_per_second() -> float:
    """The bare loop: even its messages are made beforehand."""
    key, digest = b"5" * 64, hmac.digest
    messages = [b"0123456789abcdef-%d-0" % nonce for nonce in range(1000)] * 500
    started = time.perf_counter()
    for message in messages:
        digest(key, message, "sha256")
    return len(messages) / (time.perf_counter() - started)


def _distinct(reports: Iterable[Any]) -> list[str]:
    """A fingerprint for each different report among these."""
    contents = set()
    for report in reports:
        if report.status == "failed":
            raise RuntimeError(f"The loaded day failed: {report.findings[:3]}")
        stated = [report.status, report.rounds_replayed, report.figures, report.findings]
        contents.add(json.dumps(stated, sort_keys=True))
    return sorted(hashlib.sha256(content.encode()).hexdigest() for content in contents)


_STEPS = {"alone": _alone, "workers": _workers, "token": _token}

if __name__ == "__main__":
    startup.load_django()
    print(json.dumps(_STEPS[sys.argv[1]](date.fromisoformat(sys.argv[2]))))
