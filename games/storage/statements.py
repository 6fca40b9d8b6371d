"""Runs hand-written SQL, prepared on PostgreSQL, and still hands back model instances."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

from games.storage.postgresql.pipeline import THEN, Rows

Converter = tuple[int, Callable[..., Any], Any]


class Select:
    """`{alias}` stands for a model's columns. A row: an instance or None each, then the rest."""

    def __init__(
        self, template: str, *, new_id_for: type[Model] | None = None, **models: type[Model]
    ) -> None:
        """`{new_id}` reserves an id for a row of `new_id_for`. On SQLite it is null."""
        self._template, self._new_id_for = template, new_id_for
        self._models = models

    def __call__(self, **params: Any) -> Rows:
        return in_turn([self], **params)[0]

    def _instances(self, fetched: Rows, connection: BaseDatabaseWrapper) -> Rows:
        rows = []
        # Shared by the rows, because a join repeats its parents in each.
        instances: dict[tuple[str, Any], Model] = {}
        for values in map(list, fetched):
            for place, convert, column in self._plan[1]:
                values[place] = convert(values[place], column, connection)
            rows.append(self._row(values, instances))
        return rows

    @cached_property
    def _plan(self) -> tuple[str, list[Converter]]:
        connection = connections[DEFAULT_DB_ALIAS]
        quote = connection.ops.quote_name
        parts = {"lock": "", "new_id": "NULL"}
        if connection.vendor == "postgresql":
            parts["lock"] = "FOR NO KEY UPDATE"
            if self._new_id_for:
                parts["new_id"] = f"nextval('{self._new_id_for._meta.db_table}_id_seq')"
        columns = []
        for alias, model in self._models.items():
            fields = model._meta.concrete_fields
            parts[alias] = ", ".join(f"{alias}.{quote(str(field.column))}" for field in fields)
            columns += [field.get_col(alias) for field in fields]
        converters = [
            (place, convert, column)
            for place, column in enumerate(columns)
            for convert in (
                *connection.ops.get_db_converters(column),
                *column.get_db_converters(connection),
            )
        ]
        return self._template.format(**parts), converters

    def _row(self, values: list[Any], instances: dict[tuple[str, Any], Model]) -> tuple[Any, ...]:
        row, start = [], 0
        for alias, model in self._models.items():
            end = start + len(model._meta.concrete_fields)
            # The first column is the primary key, which only an empty join leaves null.
            pk = values[start]
            if pk is not None and (alias, pk) not in instances:
                instances[alias, pk] = model.from_db(DEFAULT_DB_ALIAS, (), values[start:end])
            row.append(instances.get((alias, pk)))
            start = end
        return (*row, *values[start:])


def in_turn(selects: Sequence[Select], **params: Any) -> list[Rows]:
    """The rows of each. One begins only when the one before it has ended, waits included."""
    connection = connections[DEFAULT_DB_ALIAS]
    fetched = execute(connection, [s._plan[0] for s in selects], _adapted(connection, params))
    return [s._instances(rows, connection) for s, rows in zip(selects, fetched, strict=True)]


def fetch(sql: str, params: Mapping[str, Any]) -> Rows:
    connection = connections[DEFAULT_DB_ALIAS]
    return execute(connection, [sql], _adapted(connection, params))[0]


def execute(connection: Any, statements: Sequence[str], params: Any) -> list[Rows]:
    """The rows of each statement. On PostgreSQL they share one round trip."""
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
        return wrap(connection.pipeline).execute(THEN.join(statements), params)
    results = []
    # Always closed: SQLite commits nothing while a cursor has rows unread.
    with connection.cursor() as cursor:
        for sql in statements:
            cursor.execute(sql, params)
            results.append(cursor.fetchall())
    return results


def _adapted(connection: BaseDatabaseWrapper, params: Mapping[str, Any]) -> dict[str, Any]:
    adapt = connection.ops.adapt_datetimefield_value
    return {name: adapt(v) if isinstance(v, datetime) else v for name, v in params.items()}
