from celery import shared_task

from games.partners import launches


@shared_task
def forget_old_launches() -> None:
    launches.forget_old_launches()
