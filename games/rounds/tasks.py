from celery import shared_task

from games.rounds import idempotency, rotation


@shared_task
def reveal_due_pairs() -> None:
    rotation.reveal_due_pairs()


@shared_task
def rotate_due_pairs() -> None:
    rotation.rotate_due_pairs()


@shared_task
def forget_old_requests() -> None:
    idempotency.forget_old_requests()
