"""Sends several prepared statements to PostgreSQL in one round trip.

The server still runs them one after another, each on a snapshot of its own, and skips the rest
after one that fails. psycopg's own pipeline waits for the answer to BEGIN, and forgets what it
has prepared at every rollback, so this one uses its libpq layer.
"""

import re
from collections.abc import Generator, Mapping
from functools import lru_cache
from typing import Any

import psycopg
from psycopg import generators
from psycopg.adapt import AdaptersMap, PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, Format, TransactionStatus
from psycopg.pq.abc import PGconn, PGresult
from psycopg.types.numeric import Int8BinaryDumper

# Joins statements into a script.
THEN = "; /* then */ "
# Each takes memory on the server until the connection closes. Any more run unprepared.
MOST_PREPARED = 200
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?s|%%")

Rows = list[tuple[Any, ...]]
# A statement's text, and the types of its values.
_Shape = tuple[bytes, tuple[int, ...]]


class Pipeline:
    """One for each connection. Django wraps it as it would a cursor."""

    def __init__(self, connection: psycopg.Connection, *, may_prepare: bool) -> None:
        self._names: dict[_Shape, bytes] = {}
        self._spare_names = MOST_PREPARED if may_prepare else 0
        self.adapters, self.connection = AdaptersMap(connection.adapters), connection
        # In place of Django's, which is in Python. Both give UTC, the connection's zone.
        oid = psycopg.adapters.types["timestamptz"].oid
        self.adapters.register_loader(oid, psycopg.adapters.get_loader(oid, Format.TEXT))  # type: ignore[arg-type]
        # One type for every size, or a statement would be prepared again for each mix of them.
        self.adapters.register_dumper(int, Int8BinaryDumper)
        self._values = Transformer(self)

    def execute(self, script: str, params: Any) -> list[Rows]:
        """The rows of each statement."""
        statements = [self._bound(sql, names, params) for sql, names in _parsed(script)]
        with self.connection.lock:
            try:
                preparing = self._send(statements)
                results = self.connection.wait(_results(self.connection.pgconn))
            except BaseException:
                # Answers that are left unread would pass for those of the next statement.
                self.connection.close()
                raise
        for place, (shape, name) in preparing.items():
            if results[place].status == ExecStatus.COMMAND_OK:
                self._names[shape] = name
        for result in results:
            if result.status == ExecStatus.FATAL_ERROR:
                raise error_from_result(result, encoding=self.connection.info.encoding)
        answers = [result for place, result in enumerate(results) if place not in preparing]
        return [self._rows(result) for result in answers[-len(statements) :]]

    def _bound(self, sql: bytes, names: list[str], params: Any) -> tuple[_Shape, Any, Any]:
        if not names:
            return (sql, ()), None, None
        values = [params[name] for name in names] if isinstance(params, Mapping) else params
        dumped = self._values.dump_sequence(values, [PyFormat.AUTO] * len(values))
        return (sql, self._values.types or ()), dumped, self._values.formats

    def _send(self, statements: list[tuple[_Shape, Any, Any]]) -> dict[int, tuple[_Shape, bytes]]:
        """Returns what is being prepared, by the place of its result."""
        wire = self.connection.pgconn
        preparing: dict[int, tuple[_Shape, bytes]] = {}
        if self.connection.closed:
            raise psycopg.OperationalError("the connection is closed")
        if not self.connection.autocommit and wire.transaction_status == TransactionStatus.IDLE:
            statements = [((_begin(self.connection), ()), None, None), *statements]
        wire.enter_pipeline_mode()
        for place, (shape, values, formats) in enumerate(statements):
            sql, types = shape
            name = self._names.get(shape)
            if name is None and self._spare_names:
                name, self._spare_names = b"house_%d" % self._spare_names, self._spare_names - 1
                wire.send_prepare(name, sql, types)
                preparing[place + len(preparing)] = shape, name
            if name:
                wire.send_query_prepared(name, values, formats)
            else:
                wire.send_query_params(sql, values, types, formats)
        wire.pipeline_sync()
        return preparing

    def _rows(self, result: PGresult) -> Rows:
        if not result.ntuples:
            return []
        self._values.set_pgresult(result)
        rows = self._values.load_rows(0, result.ntuples, tuple)
        self._values.set_pgresult(None)
        return rows


def _begin(connection: psycopg.Connection) -> bytes:
    if level := connection.isolation_level:
        return f"BEGIN ISOLATION LEVEL {level.name.replace('_', ' ')}".encode()
    return b"BEGIN"


def _results(wire: PGconn) -> Generator[Any, Any, list[PGresult]]:
    yield from generators.send(wire)
    results: list[PGresult] = []
    while batch := (yield from generators.fetch_many(wire)):
        if batch[0].status == ExecStatus.PIPELINE_SYNC:
            wire.exit_pipeline_mode()
            return results
        results += batch
    raise psycopg.OperationalError("the server closed the connection")


@lru_cache(maxsize=512)
def _parsed(script: str) -> list[tuple[bytes, list[str]]]:
    return [_numbered(sql) for sql in script.split(THEN)]


def _numbered(sql: str) -> tuple[bytes, list[str]]:
    """The statement with $1, $2 … as its placeholders, and their names."""
    numbers: dict[str, int] = {}

    def number(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        return f"${numbers.setdefault(found[1] or str(len(numbers)), len(numbers) + 1)}"

    return _PLACEHOLDER.sub(number, sql).encode(), list(numbers)
