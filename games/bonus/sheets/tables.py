"""A pay table or a log, read from a sheet."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from itertools import pairwise
from typing import Any

from games.bonus.engine import limits
from games.bonus.engine.limits import invalid
from games.bonus.engine.numbers import cell_text, exact_number, is_marked_as_multiple, tidy
from games.bonus.sheets.cells import Cells, has_currency
from games.bonus.sheets.files import read_sheet
from games.bonus.sheets.headings import Column, Role
from games.bonus.sheets.shares import drop_unlabelled_total, read_shares
from games.core.refusals import Code, Refusal, quoted

Row = dict[str, Any]

NO_VERSION = "(none)"
_MOST_VERSIONS = 50
_WIDEST_PADDING = 20
_FINEST_STEP = 10**9
_STRAY_ROWS, _STRAY_ROWS_SHARE = 5, 0.02
_TEXT_ROLES = (Role.STATE, Role.LABEL, Role.NEXT, Role.SPECIAL)
_EXTRA_NUMBER_ROLES = (Role.ADD_SPINS, Role.ADDS, Role.ADDS_CELLS)
_COLUMN_ORDER = (
    *(Role.VERSION, Role.STATE, Role.LABEL, Role.CHANCE, Role.WEIGHT, Role.SEEN, Role.PAYS),
    *(Role.NEXT, Role.SPECIAL, *_EXTRA_NUMBER_ROLES),
)


class MixedVersions(Refusal):
    def __init__(self, sizes: dict[str, int], wanted: str | None) -> None:
        listed = ", ".join(f"{quoted(name)} ({size:,} rows)" for name, size in sizes.items())
        problem = (
            f"The file has no version {quoted(wanted)}"
            if wanted
            else "The file mixes game versions, which must not be pooled"
        )
        super().__init__(Code.INVALID_BONUS, f"{problem}. Choose a version: {listed}.")


@dataclass
class Table:
    """Rows with the fields of a bonus file. A log has a row for each win, with its `times seen`."""

    versions: dict[str, list[Row]]
    is_log: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, rows: list[Row]) -> "Table":
        """From rows of JSON data."""
        numbers = (Role.CHANCE, Role.WEIGHT, Role.PAYS, *_EXTRA_NUMBER_ROLES)
        exact = [
            {name: exact_number(cell) if name in numbers else cell for name, cell in row.items()}
            for row in rows
        ]
        return cls({NO_VERSION: [{Role.PAYS: Fraction(0)} | row for row in exact]})

    def rows(self, version: str | None = None) -> list[Row]:
        if not version and len(self.versions) == 1:
            return next(iter(self.versions.values()))
        if version and version.strip() in self.versions:
            return self.versions[version.strip()]
        raise MixedVersions(self.sizes(), version)

    def sizes(self) -> dict[str, int]:
        """How many rows the file had of each version."""
        return {
            name: sum(row.get(Role.SEEN, 1) for row in rows) for name, rows in self.versions.items()
        }

    def as_text(self) -> str:
        """The same table as CSV in aligned columns, which `read_table` reads back unchanged."""
        named = list(self.versions) != [NO_VERSION]
        rows = [
            row | ({Role.VERSION: name} if named else {})
            for name, rows in self.versions.items()
            for row in rows
        ]
        columns = [role for role in _COLUMN_ORDER if any(role in row for row in rows)]
        lines = [[str(role) for role in columns]]
        lines += [[_csv_cell(row.get(role, "")) for role in columns] for row in rows]
        widths = [
            min(max(map(len, cells)), _WIDEST_PADDING) + 2 for cells in zip(*lines, strict=True)
        ]
        return "".join(
            "".join(
                f"{cell},".ljust(width) for cell, width in zip(line, widths, strict=True)
            ).rstrip(", ")
            + "\n"
            for line in lines
        )


def _csv_cell(cell: object) -> str:
    text = cell_text(cell) if isinstance(cell, Fraction) else str(cell)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\n') else text


def read_table(data: bytes | str, sheet_name: str | None = None) -> Table:
    """Reads CSV, XLSX or pasted text. With chances or weights it is a pay table, else a log."""
    cells = Cells(read_sheet(data, sheet_name))
    is_log = not cells.header.all(Role.CHANCE, Role.WEIGHT)
    if not is_log and len(cells.lines) > limits.MAX_ROWS:
        raise invalid(f"A pay table may have {limits.MAX_ROWS:,} rows at most.")
    drop_unlabelled_total(cells, is_log)
    wins, versions = _wins(cells), _versions(cells)
    if is_log:
        _account_for_empty_rows(cells, wins)
    rows = _tally(cells, wins, versions) if is_log else _pay_rows(cells, wins, versions)
    if unread := [str(c) for c in cells.header.columns if c.title and c.role is None]:
        more = ", …" if unread[10:] else ""
        cells.notes.append(f"Columns that were not used: {', '.join(unread[:10])}{more}.")
    return Table(rows, is_log, cells.notes)


def _account_for_empty_rows(cells: Cells, wins: list[Fraction]) -> None:
    """In a log of one column that never says 0, an empty row may be how it writes a loss."""
    if len(cells.header.columns) > 1 or 0 in wins:
        return
    numbers = [cells.header.number, *(line.number for line in cells.lines)]
    empty = [n for above, below in pairwise(numbers) for n in range(above + 1, below)]
    steps = {below - above for above, below in pairwise(numbers[1:])}
    is_double_spaced = steps == {2} and len(empty) <= len(wins)
    if not empty or is_double_spaced:
        return
    if len(empty) > max(_STRAY_ROWS, len(wins) * _STRAY_ROWS_SHARE):
        raise invalid(
            f"Row {empty[0]} is one of {len(empty):,} empty rows, and no row says 0. If those are "
            "losses, write 0 in them; if not, remove them."
        )
    cells.notes.append(f"Rows without a number, such as row {empty[0]}, were not counted as 0.")


def _wins(cells: Cells) -> list[Fraction]:
    """Each row's win as a multiple of the stake. Where two columns could say it, both must."""
    stakes: list[Column | None] = [*cells.header.all(Role.STAKE)] or [None]
    readings = [
        (column, stake, _multiples(cells, column, stake))
        for column in cells.header.all(Role.PAYS)
        for stake in stakes
    ]
    first, first_stake, wins = readings[0]
    for column, stake, other in readings[1:]:
        for line, win, other_win in zip(cells.lines, wins, other, strict=True):
            if win != other_win:
                names = (first, column) if column != first else (first_stake, stake)
                raise invalid(
                    f"The columns {names[0]} and {names[1]} could both be the "
                    f"{'win' if column != first else 'stake'}, and differ in row {line.number}. "
                    "Remove or rename one of them."
                )
    return wins


