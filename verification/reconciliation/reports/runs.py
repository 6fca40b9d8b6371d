"""Reconciling on workers. A run and its parts are rows, and a message only points at one.

Days go one at a time and oldest first, because each builds on the reports before it.
"""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import QuerySet

from games.storage import clock
from verification.reconciliation.checks import parts
from verification.reconciliation.checks.result import Result
from verification.reconciliation.models import Part, Run
from verification.reconciliation.reports import schedule
from verification.reconciliation.reports.assembly import make_report
from verification.reconciliation.reports.days import store

logger = logging.getLogger(__name__)

# Enough to keep eight worker processes busy, and few enough that a reveal never waits long.
PARTS_IN_FLIGHT = 8
# After this long, a message counts as lost, and so does a worker that has not renewed its claim.
PATIENCE = timedelta(seconds=20)
# A task takes up no further part after this long, so that other tasks get their turn.
SHIFT = timedelta(seconds=6)


def advance() -> list[int]:
    """Stores a finished run and plans the next. Returns the parts to send messages for."""
    while run := _current_run():
        if not run.parts.exists():
            _plan(run)
        if run.parts.filter(result=None).exists():
            return _parts_to_send(run)
        if not _finish(run):
            break
    return []


def do_part(part_id: int) -> bool:
    """Does a part, unless it is done or another worker has it. Says whether it did.

    For the length of a shift it goes on to the run's next parts, several at a time as the command
    does them.
    """
    if (first := _claim(Part.objects.filter(pk=part_id))) is None:
        return False
    # Another connection would not see what this one's transaction sees.
    if connection.in_atomic_block:
        _do(first)
        return True
    shift_ends = time.monotonic() + SHIFT.total_seconds()

    def next_part() -> Part | None:
        return _claim(first.run.parts.all()) if time.monotonic() < shift_ends else None

    def work(given: Part | None) -> None:
        try:
            part = given or next_part()
            while part:
                _do(part)
                part = next_part()
        finally:
            connection.close()

    with ThreadPoolExecutor(parts.THREADS) as threads:
        list(threads.map(work, [first, *[None] * (parts.THREADS - 1)]))
    return True


def _claim(among: QuerySet[Part]) -> Part | None:
    """The first of these that is neither done nor in another's hands."""
    now = clock.now()
    free = among.filter(result=None, claimed_until__lte=now)
    for part in free.select_related("run").order_by("number")[:PARTS_IN_FLIGHT]:
        if free.filter(pk=part.pk).update(claimed_until=now + PATIENCE):
            return part
    return None


def _do(part: Part) -> None:
    with _renewing_claim(part.pk):
        result = parts.do(part.work, part.run.starts_at, part.run.ends_at)
    Part.objects.filter(pk=part.pk, result=None).update(result=result.to_bytes())


def _current_run() -> Run | None:
    run = Run.objects.order_by("date").first()
    if run and run.parts.exists():
        return run
    due = next(schedule.due_runs(until=run.date - schedule.ONE_DAY if run else None), None)
    if due is None:
        return run
    with suppress(IntegrityError), transaction.atomic():
        due.save()
    return Run.objects.order_by("date").first()


def _plan(run: Run) -> None:
    now, thorough = clock.now(), schedule.follows_a_failure(run.date)
    planned = [
        Part(run=run, number=number, work=work, sent_until=now, claimed_until=now)
        for number, work in enumerate(parts.plan(run.starts_at, run.ends_at, thorough=thorough))
    ]
    with transaction.atomic():
        # Another worker may have planned the run meanwhile, or even finished it.
        if Run.objects.select_for_update().filter(pk=run.pk).first() and not run.parts.exists():
            Part.objects.bulk_create(planned)


def _parts_to_send(run: Run) -> list[int]:
    now = clock.now()
    front = run.parts.filter(result=None).order_by("number").defer("work")[:PARTS_IN_FLIGHT]
    return [
        part.pk
        for part in front
        if max(part.sent_until, part.claimed_until) <= now
        # Matching the old value leaves the sending to one of several who get here at once.
        and Part.objects.filter(pk=part.pk, sent_until=part.sent_until).update(
            sent_until=now + PATIENCE
        )
    ]


def _finish(run: Run) -> bool:
    """False if another process has finished the run, and so is the one to go on."""
    ids = list(run.parts.order_by("number").values_list("pk", flat=True))
    if not ids:
        return False
    stored = Part.objects.values_list("result", flat=True)
    try:
        report = make_report(run, (Result.from_bytes(stored.get(pk=pk) or b"") for pk in ids))
    except Part.DoesNotExist:
        return False
    store(report)
    # Left over only if the same version had been stored before this run was saved.
    Run.objects.filter(pk=run.pk).delete()
    logger.info("%s: %s, %d rounds.", report, report.status, report.rounds_replayed)
    return True


@contextmanager
def _renewing_claim(part_id: int) -> Iterator[None]:
    """Tells a slow part from a killed worker, so that no part ties up a second process."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(PATIENCE.total_seconds() / 4):
            with suppress(DatabaseError):
                Part.objects.filter(pk=part_id).update(claimed_until=clock.now() + PATIENCE)
            connection.close()

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        finished.set()
        renewer.join()
