"""A round as archives and replies write it, read without trusting it."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from games.core.cents import format_cents, parse_cents
from games.core.refusals import Code, Refusal, quoted

ARCHIVE_FORMAT = "fairhouse-archive/1"

Record = dict[str, Any]


def read_cents(record: Mapping[str, Any], field: str) -> int:
    return parse_cents(_read(record, field), name=field)


def read_stake(record: Mapping[str, Any]) -> int:
    cents = read_cents(record, "stake")
    if cents <= 0:
        raise _impossible(f"A stake of {format_cents(cents)} is impossible.")
    return cents


def read_integer(record: Mapping[str, Any], field: str) -> int:
    value = _read(record, field)
    if type(value) is not int:
        raise _impossible(f"The {field} must be a whole number, not {quoted(value)}.")
    return value


def read_text(record: Mapping[str, Any], field: str, choices: Collection[str] = ()) -> str:
    value = _read(record, field)
    if not isinstance(value, str) or (choices and value not in choices):
        expected = " or ".join(choices) or "text"
        raise _impossible(f"The {field} must be {expected}, not {quoted(value)}.")
    return value


def read_objects(record: Mapping[str, Any], field: str, most: int) -> list[Record]:
    value = _read(record, field)
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _impossible(f"The {field} must be a list of objects.")
    if not 1 <= len(value) <= most:
        raise _impossible(f"A round has 1 to {most} {field}, not {len(value)}.")
    return value


def amount_mismatch(what: str, recorded_cents: int, expected_cents: int) -> Iterator[str]:
    if recorded_cents != expected_cents:
        recorded, expected = format_cents(recorded_cents), format_cents(expected_cents)
        yield f"{what} is {recorded}, but should be {expected}."


def _read(record: Mapping[str, Any], field: str) -> Any:
    if record.get(field) is None:
        raise _impossible(f"The field {field} is missing.")
    return record[field]


def _impossible(detail: str) -> Refusal:
    return Refusal(Code.INVALID_REQUEST, detail)
