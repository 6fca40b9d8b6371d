"""Care of the SQLite broker. Redis needs none."""

import sqlite3
from contextlib import closing

from django.conf import settings

from config.celery import app
from games.house.heartbeats import QUEUES

_SQLITE_PREFIX = "sqla+sqlite:///"


def prepare_broker() -> None:
    """Creates the tables and queues, which processes that start together would race to do."""
    if settings.CELERY_BROKER_URL.startswith(_SQLITE_PREFIX):
        with app.connection_for_write() as connection:
            for queue in QUEUES:
                app.amqp.queues[queue](connection.default_channel).queue_declare()


@app.task
def prune_broker() -> None:
    """The SQLAlchemy transport only hides the messages that it has delivered."""
    if settings.CELERY_BROKER_URL.startswith(_SQLITE_PREFIX):
        path = settings.CELERY_BROKER_URL.removeprefix(_SQLITE_PREFIX)
        with closing(sqlite3.connect(path, timeout=10)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