def _multiples(cells: Cells, column: Column, stake: Column | None) -> list[Fraction]:
    wins = cells.numbers(column)
    written = {line.at(column.place) for line in cells.lines}
    if column.in_percent:
        raise invalid(f"The column {column} is in percent. Give wins as multiples of the stake.")
    if column.is_multiple or any(is_marked_as_multiple(str(cell)) for cell in written):
        return wins
    if stake is None:
        if unsure := [c for c in cells.header.columns if not c.role and c.could_be_stake]:
            raise invalid(
                f"The column {unsure[0]} could be the stake. Head it “stake” if the wins are to "
                "be divided by it, or else remove it."
            )
        if column.is_money or any(map(has_currency, written)):
            raise invalid(
                f"The column {column} holds amounts of money. Add a stake column, or give each "
                "win as a multiple of the stake."
            )
        return wins
    scale = Fraction(100 if stake.in_cents else 1, 100 if column.in_cents else 1)
    pairs = list(zip(wins, cells.numbers(stake), strict=True))
    # Equal cells share one Fraction, and an id is much quicker to look up than a Fraction.
    ratios: dict[tuple[int, int], Fraction] = {}
    for line, (win, staked) in zip(cells.lines, pairs, strict=True):
        if (id(win), id(staked)) not in ratios:
            if not staked:
                said = "the stake is 0. For a free spin, give the stake that it is played at"
                raise cells.problem(line, stake, said)
            ratios[id(win), id(staked)] = win * scale / staked
    cells.notes.append(f"Each win in the column {column} was divided by its stake in {stake}.")
    return [ratios[id(win), id(staked)] for win, staked in pairs]


