from celery import shared_task

from verification.reviews import queueing


@shared_task
def queue_large_payouts() -> None:
    queueing.queue_large_payouts()
