from celery import shared_task

from games.koban import services


@shared_task
def cash_out_abandoned_rides() -> None:
    services.cash_out_abandoned_rides()
