"""Runs hand-written SQL, prepared on PostgreSQL, and still hands back model instances."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

Converter = tuple[int, Callable[..., Any], Any]


class Select:
    """A query from `sql.py`. A row is an instance or None per alias, then any other columns."""

    def __init__(self, template: str, **models: type[Model]) -> None:
        self._template = template
        self._models = models
        self._plan: tuple[str, list[Converter]] | None = None

    def __call__(self, **params: Any) -> list[tuple[Any, ...]]:
        connection = connections[DEFAULT_DB_ALIAS]
        self._plan = self._plan or self._compile(connection)
        sql, converters = self._plan
        rows = []
        # Shared by the rows, because a join repeats its parents in each.
        instances: dict[tuple[str, Any], Model] = {}
        for values in map(list, fetch(sql, params)):
            for place, convert, column in converters:
                values[place] = convert(values[place], column, connection)
            rows.append(self._row(values, instances))
        return rows

    def _compile(self, connection: BaseDatabaseWrapper) -> tuple[str, list[Converter]]:
        quote = connection.ops.quote_name
        parts = {"lock": "FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""}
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


def fetch(sql: str, params: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    connection = connections[DEFAULT_DB_ALIAS]
    adapt = connection.ops.adapt_datetimefield_value
    adapted = {name: adapt(v) if isinstance(v, datetime) else v for name, v in params.items()}
    return execute(connection, sql, adapted, returns_rows=True)


def execute(
    connection: BaseDatabaseWrapper, sql: str, params: Any, *, returns_rows: bool = False
) -> list[tuple[Any, ...]]:
    if connection.vendor == "postgresql":
        # Django's cursors put values into the SQL's text. This one sends them apart, which lets
        # psycopg prepare the statement, so PostgreSQL parses and plans it once per connection.
        connection.ensure_connection()
        wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
        with connection.wrap_database_errors:
            cursor = wrap(psycopg.Cursor(connection.connection))  # type: ignore[arg-type]
    else:
        cursor = connection.cursor()
    # Always closed: SQLite commits nothing while a cursor has rows unread.
    with cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if returns_rows else []
