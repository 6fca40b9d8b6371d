"""A bet's inserts and updates, with their SQL built once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import NoneType
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import CharField, Field, ForeignKey, IntegerField, Model, TextField

from games.storage.statements import execute


def insert(rows: Sequence[Model]) -> None:
    """Inserts rows of one model in one statement. They do not learn their ids."""
    if rows:
        connection = connections[DEFAULT_DB_ALIAS]
        _write(connection, type(rows[0]), *_insertion(connection, rows))


def insert_with_id(row: Model) -> None:
    """The row learns its id, at the cost of a round trip unless it comes with a reserved one."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, params = _insertion(connection, [row])
    if row.pk is not None:
        _write(connection, type(row), sql, params)
    elif connection.vendor == "postgresql":
        [[(row.pk,)]] = execute(connection, [f"{sql} RETURNING id"], params)
    else:
        # SQLite has RETURNING only from 3.35.
        with connection.cursor() as cursor:
            cursor.execute(sql, params)
            row.pk = cursor.lastrowid
    row._state.adding = False


def update(row: Model, *names: str) -> None:
    """Writes these fields of a row that the player's lock protects."""
    connection = connections[DEFAULT_DB_ALIAS]
    meta = row._meta
    fields: list[Any] = [meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    _write(
        connection,
        type(row),
        f'UPDATE {meta.db_table} SET {changes} WHERE "{meta.pk.column}" = %s',
        [*_values(connection, row, fields), row.pk],
    )


@contextmanager
def together(*, then_commit: bool = False) -> Iterator[None]:
    """Saves round trips to PostgreSQL: holds `insert` and `update` back, and sends them as one.

    They go when the block ends, or just before any other statement. Use it inside a transaction.
    `then_commit` promises that the enclosing `atomic` block ends straight after this one, so that
    the COMMIT, if that block is to send one, can travel with the writes.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "postgresql":
        yield
        return
    batch = _Batch(connection)
    outer = _batch.set(batch)
    try:
        with connection.execute_wrapper(batch.send_before):
            yield
        is_outermost = len(connection.atomic_blocks) == 1 and connection.commit_on_exit
        batch.send(*["COMMIT"] * (then_commit and is_outermost))
    finally:
        _batch.reset(outer)


class _Batch:
    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self._connection = connection
        self._held: dict[type[Model], tuple[str, list[Any]]] = {}

    def add(self, model: type[Model], sql: str, params: list[Any]) -> None:
        # The parts of one statement run in no set order, and only one of them can change a row.
        if model in self._held:
            self.send()
        self._held[model] = sql, params

    def send(self, *after: str) -> None:
        if not self._held:
            return
        held, self._held = self._held.values(), {}
        *first, last = (sql for sql, _ in held)
        named = ", ".join(f"write_{number} AS ({sql})" for number, sql in enumerate(first))
        values = [value for _, params in held for value in params]
        execute(self._connection, [f"WITH {named} {last}" if first else last, *after], values)

    def send_before(self, run: Callable[..., Any], *statement: Any) -> Any:
        self.send()
        return run(*statement)


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


def _write(
    connection: BaseDatabaseWrapper, model: type[Model], sql: str, params: list[Any]
) -> None:
    if batch := _batch.get():
        batch.add(model, sql, params)
    else:
        execute(connection, [sql], params)


def _insertion(connection: BaseDatabaseWrapper, rows: Sequence[Model]) -> tuple[str, list[Any]]:
    head, placeholders, fields = _insert_parts(type(rows[0]), has_id=rows[0].pk is not None)
    params = [value for row in rows for value in _values(connection, row, fields)]
    return head + ", ".join([placeholders] * len(rows)), params


def _values(connection: BaseDatabaseWrapper, row: Model, fields: list[Field]) -> list[Any]:
    return [
        value
        if type(value := getattr(row, field.attname)) in _plain_types(type(field))  # type: ignore[arg-type]
        else field.get_db_prep_save(value, connection)
        for field in fields
    ]


@cache
def _plain_types(kind: type[Field]) -> set[type]:
    """The types that such a field would only pass on, in five calls for each value."""
    if issubclass(kind, IntegerField | ForeignKey):
        return {int, NoneType}
    return {str, NoneType} if issubclass(kind, CharField | TextField) else set()


@cache
def _insert_parts(model: type[Model], *, has_id: bool) -> tuple[str, str, list[Field]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if has_id or field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {meta.db_table} ({columns}) VALUES ", f"({placeholders})", fields
