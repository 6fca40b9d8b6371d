"""Django's PostgreSQL backend, made to work through a pooler and to give up on a stalled server."""

import math
import select
from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base, operations

from games.storage.postgresql import stalls
from games.storage.postgresql.pipeline import Pipeline

LOCK_TIMEOUT = "5s"
_SET_LOCK_TIMEOUT = f"set_config('lock_timeout', '{LOCK_TIMEOUT}', false)"


class DatabaseOperations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: str, params: Any) -> str:
        if isinstance(cursor, Pipeline):
            return sql
        return super().last_executed_query(cursor, sql, params)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    pipeline: Pipeline
    # How long a web server waits for one statement while the database still answers others.
    patience_seconds = math.inf
    is_pooled = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        if not settings.FAIRHOUSE_WEB_THREADS:
            return super().get_new_connection(conn_params)
        with stalls.connecting(conn_params):
            connection = super().get_new_connection(conn_params)
        stalls.watch(connection, conn_params, lambda: self.patience_seconds)
        return connection

    def init_connection_state(self) -> None:
        super().init_connection_state()
        # Not a start-up parameter, which PgBouncer refuses or drops.
        own_choice = "lock_timeout" in self.settings_dict["OPTIONS"].get("options", "")
        query = "SELECT pg_backend_pid()" + ("" if own_choice else f", {_SET_LOCK_TIMEOUT}")
        # A pooler greets its clients with a process id of its own making.
        server_pid = self.connection.execute(query).fetchone()[0]
        self.is_pooled = server_pid != self.connection.info.backend_pid
        # Once psycopg has prepared a statement, each rollback drops the pipeline's with its own.
        self.connection.prepare_threshold = None
        # Behind a pooler, the next transaction may run on a server that has not seen a statement.
        self.pipeline = Pipeline(self.connection, may_prepare=not self.is_pooled)

    def close_if_unusable_or_obsolete(self) -> None:
        # An idle socket has something to read only if the server hung up. Looking costs no round
        # trip, unlike CONN_HEALTH_CHECKS, and spares each connection a failure after a restart.
        if self.connection and not self.connection.closed and self.autocommit:
            socket = select.poll()
            socket.register(self.connection.fileno(), select.POLLIN)
            if socket.poll(0):
                self.close()
        super().close_if_unusable_or_obsolete()

    def _set_autocommit(self, autocommit: bool) -> None:
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if self.is_pooled and not autocommit:
            with self.wrap_database_errors:
                # A query here would stop the transaction from choosing its isolation level.
                self.connection.execute(f"SET lock_timeout = '{LOCK_TIMEOUT}'")
