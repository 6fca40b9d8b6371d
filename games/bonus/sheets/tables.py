"""Reading a pay table or a log into a bonus, and saying how it was read."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from games.bonus.engine import limits
from games.bonus.engine.numbers import tidy
from games.bonus.engine.parsing import KINDS, Source, check_bonus
from games.bonus.engine.wording import percent
from games.bonus.sheets import doubts
from games.bonus.sheets.cells import Cells
from games.bonus.sheets.choices import (
    NUMERIC_ROLES,
    SHARE_ROLES,
    WIN_ROLES,
    Choices,
    Preview,
    Role,
    Unsettled,
    roles_of,
)
from games.bonus.sheets.files import read_sheet
from games.bonus.sheets.headings import Line, Sheet, looks_like_number, with_units
from games.bonus.sheets.rows import choose_rows
from games.bonus.sheets.shares import Groups, read_shares, splits
from games.bonus.sheets.wins import count_wins, read_wins
from games.core.refusals import quoted

Row = dict[str, Any]

ROWS_FIELD = {"free_spins": "table", "hold_and_spin": "symbols", "wheel": "segments"}
_TEXT_ROLES = (Role.STATE, Role.LABEL, Role.NEXT, Role.SPECIAL)
_EXTRA_NUMBER_ROLES = (Role.ADD_SPINS, Role.ADDS, Role.ADDS_CELLS)
_ROWS_SAMPLED, _ROWS_SHOWN, _CELL_SHOWN, _MOST_ANSWERS = 2_000, 6, 40, 100


def read_table(
    data: bytes | str, fields: dict[str, Any], choices: Choices, preview: Preview
) -> Source:
    """The bonus with these `fields`, and with its rows from CSV, XLSX or pasted text.

    With chances or weights the table is a pay table, and otherwise a log: of spins for free spins,
    of whole bonuses for a wheel. `preview` is filled in even if the table is refused.
    """
    preview["answers"], preview["is_guess"] = {}, not choices.column
    cells = None
    try:
        names = [name for _, name in choices.named_columns()]
        sheet = read_sheet(data, choices.sheet, names, preview)
        cells = Cells(sheet, choices, preview)
        choose_rows(cells, _assign_roles(cells, sheet, fields["kind"]))
        return _source(cells, sheet, fields)
    except Unsettled as question:
        preview["asked"] = question.choice
        raise
    finally:
        preview["columns"] = [
            {"name": column.name, "title": column.title, "role": column.role or ""}
            for column in (cells.header.columns if cells else ())
        ]


def _assign_roles(cells: Cells, sheet: Sheet, kind: str) -> Iterator[Line]:
    """Goes by the first rows, and gives all of them back."""
    top = list(islice(sheet.lines, _ROWS_SAMPLED))
    cells.preview["rows"] = [
        [str(line.at(column.place))[:_CELL_SHOWN] for column in cells.header.columns]
        for line in top[:_ROWS_SHOWN]
    ]
    if not cells.is_guessed:
        _follow_user(cells, top)
    if top and (header := with_units(cells.header, top[0])):
        cells.header, top = header, top[1:]
    if not (wins := cells.header.all(*WIN_ROLES)):
        raise doubts.missing_win(cells, top)
    for column in cells.header.all(*set(Role) - set(roles_of(kind))):
        detail = f"The column {column} has no meaning for {KINDS[kind]}. Leave it unread."
        raise cells.ask(detail, column, None)

    sample = Cells(sheet, cells.choices, cells.preview)
    sample.header, sample.notes, sample.warnings = cells.header, cells.notes, cells.warnings
    sample.lines = [line for line in top if looks_like_number(line.at(wins[0].place))]
    cells.preview["answers"]["where"] = [
        (f"{column.name}={value}", f"{column.title or f'Column {column.name}'} is {value}")
        for column, groups in splits(sample)
        for value in groups
        if 0 < len(value) <= _CELL_SHOWN
    ][:_MOST_ANSWERS]
    if cells.is_guessed:
        doubts.settle_counts(sample)
        cells.header = sample.header
    return chain(top, sheet.lines)


def _follow_user(cells: Cells, top: list[Line]) -> None:
    named = [(role, cells.header.named(n, "column")) for role, n in cells.choices.named_columns()]
    versions = cells.header.all(Role.VERSION)
    cells.assign(None, *cells.header.columns)
    if cells.choices.game_version:
        cells.assign(Role.VERSION, *versions)
    for role, column in named:
        if {role} != {other for other, same in named if same == column}:
            raise Unsettled(f"The column {column} was given two roles. Choose one.", "column")
        cells.assign(role, column)
    if cells.header.all(Role.VERSION) or cells.choices.where:
        return
    for column in versions:
        if len({line.at(column.place) for line in top} - {""}) > 1:
            cells.warnings.append(f"The column {column} was not read, so its versions are pooled.")


def _source(cells: Cells, sheet: Sheet, fields: dict[str, Any]) -> Source:
    kind, is_log = fields["kind"], not cells.header.all(*SHARE_ROLES)
    if cells.is_guessed:
        doubts.doubt_stake(cells)
    wins = read_wins(cells)
    rows = _log_rows(cells, wins, kind) if is_log else _pay_rows(cells, wins)
    if cells.is_guessed and is_log:
        doubts.doubt_log(cells)
    elif cells.is_guessed:
        doubts.doubt_weights(cells, wins)
    read = {column.place for column in cells.header.all(*NUMERIC_ROLES)}
    if zeros := [number for number, place in sheet.doubtful_zeros if place in read]:
        cells.warnings.append(
            f"A formula in row {zeros[0]} is stored as 0, and may never have been calculated. "
            "Recalculate the file in a spreadsheet program to be sure."
        )
    if unread := [str(column) for column in cells.header.all(None) if column.title]:
        more = ", …" if unread[10:] else ""
        cells.notes.append(f"Columns that were not used: {', '.join(unread[:10])}{more}.")
    if kind == "sticky":
        states = _by_state(rows)
        document = {"start": next(iter(states))} | fields | {"states": states}
    else:
        document = fields | {ROWS_FIELD[kind]: rows}
    return Source(
        check_bonus(document, most_rows=limits.MAX_DIFFERENT_WINS + 1),
        observed=is_log,
        notes=cells.notes,
        warnings=cells.warnings,
        read_as={str(role): column.name for role, column in cells.used.items()},
        reading=_reading(cells, is_log),
    )


def _reading(cells: Cells, is_log: bool) -> str:
    choices = cells.choices
    roles = ", ".join(
        f"{role.replace('one_in', '1 in N').replace('_', ' ')} from column {column}"
        for role, column in cells.used.items()
    )
    rows = f"{len(cells.lines) + cells.merged_rows:,} row{'s' if cells.lines[1:] else ''}"
    limited_to = [f"the sheet {quoted(choices.sheet)}"] if choices.sheet else []
    limited_to += [f"table {choices.table}"] if choices.table else []
    limited_to += [f"version {quoted(choices.game_version)}"] if choices.game_version else []
    limited_to += [f"rows whose {quoted(c)} is {quoted(v)}" for c, v in choices.conditions()]
    sentences = [
        f"Read as a {'log' if is_log else 'pay table'} of {rows}: {roles}.",
        f"Only {' and '.join(limited_to)}." if limited_to else "",
        f"Each win is multiplied by {choices.win_unit.strip()}." if choices.win_unit else "",
        "Each win is divided by its stake." if Role.STAKE in cells.used else "",
        "What the chances lack of 1 pays 0." if choices.rest_loses else "",
    ]
    return " ".join(filter(None, sentences))


def _log_rows(cells: Cells, wins: list[Fraction], kind: str) -> list[Row]:
    win = cells.header.all(*WIN_ROLES)[0]
    said = f"No column was read as the chance or weight of the wins in {win}"
    advice = "If it is a pay table, say which column holds its chances or weights."
    if kind not in limits.MIN_LOGGED or cells.choices.rest_loses:
        raise Unsettled(f"{said}. {advice}", "column")
    counts = count_wins(cells, wins)
    least, size = limits.MIN_LOGGED[kind], sum(counts.values())
    if size < least:
        what = "spins" if kind == "free_spins" else "bonuses"
        unread = ", ".join(str(column) for column in cells.header.all(None)[:10])
        raise Unsettled(
            f"{said}, so this is a log. A log needs {least:,} {what} or more to say anything "
            f"useful, and this one has {size:,}. {advice}{unread and f' Not read: {unread}.'}",
            "column",
        )
    return [{"weight": count, "pays": pays} for pays, count in counts.items()]


def _pay_rows(cells: Cells, wins: list[Fraction]) -> list[Row]:
    rows: list[Row] = [{"pays": win} for win in wins]
    for role in (*_TEXT_ROLES, *_EXTRA_NUMBER_ROLES):
        _read_field(cells, role, rows)
    groups: Groups = defaultdict(list)
    state = ""
    for place, row in enumerate(rows):
        if Role.STATE in cells.used:
            # People name a state once, or merge its cells, and leave the rows below it empty.
            state = row.setdefault("state", state)
            if not state:
                raise cells.problem(cells.lines[0], cells.used[Role.STATE], "the cell is empty")
        groups[state].append(place)
    field, shares, rests = read_shares(cells, groups)
    for row, share in zip(rows, shares, strict=True):
        row[field.value] = share
    for state, rest in rests.items():
        rows.append({field.value: rest, "pays": 0} | ({"state": state} if state else {}))
        cells.notes.append(f"A row that pays 0 was added, with the chance {percent(float(rest))}.")
    return rows


def _read_field(cells: Cells, role: Role, rows: list[Row]) -> None:
    if not (columns := cells.header.all(role)):
        return
    if role != Role.LABEL:
        if columns[1:]:
            detail = f"The columns {columns[0]} and {columns[1]} say the same. Read only one."
            raise cells.ask(detail, columns[1], None)
        cells.used[role] = columns[0]
    for row, line in zip(rows, cells.lines, strict=True):
        if not (text := str(line.at(columns[0].place))):
            continue
        if role in _EXTRA_NUMBER_ROLES:
            row[role.value] = cells.number(line, columns[0])
        elif role == Role.LABEL:
            row[role.value] = " ".join(text.split())[: limits.MAX_TEXT_LENGTH]
        else:
            row[role.value] = tidy(text) if role == Role.SPECIAL else text


def _by_state(rows: list[Row]) -> dict[str, list[Row]]:
    if "state" not in rows[0]:
        raise Unsettled("Say which column holds the state that each row belongs to.", "column")
    states = defaultdict(list)
    for row in rows:
        states[row.pop("state")].append(row)
    return dict(states)
