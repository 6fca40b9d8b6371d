"""A table while it is being read: its columns' roles, its rows, and the numbers in their cells."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from games.bonus.engine.limits import invalid
from games.bonus.engine.numbers import decimal_mark_in, exact_number, read_number, tidy
from games.bonus.sheets.choices import NUMERIC_ROLES, Choices, Preview, Role, Unsettled
from games.bonus.sheets.headings import Cell, Column, Line, Sheet
from games.core.refusals import Refusal, quoted

DASHES = ("-", "–", "—")
_CURRENCY = re.compile(r"[€$£¥]|\b(eur|usd|gbp|chf)\b", re.IGNORECASE)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]{1,2}[-. ]+[a-z]{3}\.?|[a-z]{3}[- ][0-9]{2}")
_BARE = re.compile(r"[1-9][0-9]{0,2}")
_SPREADSHEET_DIGITS = 15
_SIMPLE_DENOMINATOR = 10_000


def has_currency(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_CURRENCY.search(cell))


def last_digit(numbers: Iterable[Fraction]) -> Fraction:
    """The place to which a column may have been rounded: 1/100 for 0.25 and 3; 0 for thirds."""
    common = math.lcm(*{n.denominator for n in numbers if n.denominator <= 10**40} or [3])
    return next((Fraction(1, 10**n) for n in range(41) if 10**n % common == 0), Fraction(0))


class Cells:
    """Whatever is left out or interpreted is told in `notes`, and every doubt in `warnings`."""

    def __init__(self, sheet: Sheet, choices: Choices, preview: Preview) -> None:
        self.header, self.delimiter = sheet.header, sheet.delimiter
        self.choices, self.preview = choices, preview
        self.lines: list[Line] = []
        # Rows that were read but are not in `lines`, since their weight was added to another's.
        self.merged_rows = 0
        # The columns that the figures come from. Others of the same role only check them.
        self.used: dict[Role, Column] = {}
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self._known: dict[int, dict[Cell, Fraction]] = defaultdict(dict)

    @property
    def is_guessed(self) -> bool:
        return not self.choices.column

    def assign(self, role: Role | None, *columns: Column) -> None:
        roles = self.header.columns.copy()
        for column in columns:
            roles[column.place] = column._replace(role=role)
        self.header = self.header._replace(columns=roles)

    def ask(self, detail: str, column: Column, role: Role | None) -> Unsettled:
        """A question about a column, which proposes a role for it."""
        self.assign(role, column)
        return Unsettled(detail, "column")

    def problem(self, line: Line, column: Column, said: str) -> Refusal:
        return invalid(f"In row {line.number}, column {column}: {said}.")

    def numbers(self, column: Column) -> list[Fraction]:
        return [self.number(line, column) for line in self.lines]

    def rough(self, line: Line, column: Column) -> float:
        """For judging a cell that may not be read at all: 0 unless it is a number."""
        try:
            return float(self.number(line, column))
        except Refusal:
            return 0.0

    def number(self, line: Line, column: Column) -> Fraction:
        """Each different cell is read once, so equal cells share one Fraction."""
        cell, known = line.at(column.place), self._known[column.place]
        if cell == "":
            effects = self.header.all(Role.SPECIAL, Role.NEXT, Role.ADD_SPINS)
            if column.role == Role.WIN and any(line.at(c.place) != "" for c in effects):
                return Fraction(0)
            raise self.problem(line, column, "the cell is empty. Write 0 if it is 0")
        if cell not in known:
            known[cell] = Fraction(0) if cell in DASHES else self._read(line, column, cell)
        if known[cell].numerator < 0 and column.role != Role.PROFIT:
            refusal = self.problem(line, column, f"{quoted(cell)} is below 0")
            if column.role == Role.WIN:
                detail = f"{refusal} If it is the win less the stake, read the column as profit."
                raise self.ask(detail, column, Role.PROFIT)
            raise refusal
        return known[cell]

    def _read(self, line: Line, column: Column, cell: Cell) -> Fraction:
        try:
            if isinstance(cell, Decimal):
                return _repeating_decimal(exact_number(cell))
            bare = _CURRENCY.sub("", cell).removeprefix("'").strip()
            bare = bare.removeprefix('="').removesuffix('"') if bare[:2] == '="' else bare
            return _repeating_decimal(read_number(bare, self._decimal_mark(column, bare)))
        except ValueError as error:
            said = str(error)
            if _DATE.fullmatch(tidy(str(cell))):
                said = f"{quoted(cell)} is a date. Spreadsheets turn 1/4 into one; write 0.25"
            elif str(cell).startswith("="):
                said = (
                    f"it holds a formula, {quoted(cell)}, that was never calculated. Open the file "
                    "in a spreadsheet program, recalculate it and save it"
                )
            raise self.problem(line, column, said) from None

    @cached_property
    def _texts(self) -> dict[int, set[str]]:
        return {
            column.place: {
                str(line.at(column.place))[:200]
                for line in self.lines
                if isinstance(line.at(column.place), str)
            }
            for column in self.header.all(*NUMERIC_ROLES)
        }

    @cached_property
    def _marks(self) -> dict[int, set[str]]:
        return {
            place: {mark for text in texts if (mark := decimal_mark_in(text))}
            for place, texts in self._texts.items()
        }

    @cached_property
    def _with_bare_numbers(self) -> set[int]:
        return {place for place, texts in self._texts.items() if any(map(_BARE.fullmatch, texts))}

    def _decimal_mark(self, column: Column, text: str) -> str | None:
        """Settles `1.500` by the column's other numbers, or else by the other columns'."""
        marks = self._marks.get(column.place) or set().union(*self._marks.values())
        if marks:
            return next(iter(marks)) if len(marks) == 1 else None
        if self.delimiter == "," and "," not in text and ".000" not in text:
            return "."
        # Beside a bare "5", nobody writes two as "2,000": that is two thousand.
        if (gap := re.search(r"([.,])[0-9]00", text)) and column.place in self._with_bare_numbers:
            return "." if gap[1] == "," else ","
        return None


def _repeating_decimal(number: Fraction) -> Fraction:
    """A spreadsheet writes =1/3 as 0.333333333333333; that is read as the third it was."""
    if number.denominator < 10**9 or 10**40 % number.denominator:
        return number
    simple = number.limit_denominator(_SIMPLE_DENOMINATOR)
    is_close = abs(simple - number) * 10 ** (_SPREADSHEET_DIGITS - 1) < 2 * abs(number)
    return simple if is_close else number
