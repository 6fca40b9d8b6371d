"""Database connections that belong to no one thread."""

from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections


def lendable_connections(count: int) -> list[Any]:
    """A thread borrows one by putting it in `django.db.connections`. Each opens when first used."""
    made = [connections.create_connection(DEFAULT_DB_ALIAS) for _ in range(count)]
    for connection in made:
        connection.inc_thread_sharing()
    return made
