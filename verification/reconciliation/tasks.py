from celery import shared_task

from verification.reconciliation.reports import alerts, runs


@shared_task
def reconcile_due_days() -> None:
    try:
        _advance()
    finally:
        alerts.send_due_alerts()


@shared_task
def reconcile_part(part_id: int) -> None:
    if runs.do_part(part_id):
        _advance()


def _advance() -> None:
    for part_id in runs.advance():
        reconcile_part.delay(part_id)
