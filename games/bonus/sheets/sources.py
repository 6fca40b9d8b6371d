"""Building a bonus from a table and the settings that go with it."""

from collections import defaultdict
from typing import Any

from games.bonus.engine import limits
from games.bonus.engine.limits import invalid
from games.bonus.engine.parsing import KINDS, Source, parse_bonus
from games.bonus.sheets.headings import Role
from games.bonus.sheets.tables import Row, Table

_SHARED_FIELDS = {Role.LABEL, Role.CHANCE, Role.WEIGHT, Role.SEEN, Role.PAYS}
_OWN_FIELDS = {
    "sticky": {Role.STATE, Role.NEXT, Role.ADD_SPINS},
    "hold_and_spin": {Role.SPECIAL, Role.ADDS, Role.ADDS_CELLS},
}
_TABLE_FIELD = {"free_spins": "table", "hold_and_spin": "symbols", "wheel": "segments"}


def table_source(
    table: Table, kind: str, settings: dict[str, Any], version: str | None = None
) -> Source:
    """`settings` are the bonus's other fields. A log on a wheel is a log of whole bonuses."""
    rows, notes = table.rows(version), list(table.notes)
    if (
        foreign := {name for row in rows for name in row}
        - _SHARED_FIELDS
        - _OWN_FIELDS.get(kind, set())
    ):
        raise invalid(f"The column “{min(foreign)}” has no meaning for {KINDS[kind]}. Remove it.")
    if table.is_log:
        _check_log(rows, kind)
    if len(table.versions) > 1:
        notes.append(f"Only the rows of version {version} were used.")
    fields = [
        {"weight" if name == Role.SEEN else str(name): value for name, value in row.items()}
        for row in rows
    ]
    document = {"kind": kind, **settings}
    if kind == "sticky":
        document["states"] = states = _states(fields)
        document.setdefault("start", next(iter(states)))
    else:
        document[_TABLE_FIELD[kind]] = fields
    return Source(parse_bonus(document), table.is_log, notes)


def bonus_table(document: dict[str, Any]) -> Table:
    """The other way: a bonus's rows, to show in a form."""
    if "states" in document:
        states = document["states"].items()
        rows = [{"state": state, **row} for state, rows in states for row in rows]
    else:
        rows = document[_TABLE_FIELD[document["kind"]]]
    return Table.of(rows)


def _check_log(rows: list[Row], kind: str) -> None:
    size = sum(row[Role.SEEN] for row in rows)
    needs_chances = "A pay table needs a column headed “chance” or “weight”."
    if kind not in ("free_spins", "wheel"):
        raise invalid(needs_chances)
    least, what = (
        (limits.MIN_LOGGED_SPINS, "spins")
        if kind == "free_spins"
        else (limits.MIN_LOGGED_BONUSES, "bonuses")
    )
    if size < least:
        raise invalid(
            f"A log needs {least:,} {what} or more to say anything useful, and this one has "
            f"{size:,}. {needs_chances}"
        )


def _states(rows: list[Row]) -> dict[str, list[Row]]:
    if "state" not in rows[0]:
        raise invalid("The table needs a column headed “state”, which says whose row each one is.")
    states = defaultdict(list)
    for row in rows:
        states[row.pop("state")].append(row)
    return dict(states)
