"""Runs a bet's statements with their SQL built once, and still hands back model instances."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model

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
        for values in map(list, fetch(sql, params)):
            for place, convert, column in converters:
                values[place] = convert(values[place], column, connection)
            rows.append(self._instances(values))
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

    def _instances(self, values: list[Any]) -> tuple[Any, ...]:
        instances, start = [], 0
        for model in self._models.values():
            end = start + len(model._meta.concrete_fields)
            # The first column is the primary key, which only an empty join leaves null.
            found = values[start] is not None
            instances.append(
                model.from_db(DEFAULT_DB_ALIAS, (), values[start:end]) if found else None
            )
            start = end
        return (*instances, *values[start:])


def fetch(sql: str, params: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    connection = connections[DEFAULT_DB_ALIAS]
    adapt = connection.ops.adapt_datetimefield_value
    adapted = {name: adapt(v) if isinstance(v, datetime) else v for name, v in params.items()}
    return _execute(connection, sql, adapted, returns_rows=True)


def insert(rows: Sequence[Model]) -> None:
    """Inserts rows of one model in one statement. They do not learn their ids."""
    if rows:
        connection = connections[DEFAULT_DB_ALIAS]
        _execute(connection, *_insertion(connection, rows))


def insert_with_id(row: Model) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    sql, params = _insertion(connection, [row])
    ((row.pk,),) = _execute(connection, f"{sql} RETURNING id", params, returns_rows=True)
    row._state.adding = False


def update(row: Model, name: str) -> None:
    """Writes one field of a row that the player's lock protects."""
    connection = connections[DEFAULT_DB_ALIAS]
    meta = row._meta
    field: Any = meta.get_field(name)
    _execute(
        connection,
        f'UPDATE {meta.db_table} SET "{field.column}" = %s WHERE "{meta.pk.column}" = %s',
        [field.get_db_prep_save(getattr(row, name), connection), row.pk],
    )


def _execute(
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


def _insertion(connection: BaseDatabaseWrapper, rows: Sequence[Model]) -> tuple[str, list[Any]]:
    head, placeholders, fields = _insert_parts(type(rows[0]))
    params = [
        field.get_db_prep_save(getattr(row, field.attname), connection)
        for row in rows
        for field in fields
    ]
    return head + ", ".join([placeholders] * len(rows)), params


@cache
def _insert_parts(model: type[Model]) -> tuple[str, str, list[Field]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {meta.db_table} ({columns}) VALUES ", f"({placeholders})", fields
