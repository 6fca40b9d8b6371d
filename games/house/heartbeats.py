"""Whether beat, the broker and a worker are all doing their jobs."""

from datetime import datetime, timedelta

from games.house.models import Heartbeat
from games.storage import clock

QUEUES = ("main", "odds")
SILENT_AFTER = timedelta(minutes=2)


def record_heartbeat(*, queue: str) -> None:
    Heartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": clock.now()})


def last_seen() -> dict[str, datetime | None]:
    seen = dict(Heartbeat.objects.values_list("queue", "seen_at"))
    return {queue: seen.get(queue) for queue in QUEUES}


def is_recent(seen_at: datetime | None) -> bool:
    return seen_at is not None and clock.now() - seen_at < SILENT_AFTER
