"""The rows of a sheet that are data, and the numbers in their cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from games.bonus.engine.limits import invalid
from games.bonus.engine.numbers import decimal_mark_in, exact_number, read_number, tidy
from games.bonus.sheets.files import Sheet
from games.bonus.sheets.headings import (
    NUMERIC_ROLES,
    Cell,
    Column,
    Line,
    Role,
    looks_like_number,
    with_units,
)
from games.core.refusals import Refusal, quoted

_TOTALS = re.compile(
    r"\W*((grand |sub-? ?)?totals?|sum|summe|gesamt(summe)?|zwischensumme|insgesamt|σ|∑)"
    r"( (wins?|weights?|chances?|rtp))?\W*"
)
# These may also be the label of a real row: small, average and big.
_STATISTICS = re.compile(
    r"\W*(average|avg|mean|median|min|max|count|mittelwert|durchschnitt|rtp|ev|expected value|"
    r"erwartungswert)\W*"
)
_FOOTER_ROWS = 8
_CURRENCY = re.compile(r"[€$£¥]|\b(eur|usd|gbp|chf)\b", re.IGNORECASE)
_RULE = re.compile(r":?[-=_]{2,}:?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]{1,2}[-. ]+[a-z]{3}\.?|[a-z]{3}[- ][0-9]{2}")
_BARE = re.compile(r"[1-9][0-9]{0,2}")
_SPLIT_NUMBER = re.compile(r"[×x]?[0-9]+,[0-9]+(\.[0-9]+)? ?[×x%]?")
_DASHES = ("-", "–", "—")
_SPREADSHEET_DIGITS = 15
_SIMPLE_DENOMINATOR = 10_000


def has_currency(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_CURRENCY.search(cell))


class Cells:
    """A sheet's data rows. Whatever is left out or interpreted is told in `notes`."""

    def __init__(self, sheet: Sheet) -> None:
        with_its_units = with_units(sheet.header, sheet.lines[0]) if sheet.lines else None
        self.header = with_its_units or sheet.header
        self.notes: list[str] = []
        self._delimiter = sheet.delimiter
        self._numeric = self.header.all(*NUMERIC_ROLES)
        self._state_places = {column.place for column in self.header.all(Role.NEXT)}
        self._known: dict[Column, dict[Cell, Fraction]] = defaultdict(dict)
        self._verdicts: dict[Cell, bool] = {}
        self.lines = list(self._data_lines(sheet.lines[1 if with_its_units else 0 :]))
        if not self.lines:
            raise invalid(
                f"There are no rows of numbers under the headings in row {self.header.number}."
            )
        if self._delimiter == ",":
            self._refuse_a_split_number()
        self._marks = {column: self._marks_in(column) for column in self._numeric}
        self._with_bare_numbers = {
            column
            for column in self._numeric
            if any(_BARE.fullmatch(str(line.at(column.place))) for line in self.lines)
        }

    def numbers(self, column: Column) -> list[Fraction]:
        """The column's number in every row. Each different cell is read once."""
        known = self._known[column]
        for line in self.lines:
            cell = line.at(column.place)
            if cell not in known or cell == "":
                known[cell] = self.number(line, column)
        return [known[line.at(column.place)] for line in self.lines]

    def number(self, line: Line, column: Column) -> Fraction:
        cell = line.at(column.place)
        if cell in _DASHES:
            return Fraction(0)
        if cell == "":
            if column.role == Role.PAYS and self._has_an_effect(line):
                return Fraction(0)
            formula = "" if self._delimiter else ", or save again if it holds a formula"
            raise self.problem(line, column, f"the cell is empty. Write 0 if it is 0{formula}")
        try:
            if isinstance(cell, Decimal):
                number = exact_number(cell)
            else:
                bare = _CURRENCY.sub("", cell).removeprefix("'").strip()
                bare = bare.removeprefix('="').removesuffix('"') if bare[:2] == '="' else bare
                number = read_number(bare, self._decimal_mark(column, bare))
        except ValueError as error:
            is_date = _DATE.fullmatch(tidy(str(cell)))
            said = f"{quoted(cell)} is a date. Spreadsheets turn 1/4 into one; write 0.25"
            raise self.problem(line, column, said if is_date else str(error)) from None
        if number < 0:
            raise self.problem(line, column, f"{quoted(cell)} is below 0")
        return _repeating_decimal(number)

    def drop_last_line(self) -> None:
        self.notes.append(f"Row {self.lines.pop().number} was left out: it sums the rows above.")

    def problem(self, line: Line, column: Column, said: str) -> Refusal:
        return invalid(f"In row {line.number}, column {column}: {said}.")

    def _refuse_a_split_number(self) -> None:
        """In rows typed by hand, the end of `1,000` or `2,5` can land in a column for remarks."""
        shortest = min(len(line.cells) for line in self.lines)
        remarks = {c.place for c in self.header.columns if c.role in (None, Role.LABEL)}
        for column in (c for c in self._numeric if c.place + 1 in remarks):
            for line in self.lines:
                written = f"{line.at(column.place)},{line.at(column.place + 1)}"
                if len(line.cells) > shortest and _SPLIT_NUMBER.fullmatch(written):
                    said = (
                        f"{quoted(written)} could be one number or two cells. Put a number with a "
                        "comma in quotes, or give every row the same number of cells"
                    )
                    raise self.problem(line, column, said)

    def _has_an_effect(self, line: Line) -> bool:
        effects = self.header.all(Role.SPECIAL, Role.NEXT, Role.ADD_SPINS)
        return any(line.at(column.place) != "" for column in effects)

    def _marks_in(self, column: Column) -> set[str]:
        texts = {cell for line in self.lines if isinstance(cell := line.at(column.place), str)}
        return {mark for text in texts if (mark := decimal_mark_in(text[:200]))}

    def _decimal_mark(self, column: Column, text: str) -> str | None:
        """Settles `1.500` by the column's other numbers, or else by the other columns'."""
        marks = self._marks.get(column) or set().union(*self._marks.values())
        if marks:
            return next(iter(marks)) if len(marks) == 1 else None
        if self._delimiter == "," and "," not in text and ".000" not in text:
            return "."
        # Beside a bare "5", nobody writes two as "2,000": that is two thousand.
        if (gap := re.search(r"([.,])[0-9]00", text)) and column in self._with_bare_numbers:
            return "." if gap[1] == "," else ","
        return None

    def _data_lines(self, lines: list[Line]) -> Iterator[Line]:
        titles = [tidy(column.title) for column in self._numeric]
        is_pay_table = bool(self.header.all(Role.CHANCE, Role.WEIGHT))
        last = next((line.number for line in reversed(lines) if self._is_complete(line)), 0)
        footer = {line.number for line in lines[-_FOOTER_ROWS:]}
        left_out, after_totals = [], False
        for line in lines:
            is_complete = self._is_complete(line)
            if self._says(line, _TOTALS):
                after_totals = True
                left_out.append(line.number)
                continue
            could_be_footer = after_totals or not is_complete or not is_pay_table
            if line.number in footer and could_be_footer and self._says(line, _STATISTICS):
                left_out.append(line.number)
                continue
            if not is_complete:
                used = [tidy(str(line.at(column.place))) for column in self._numeric]
                if all(_RULE.fullmatch(cell) for cell in used):
                    continue
                if used == titles and is_pay_table:
                    raise invalid(f"Row {line.number} starts a second table. Keep only one.")
                if used == titles or self._is_remark(line, used, line.number > last):
                    left_out.append(line.number)
                    continue
            self._check_width(line)
            after_totals = False
            yield line
        if left_out:
            rows = ", ".join(map(str, left_out[:10])) + (", …" if left_out[10:] else "")
            self.notes.append(f"Left out as totals, headings or remarks: row {rows}.")

    def _is_number(self, cell: Cell) -> bool:
        if cell not in self._verdicts:
            self._verdicts[cell] = cell in _DASHES or looks_like_number(cell)
        return self._verdicts[cell]

    def _is_complete(self, line: Line) -> bool:
        return all(self._is_number(line.at(column.place)) for column in self._numeric)

    def _says(self, line: Line, words: re.Pattern[str]) -> bool:
        return any(
            isinstance(cell, str) and len(cell) < 30 and words.fullmatch(cell.lower())
            for place, cell in enumerate(line.cells)
            if place not in self._state_places
        )

    def _is_remark(self, line: Line, used: list[str], below_the_table: bool) -> bool:
        """Words on their own. Anything that could be a damaged row is kept, to be refused."""
        filled = [str(cell) for cell in line.cells if cell != ""]
        if filled[0].startswith(("# ", "//")):
            return True
        if not any(used):
            return below_the_table or (len(filled) == 1 and not looks_like_number(filled[0]))
        is_prose = bool(re.match(r"\W*[^\W\d]{3,}\W+\w", filled[0])) and not has_currency(filled[0])
        return below_the_table and is_prose and not any(map(looks_like_number, used))

    def _check_width(self, line: Line) -> None:
        width = len(self.header.columns)
        if self._delimiter not in (None, "\t") and any(line.cells[width:]):
            raise invalid(
                f"Row {line.number} has more cells than there are headings ({width}). If its "
                "numbers have commas, separate the columns with semicolons or tabs."
            )


def _repeating_decimal(number: Fraction) -> Fraction:
    """A spreadsheet writes =1/3 as 0.333333333333333; that is read as the third it was."""
    if number.denominator < 10**9 or 10**40 % number.denominator:
        return number
    simple = number.limit_denominator(_SIMPLE_DENOMINATOR)
    return simple if abs(simple - number) * 10 ** (_SPREADSHEET_DIGITS - 1) < 2 * number else number
