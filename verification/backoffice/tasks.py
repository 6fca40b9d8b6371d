from celery import shared_task

from verification.backoffice import rotations, today


@shared_task
def continue_rotations() -> None:
    rotations.continue_rotations()


@shared_task
def advance_tally() -> None:
    today.advance_tally()
