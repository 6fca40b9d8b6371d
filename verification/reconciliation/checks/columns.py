"""Reads many rows as NumPy columns, trusting none of their values.

The database packs each column into one value, because a Python tuple for each row would cost
more than all the checks together. Every read is one short statement.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import psycopg
from django.db import connection

from games.storage.statements import fetch
from verification.reconciliation.checks.wagers import Ints, Mask

# Stands for NULL and, on SQLite, for anything else that is not an integer.
UNREADABLE = -1
BEFORE, DURING, AFTER = range(3)
# PostgreSQL counts its microseconds from the year 2000.
_POSTGRESQL_EPOCH = 946_684_800 * 10**6


@dataclass(frozen=True, slots=True)
class Scope:
    """Some rounds, as they stood in a period: a range of ids, or those listed."""

    starts_at: datetime
    ends_at: datetime
    ids: range | list[int]

    def holds(self, column: str) -> str:
        if isinstance(self.ids, range):
            return f"{column} BETWEEN {self.ids.start:d} AND {self.ids.stop - 1:d}"
        return f"{column} IN ({', '.join(f'{pk:d}' for pk in self.ids)})"

    @property
    def bounds(self) -> dict[str, datetime]:
        return {"start": self.starts_at, "end": self.ends_at}


class Text(str):
    """Marks a column of text, which is read as a list of bytes."""


class Uuid(str):
    """Marks a column of UUIDs, which is read as a row of two integers for each."""


def integer(column: str) -> str:
    if connection.vendor == "sqlite":
        return f"CASE typeof({column}) WHEN 'integer' THEN {column} ELSE {UNREADABLE} END"
    return f"COALESCE({column}, {UNREADABLE})"


class Moment(str):
    """Marks a column of times, which is read as microseconds since 1970, as a seal has them."""


def microseconds(column: str) -> str:
    """Since 1970."""
    if connection.vendor == "sqlite":
        seconds = f"strftime('%%s', substr({column}, 1, 19))"
        return (
            f"COALESCE({seconds} * 1000000 + CAST(substr({column}, 21) AS INTEGER), {UNREADABLE})"
        )
    # Not `extract`, which computes in decimals. A double holds microseconds until the year 2255.
    return f"COALESCE(CAST(date_part('epoch', {column}) * 1000000 AS bigint), {UNREADABLE})"


def choice(column: str, options: Iterable[str]) -> str:
    """A value's place among the options, which are the code's own constants."""
    return first_true(f"{column} = '{option}'" for option in options)


def first_true(conditions: Iterable[str]) -> str:
    cases = " ".join(f"WHEN {test} THEN {place}" for place, test in enumerate(conditions))
    return f"CASE {cases} ELSE {UNREADABLE} END"


def period(column: str) -> str:
    """Whether a moment is before, during or after the scope's period. NULL is after."""
    return (
        f"CASE WHEN {column} < %(start)s THEN {BEFORE} "
        f"WHEN {column} < %(end)s THEN {DURING} ELSE {AFTER} END"
    )


def read(scope: Scope, table: str, round_column: str, **columns: str) -> list[Any]:
    """The round's id and these columns, for a table's rows in the scope, in any order."""
    selected = [integer(round_column), *columns.values()]
    packed = ", ".join(map(_packed, selected))
    query = f"SELECT {packed} FROM {table} WHERE {scope.holds(round_column)}"
    return list(map(_unpacked, selected, _fetch_packed(query, scope.bounds)))


def read_one_each(scope: Scope, ids: Ints, table: str, **columns: str) -> list[Ints]:
    """Columns of a table that has one row for each round, in the order of the sorted `ids`."""
    stored_ids, *stored = read(scope, table, "round_id", **columns)
    places, found = locate(ids, stored_ids)
    values = np.full((len(columns), len(ids)), UNREADABLE)
    values[:, places] = [column[found] for column in stored]
    return list(values)


def locate(ids: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """Which of `wanted` are among the sorted `ids`, and the places of those that are."""
    if not len(ids):
        return np.empty(0, dtype=np.int64), np.zeros(len(wanted), dtype=bool)
    places = np.minimum(np.searchsorted(ids, wanted), len(ids) - 1)
    found = ids[places] == wanted
    return places[found], found


def total_by(places: Ints, values: Ints, size: int) -> Ints:
    """Integer sums: `np.bincount` would pass money through floats."""
    totals = np.zeros(size, dtype=np.int64)
    np.add.at(totals, places, values)
    return totals


def as_bytes(*numbers: Ints, then: bytes = b"") -> list[bytes]:
    """For each row, `keyring.sealed_numbers` of these columns, and `then`."""
    packed = np.column_stack(numbers).astype(">i8").view(np.uint8)
    rows = np.hstack([packed, np.tile(np.frombuffer(then, np.uint8), (len(packed), 1))])
    return rows.view(f"V{rows.shape[1]}").ravel().tolist()


@contextmanager
def lenient_text() -> Iterator[None]:
    """SQLite can hold text that is not UTF-8, and would fail any query that returns some."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    sqlite = connection.connection
    strict, sqlite.text_factory = sqlite.text_factory, lambda text: text.decode(errors="replace")
    try:
        yield
    finally:
        sqlite.text_factory = strict


def _packed(column: str) -> str:
    on_sqlite = connection.vendor == "sqlite"
    if isinstance(column, Text):
        spaceless = f"COALESCE(replace({column}, ' ', '?'), '?')"
        if on_sqlite:
            # An older SQLite would end the whole column at one value's NUL.
            whole = f"CASE WHEN instr(CAST({column} AS BLOB), x'00') THEN '?' ELSE {spaceless} END"
            return f"CAST(group_concat({whole} || ' ', '') AS BLOB)"
        return f"textsend(string_agg({spaceless}, ' ') || ' ')"
    if isinstance(column, Uuid):
        if on_sqlite:
            is_hex = f"length(CAST({column} AS BLOB)) = 32 AND {column} NOT GLOB '*[^0-9a-f]*'"
            whole = f"typeof({column}) = 'text' AND length({column}) = 32 AND {is_hex}"
            return f"group_concat(CASE WHEN {whole} THEN {column} ELSE '{'0' * 32}' END, '')"
        return f"string_agg(uuid_send(COALESCE({column}, '{'0' * 32}')), NULL)"
    if isinstance(column, Moment):
        if on_sqlite:
            return f"group_concat({microseconds(column)})"
        return f"string_agg(timestamptz_send(COALESCE({column}, 'epoch')), NULL)"
    return f"group_concat({column})" if on_sqlite else f"string_agg(int8send({column}), NULL)"


def _unpacked(column: str, packed: Any) -> Any:
    if isinstance(column, Text):
        return (packed or b"").split(b" ")[:-1]
    if isinstance(column, Uuid):
        raw = bytes.fromhex(packed) if isinstance(packed, str) else packed or b""
        return np.frombuffer(raw, ">i8").astype(np.int64).reshape(-1, 2)
    if packed is None:
        return np.empty(0, dtype=np.int64)
    if isinstance(packed, str):
        return np.fromstring(packed, dtype=np.int64, sep=",")
    values = np.frombuffer(packed, ">i8").astype(np.int64)
    return values + _POSTGRESQL_EPOCH if isinstance(column, Moment) else values


def _fetch_packed(query: str, params: Mapping[str, Any]) -> tuple[Any, ...]:
    if connection.vendor == "sqlite":
        return fetch(query, params)[0]
    # Django's own cursor cannot ask for binary results.
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(query, params, binary=True).fetchall()[0]