def _versions(cells: Cells) -> list[str]:
    places = [column.place for column in cells.header.all(Role.VERSION)]
    versions = [
        " / ".join(str(line.at(place)) for place in places) or NO_VERSION for line in cells.lines
    ]
    distinct = set(versions)
    if len(distinct) > _MOST_VERSIONS or max(map(len, distinct)) > limits.MAX_TEXT_LENGTH:
        raise invalid(
            f"A file may hold {_MOST_VERSIONS} game versions at most, each named in "
            f"{limits.MAX_TEXT_LENGTH} characters or fewer."
        )
    names = {version: " ".join(version.split()) for version in distinct}
    return [names[version] for version in versions]


def _pay_rows(cells: Cells, wins: list[Fraction], versions: list[str]) -> dict[str, list[Row]]:
    rows: list[Row] = [{Role.PAYS: win} for win in wins]
    for role in (*_TEXT_ROLES, *_EXTRA_NUMBER_ROLES):
        columns = cells.header.all(role)
        if columns[1:] and role != Role.LABEL:
            raise invalid(f"The columns {columns[0]} and {columns[1]} say the same. Keep one.")
        for column in columns[:1]:
            for row, line in zip(rows, cells.lines, strict=True):
                if (cell := line.at(column.place)) == "":
                    continue
                if role in _EXTRA_NUMBER_ROLES:
                    row[role] = cells.number(line, column)
                elif role == Role.LABEL:
                    row[role] = " ".join(str(cell).split())[: limits.MAX_TEXT_LENGTH]
                else:
                    row[role] = tidy(str(cell)) if role == Role.SPECIAL else str(cell)
    if cells.header.all(Role.STATE):
        _fill_states_down(cells, rows)

    tables: dict[tuple[str, str], list[int]] = defaultdict(list)
    by_version: dict[str, list[Row]] = defaultdict(list)
    for place, (row, version) in enumerate(zip(rows, versions, strict=True)):
        tables[version, row.get(Role.STATE, "")].append(place)
        by_version[version].append(row)
    for row, share in zip(rows, read_shares(cells, tables), strict=True):
        row |= share
    return dict(by_version)


def _fill_states_down(cells: Cells, rows: list[Row]) -> None:
    """People name a state once, or merge its cells, and leave the rows below it empty."""
    if Role.STATE not in rows[0]:
        raise cells.problem(cells.lines[0], cells.header.all(Role.STATE)[0], "the cell is empty")
    for above, row in pairwise(rows):
        row.setdefault(Role.STATE, above[Role.STATE])


def _tally(cells: Cells, wins: list[Fraction], versions: list[str]) -> dict[str, list[Row]]:
    counts = [1] * len(wins)
    for column in cells.header.all(Role.SEEN)[:1]:
        seen = cells.numbers(column)
        for line, times in zip(cells.lines, seen, strict=True):
            if times.denominator != 1 or times > 10**12:
                raise cells.problem(line, column, "it must be a whole number up to 1e12")
        counts = [int(times) for times in seen]
    tally: Counter[tuple[str, int, int]] = Counter()
    for version, win, count in zip(versions, wins, counts, strict=True):
        if count:
            tally[version, win.numerator, win.denominator] += count
    if not tally:
        raise invalid("The log holds no results: every count is 0.")

    digits = 6
    if _is_too_fine(tally):
        while _is_too_fine(rounded := _rounded(tally, digits)) and digits > 1:
            digits -= 1
        tally = rounded
        cells.notes.append(f"The wins vary so finely that each was rounded to {digits} digits.")
    tables: dict[str, list[Row]] = defaultdict(list)
    for version, top, bottom in sorted(tally, key=lambda key: (key[0], key[1] / key[2])):
        count = tally[version, top, bottom]
        tables[version].append({Role.SEEN: count, Role.PAYS: Fraction(top, bottom)})
    return dict(tables)


def _is_too_fine(tally: Counter[tuple[str, int, int]]) -> bool:
    step = 1
    for bottom in {bottom for _, _, bottom in tally}:
        if (step := math.lcm(step, bottom)) > _FINEST_STEP:
            return True
    return len(tally) > limits.MAX_ROWS


def _rounded(tally: Counter[tuple[str, int, int]], digits: int) -> Counter[tuple[str, int, int]]:
    """To so many significant digits, on a step of 1e-9."""
    context = Context(prec=digits)
    rounded: Counter[tuple[str, int, int]] = Counter()
    for (version, top, bottom), count in tally.items():
        ticks = round(context.divide(top, bottom).scaleb(9))
        rounded[version, *Fraction(ticks, _FINEST_STEP).as_integer_ratio()] += count
    return rounded
