"""Pricing a form: at once if that is quick, otherwise as a job for the odds worker.

A job's state is in its row. A lost message is sent again by the sweep, and a repeated one finds
the job already claimed.
"""

import json
import logging
import time
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from celery import current_app
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from games.bonus import results
from games.bonus.base_forms import LabForm
from games.bonus.engine.limits import TooMuchWork
from games.bonus.forms import FORMS
from games.bonus.models import PENDING, JobStatus, Pricing
from games.core.refusals import Code, Refusal
from games.storage import clock

logger = logging.getLogger(__name__)

MAX_PENDING_PER_OWNER = 5
MAX_PENDING = 100
MAX_ATTEMPTS = 3
RESEND_AFTER = timedelta(seconds=50)
LOST_AFTER = timedelta(minutes=3)
_REPORT_EVERY_SECONDS = 0.5
_MOST_WINS_STORED_AT_ONCE = 100_000
_CUT_OFF = (
    f"The work on this bonus was cut off {MAX_ATTEMPTS} times. Send it again, or make it smaller."
)


class _Superseded(Exception):
    """The job was cancelled, or given to another attempt."""


def submit(*, form: LabForm, owner_id: int | None) -> Pricing | None:
    """The finished or queued pricing; None if the form has errors to show."""
    # The worker starts from what was sent, so that its passport has the same notes on the file.
    queue = partial(
        enqueue, form=form.slug, entries=dict(form.entries), upload=form.upload, owner_id=owner_id
    )
    try:
        if form.is_long_to_read():
            return queue()
        if not form.is_valid():
            return None
        try:
            priced = results.work_out(form.source, form.question)
            if len(priced.distribution.wins) > _MOST_WINS_STORED_AT_ONCE:
                raise TooMuchWork
        except TooMuchWork:
            return queue()
    except Refusal as refusal:
        form.refuse(refusal.detail)
        return None
    finished = results.finished_fields(priced)
    with transaction.atomic():
        pricing = Pricing.objects.create(
            owner_id=owner_id, form=form.slug, entries_json=json.dumps(form.entries), **finished
        )
        results.store_distribution(pricing, priced, keep_alive=lambda: None)
    return pricing


def enqueue(
    *, form: str, entries: dict[str, str], upload: bytes | None = None, owner_id: int | None
) -> Pricing:
    pending = Pricing.objects.filter(status__in=PENDING)
    if pending.filter(owner_id=owner_id).count() >= MAX_PENDING_PER_OWNER:
        whose = "You have" if owner_id else "Visitors who are not signed in have"
        detail = f"{whose} {MAX_PENDING_PER_OWNER} long jobs waiting. Let one of them finish."
        raise Refusal(Code.THROTTLED, detail, retry_after_seconds=10)
    if pending.count() >= MAX_PENDING:
        detail = "The odds lab has a long queue. Try again in a few minutes."
        raise Refusal(Code.THROTTLED, detail, retry_after_seconds=120)
    pricing = Pricing.objects.create(
        owner_id=owner_id, form=form, entries_json=json.dumps(entries), upload=upload
    )
    transaction.on_commit(lambda: _nudge(pricing.id))
    return pricing


def run(*, pricing_id: str) -> None:
    queued = Pricing.objects.filter(id=pricing_id, status=JobStatus.QUEUED)
    if not (pricing := queued.first()):
        return
    claimed = queued.filter(attempts=pricing.attempts).update(
        status=JobStatus.RUNNING, attempts=F("attempts") + 1, heard_at=clock.now()
    )
    if not claimed:
        return
    attempt = _Attempt(pricing)
    try:
        attempt.run()
    except (_Superseded, IntegrityError):  # A part cannot be stored for a deleted job.
        logger.info("Gave up %s: it was cancelled or handed on.", pricing)


def revive_lost_jobs() -> None:
    now = clock.now()
    silent = Pricing.objects.filter(status=JobStatus.RUNNING, heard_at__lt=now - LOST_AFTER)
    silent.filter(attempts__gte=MAX_ATTEMPTS).update(**_failure(Code.INVALID_BONUS, _CUT_OFF))
    silent.update(status=JobStatus.QUEUED, progress=0)
    waiting = Pricing.objects.filter(status=JobStatus.QUEUED, heard_at__lt=now - RESEND_AFTER)
    for pricing_id in list(waiting.order_by("created_at").values_list("id", flat=True)):
        waiting.filter(id=pricing_id).update(heard_at=now)
        _nudge(pricing_id)


class _Attempt:
    def __init__(self, pricing: Pricing) -> None:
        self.pricing = pricing
        self.row: QuerySet[Pricing] = Pricing.objects.filter(
            id=pricing.id, status=JobStatus.RUNNING, attempts=pricing.attempts + 1
        )
        self.reported_at = 0.0

    def run(self) -> None:
        upload = self.pricing.upload
        form = FORMS[self.pricing.form](
            self.pricing.entries, None if upload is None else bytes(upload)
        )
        try:
            if not form.is_valid():
                first_error = next(iter(form.errors.values()))[0]
                raise Refusal(Code.INVALID_BONUS, str(first_error))
            priced = results.work_out(form.source, form.question, self.report)
        except Refusal as refusal:
            outcome = _failure(refusal.code, refusal.detail)
        else:
            results.store_distribution(self.pricing, priced, keep_alive=lambda: self.report(1))
            outcome = results.finished_fields(priced) | {"upload": None}
        self.row.update(entries_json=json.dumps(form.entries), **outcome)

    def report(self, share: float) -> None:
        if time.monotonic() - self.reported_at < _REPORT_EVERY_SECONDS:
            return
        self.reported_at = time.monotonic()
        if not self.row.update(progress=round(min(share, 0.99), 3), heard_at=clock.now()):
            raise _Superseded


def _failure(code: Code, detail: str) -> dict[str, Any]:
    return {
        "status": JobStatus.FAILED,
        "refusal_code": code,
        "refusal_detail": detail,
        "upload": None,
    }


def _nudge(pricing_id: UUID) -> None:
    try:
        # One try: the request must not wait for a broker that is down.
        with current_app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            current_app.send_task(
                "games.bonus.tasks.run_job", [str(pricing_id)], connection=connection, retry=False
            )
    except Exception as error:  # Each kind of broker has its own errors.
        logger.warning("Pricing %s waits for the next sweep: %s", pricing_id, error)
