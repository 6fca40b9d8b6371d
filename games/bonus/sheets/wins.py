"""Each row's win as a multiple of the stake, and a log's count of each win."""

import math
from collections import Counter
from decimal import Context
from fractions import Fraction
from itertools import pairwise

from games.bonus.engine import limits
from games.bonus.engine.format import bounded
from games.bonus.engine.limits import invalid
from games.bonus.engine.numbers import is_marked_as_multiple
from games.bonus.sheets.cells import Cells, has_currency, last_digit
from games.bonus.sheets.choices import WIN_ROLES, Role, Unsettled
from games.bonus.sheets.headings import Column, Line

_FINEST_STEP = 10**9
_STRAY_ROWS, _STRAY_ROWS_SHARE = 5, 0.02

# How often each win was seen, by its numerator and denominator, which hash faster than a Fraction.
Tally = Counter[tuple[int, int]]


def holds_multiples(cells: Cells, column: Column) -> bool:
    written = {line.at(column.place) for line in cells.lines}
    return column.is_multiple or any(is_marked_as_multiple(str(cell)) for cell in written)


def read_wins(cells: Cells) -> list[Fraction]:
    """Where several columns give the win or the stake, they must agree."""
    stakes = cells.header.all(Role.STAKE)
    stake, other_stakes = stakes[0] if stakes else None, stakes[1:]
    # Amounts go first: a multiplier beside them is often rounded, or empty for a loss.
    column, *others = sorted(cells.header.all(*WIN_ROLES), key=lambda c: holds_multiples(cells, c))
    cells.used[column.role or Role.WIN] = column
    if stake and not holds_multiples(cells, column):
        cells.used[Role.STAKE] = stake
    wins = _multiples(cells, cells.lines, column, stake)
    for other, its_stake in [(c, stake) for c in others] + [(column, s) for s in other_stakes]:
        pairs = [p for p in zip(cells.lines, wins, strict=True) if p[0].at(other.place) != ""]
        checks = _multiples(cells, [line for line, _ in pairs], other, its_stake)
        may_be_rounded = Role.STAKE in cells.used and holds_multiples(cells, other)
        leeway = last_digit(checks) if may_be_rounded else 0
        for (line, win), check in zip(pairs, checks, strict=True):
            if win != check and abs(win - check) >= leeway:
                role, first, second = ("win", column, other)
                if its_stake and stake and other == column:
                    role, first, second = ("stake", stake, its_stake)
                detail = (
                    f"The columns {first} and {second} could both be the {role}, and differ in "
                    f"row {line.number}. Say which one to read."
                )
                raise cells.ask(detail, second, None)
    return wins


def _multiples(
    cells: Cells, lines: list[Line], column: Column, stake: Column | None
) -> list[Fraction]:
    amounts = [cells.number(line, column) for line in lines]
    stake = None if holds_multiples(cells, column) else stake
    unit, one = _unit(cells, column, stake), Fraction(1)
    added = int(column.role == Role.PROFIT)
    # Equal cells share one Fraction, and an id is much quicker to look up than a Fraction.
    known: dict[tuple[int, int], Fraction] = {}
    wins = []
    for line, amount in zip(lines, amounts, strict=True):
        staked = cells.number(line, stake) if stake else one
        if (key := (id(amount), id(staked))) not in known:
            if stake and not staked:
                said = "the stake is 0. For a free spin, give the stake that it is played at"
                raise cells.problem(line, stake, said)
            known[key] = amount * unit / staked + added
            if known[key] < 0:
                raise cells.problem(line, column, "it loses more than its stake")
        wins.append(known[key])
    return wins


def _unit(cells: Cells, column: Column, stake: Column | None) -> Fraction:
    if cells.choices.win_unit:
        try:
            return bounded(limits.MAX_AMOUNT, above_zero=True)(cells.choices.win_unit)
        except ValueError as error:
            raise Unsettled(f"In the unit of the wins: {error}.", "win_unit") from None
    if column.in_percent:
        detail = f"The column {column} is in percent. If that is of the stake, its unit is 0.01."
        raise Unsettled(detail, "win_unit", "0.01")
    if stake:
        return Fraction(100 if stake.in_cents else 1, 100 if column.in_cents else 1)
    is_money = column.is_money or any(has_currency(line.at(column.place)) for line in cells.lines)
    if is_money and not holds_multiples(cells, column):
        detail = (
            f"The column {column} holds amounts of money. Say which column is the stake, or give "
            "the unit: 1/20 if every stake was 20."
        )
        raise Unsettled(detail, "win_unit", "1/STAKE")
    return Fraction(1)


def count_wins(cells: Cells, wins: list[Fraction]) -> dict[Fraction, int]:
    """How often a log saw each win, in rising order."""
    _account_for_empty_rows(cells, wins)
    counts = [1] * len(wins)
    for column in cells.header.all(Role.SEEN)[:1]:
        cells.used[Role.SEEN], seen = column, cells.numbers(column)
        for line, times in zip(cells.lines, seen, strict=True):
            if times.denominator != 1 or times > limits.MAX_TIMES_SEEN:
                raise cells.problem(line, column, "it must be a whole number up to 1e12")
        counts = [int(times) for times in seen]
    tally: Tally = Counter()
    for win, count in zip(wins, counts, strict=True):
        if count:
            tally[win.numerator, win.denominator] += count
    if _is_too_fine(tally):
        digits = 6
        while _is_too_fine(rounded := _rounded(tally, digits)) and digits > 1:
            digits -= 1
        tally = rounded
        cells.notes.append(f"The wins vary so finely that each was rounded to {digits} digits.")
    return dict(sorted((Fraction(*win), count) for win, count in tally.items()))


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


def _is_too_fine(tally: Tally) -> bool:
    step = 1
    for bottom in {bottom for _, bottom in tally}:
        if (step := math.lcm(step, bottom)) > _FINEST_STEP:
            return True
    return len(tally) > limits.MAX_ROWS


def _rounded(tally: Tally, digits: int) -> Tally:
    """To so many significant digits, on a step of 1e-9."""
    context = Context(prec=digits)
    rounded: Tally = Counter()
    for (top, bottom), count in tally.items():
        ticks = round(context.divide(top, bottom).scaleb(9))
        rounded[Fraction(ticks, _FINEST_STEP).as_integer_ratio()] += count
    return rounded
