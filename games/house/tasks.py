from celery import shared_task

from games.house.heartbeats import record_heartbeat


@shared_task
def heartbeat(queue: str) -> None:
    record_heartbeat(queue=queue)
