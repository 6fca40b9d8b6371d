"""Checking reported days again, so that an edit of the past is found too."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from django.db import transaction

from games.notary.keyring import Keyring
from games.storage import clock
from verification.reconciliation.checks import parts
from verification.reconciliation.checks.findings import STATISTICAL, Check, Finding
from verification.reconciliation.checks.seals import NOT_OURS, usable_keys
from verification.reconciliation.models import Report, ReportStatus, Run, Visit
from verification.reconciliation.reports import days, schedule, sealing
from verification.reconciliation.reports.assembly import make_report

# Each day has its turn on every 30th night after it, which spreads the work evenly.
NIGHTS_BETWEEN_VISITS = 30
# A visit that has not finished by then is taken to have died with its worker.
_LONGEST_VISIT = timedelta(hours=1)
_REASON = "The recheck found something new."


def recheck_next_due_day() -> None:
    """One day at a time, so that the other workers stay free for reveals."""
    keys, now = usable_keys(), clock.now()
    if keys is None or Run.objects.exists() or next(schedule.due_runs(), None):
        return
    with transaction.atomic():
        # Taken in turn by sweeps that start together.
        Report.objects.select_for_update(no_key=True).only("pk").order_by("pk").first()
        visits = _visits(keys)
        if any(not v.is_finished and now - v.started_at < _LONGEST_VISIT for v in visits.values()):
            return
        reported = _reported_days()
        due = [day for day in reported if not _visited_since(visits.get(day), _turn(day))]
        # Those tried longest ago go first, so that a day which crashes holds up no other.
        due.sort(key=lambda day: visits[day].started_at.timestamp() if day in visits else 0)
        if not due:
            return
        _note_visit(due[0], keys, started_at=now, is_finished=False)
    # So all that belongs to no one day is read from the beginning as often as each day is.
    if due[0] == reported[0]:
        recheck_day(reported[-1], with_standing=True)
    recheck_day(due[0])


def overdue_days() -> list[date]:
    """Reported days that are still waiting, two nights after their turn came."""
    if not (reported := _reported_days()) or (keys := usable_keys()) is None:
        return []
    visits, lately = _visits(keys), clock.now() - timedelta(days=2)
    turns = ((day, _turn(day)) for day in reported)
    return [
        day
        for day, turn in turns
        if turn
        and max(turn, keys.sealed_since) < lately
        and not _visited_since(visits.get(day), turn)
    ]


def recheck_days(
    first: date = date.min, last: date = date.max, *, unless_since: datetime | None = None
) -> Iterator[tuple[date, list[Finding]]]:
    """Each reported day's exact findings. Skips a day that was visited since `unless_since`."""
    reported = _reported_days()
    # A day that a wrong clock has overtaken differs from its report through nobody's fault.
    days.catch_up(until=min(last, max(reported, default=date.min)))
    visits = _visits(keys) if (keys := usable_keys()) else {}
    for day in reported:
        is_fresh = unless_since and _visited_since(visits.get(day), unless_since)
        if first <= day <= last and not is_fresh:
            yield day, recheck_day(day, with_standing=day == reported[-1])


def recheck_day(day: date, *, with_standing: bool = False) -> list[Finding]:
    """The day's exact findings. A new one adds a failed version, which alerts as any does."""
    started_at = clock.now()
    run = schedule.next_run(day, reason=_REASON)
    stored = Report.objects.get(date=day, version=run.version - 1)

    def check(*, thorough: bool) -> Report:
        depth = {"with_standing": with_standing, "thorough": thorough}
        return make_report(run, parts.do_all(run.starts_at, run.ends_at, **depth))

    keys = usable_keys()
    # Or a forger could tell the recheck, in the stored findings, what not to raise.
    is_genuine = keys is None or sealing.holds(stored, keys)
    thorough = with_standing or schedule.follows_a_failure(day)
    fresh = check(thorough=thorough)
    # Only whole ledgers can say that the figures have changed.
    if is_genuine and not thorough and any(_differences(stored, fresh)):
        fresh = check(thorough=True)
    # A balance is as it is now, so only the newest day answers for it.
    fresh.findings = [f for f in fresh.findings if with_standing or f["check"] != Check.BALANCE]
    if is_genuine:
        fresh.findings += _differences(stored, fresh)
    else:
        detail = f"Version {stored.version} of the report {NOT_OURS}"
        fresh.findings.append({"check": Check.RECHECK, "detail": detail})
    found = [finding for finding in fresh.named_findings if finding["check"] not in STATISTICAL]
    if not is_genuine or set(map(_identity, found)) - set(map(_identity, stored.named_findings)):
        fresh.status = ReportStatus.FAILED
        days.store(fresh)
    if keys:
        _note_visit(day, keys, started_at=started_at, is_finished=True)
    return found


def _differences(stored: Report, fresh: Report) -> Iterator[Finding]:
    then, now = sealing.exact_figures(stored), sealing.exact_figures(fresh)
    # After a failure, the figures are expected to change as it is mended.
    if stored.status != ReportStatus.FAILED and then != now:
        changed = ", ".join(name for name in then | now if then.get(name) != now.get(name))
        detail = f"The books no longer give the figures of version {stored.version}: {changed}."
        yield {"check": Check.RECHECK, "detail": detail}
    before = Report.objects.latest_versions().filter(date__lt=stored.date).order_by("date").last()
    if before and before.ends_at != stored.starts_at:
        detail = f"This report does not start where that for {before.date} ends."
        yield {"check": Check.RECHECK, "detail": detail}


def _identity(finding: Finding) -> tuple[str, str]:
    # A round's finding is worded anew once its seed is revealed, and a balance's as play goes on.
    account = finding.get("player") if finding["check"] == Check.BALANCE else None
    return finding["check"], finding.get("round") or account or finding["detail"]


def _reported_days() -> list[date]:
    reports = Report.objects.filter(date__lte=schedule.last_closed_day())
    return list(reports.order_by("date").values_list("date", flat=True).distinct())


def _turn(day: date) -> datetime | None:
    """When the day's latest turn came. None before its first."""
    nights = (schedule.today() - day).days // NIGHTS_BETWEEN_VISITS * NIGHTS_BETWEEN_VISITS
    return clock.day_start(day + timedelta(days=nights)) if nights else None


def _visited_since(visit: Visit | None, moment: datetime | None) -> bool:
    return moment is None or bool(visit and visit.is_finished and visit.started_at >= moment)


def _visits(keys: Keyring) -> dict[date, Visit]:
    past = Visit.objects.filter(started_at__lte=clock.now())
    return {visit.date: visit for visit in past if visit.seal == _seal(visit, keys)}


def _note_visit(day: date, keys: Keyring, *, started_at: datetime, is_finished: bool) -> None:
    visit = Visit(date=day, started_at=started_at, is_finished=is_finished)
    visit.seal = _seal(visit, keys)
    # In one statement, because a double click on a month's close notes the same day twice at once.
    changing = ["started_at", "is_finished", "seal"]
    Visit.objects.bulk_create(
        [visit], update_conflicts=True, unique_fields=["date"], update_fields=changing
    )


def _seal(visit: Visit, keys: Keyring) -> int:
    return keys.seal_values("visit", str(visit.date), visit.started_at, visit.is_finished)
