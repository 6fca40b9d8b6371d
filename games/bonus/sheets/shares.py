"""The chances or weights of a pay table, checked against each other and against their sum."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from games.bonus.engine.format import sum_text
from games.bonus.engine.limits import MAX_DENOMINATOR, MAX_TABLES, invalid
from games.bonus.sheets.cells import Cells, last_digit
from games.bonus.sheets.choices import Role, Unsettled
from games.bonus.sheets.headings import Column, Line, Percentage
from games.core.refusals import quoted

# The places of the rows that add up to 1 together, by their state; "" if there are no states.
Groups = dict[str, list[int]]

# What 15 stored digits can leave over in a sum of chances that were each computed.
_SPREADSHEET_ERROR = Fraction(1, 10**13)
_FINEST_CHANCE = 10**28


def read_shares(cells: Cells, groups: Groups) -> tuple[Role, list[Fraction], dict[str, Fraction]]:
    """`chance` or `weight`, each row's, and for each group the chance of the rest that loses."""
    if cells.is_guessed:
        counts = cells.header.all(Role.WEIGHT)
        cells.assign(Role.CHANCE, *(c for c in counts if _holds_chances(cells, c)))
    weights, chances = cells.header.all(Role.WEIGHT), cells.header.all(Role.CHANCE, Role.ONE_IN)
    shares = {column: cells.numbers(column) for column in weights}
    shares |= {column: read_chances(cells, column, len(groups)) for column in chances}
    if chances and cells.is_guessed:
        for count in [column for column in weights if not column.says_weight]:
            if _disagreement(cells, groups, shares, count, chances[-1]):
                weights.remove(count)
                cells.assign(None, count)
                cells.warnings.append(
                    f"The column {count} was not used: it does not match the chances in "
                    f"{chances[-1]}, so it was taken to count something else, such as symbols."
                )
    if cells.choices.rest_loses and not chances:
        detail = f"Only chances leave a rest to lose, and the column {weights[0]} holds weights."
        raise Unsettled(detail, "column")
    # Weights go first, as chances beside them are often rounded; but they do not tell the rest.
    column, *others = chances + weights if cells.choices.rest_loses else weights + chances
    for other in others:
        if line := _disagreement(cells, groups, shares, column, other):
            detail = (
                f"The columns {column} and {other} both give the chance, and differ in row "
                f"{line.number}. Say which one to read."
            )
            raise cells.ask(detail, other, None)
    rests = {}
    for other in chances:
        for state, places in groups.items():
            total = _sum(shares[other][place] for place in places)
            if other == column:
                rests[state] = 1 - total
            if abs(total - 1) <= _SPREADSHEET_ERROR or (cells.choices.rest_loses and total < 1):
                continue
            exact, shown = ([shares[c][place] for place in places] for c in (column, other))
            if other == column or not is_rounded_from(exact, shown):
                raise _wrong_sum(cells, other, shares[other], state, total)
    cells.used[column.role or Role.WEIGHT] = column
    losing = {state: rest for state, rest in rests.items() if rest > _SPREADSHEET_ERROR}
    if column.role == Role.WEIGHT:
        return Role.WEIGHT, shares[column], {}
    if any(rest for state, rest in rests.items() if state not in losing):
        cells.notes.append(
            "The chances miss 1 by less than 1e-13, as a spreadsheet's rounding does, so they were "
            "used as weights."
        )
        return Role.WEIGHT, shares[column], losing
    return Role.CHANCE, shares[column], losing


def read_chances(cells: Cells, column: Column, groups: int = 1) -> list[Fraction]:
    numbers = cells.numbers(column)
    if column.role == Role.ONE_IN:
        return _reciprocals(cells, column, numbers)
    if not column.in_percent:
        return numbers
    bare = [not _is_percentage(line, column) for line in cells.lines]
    # People also write 0.25 under "Chance %", and then the column adds up to about 1.
    if not 0.9 < _sum(numbers) / groups < 1.1:
        return [n / 100 if is_bare else n for n, is_bare in zip(numbers, bare, strict=True)]
    if cells.choices.rest_loses and any(bare):
        cells.warnings.append(f"The column {column} adds up to about 1, so 0.5 was read as 50%.")
    return numbers


def is_rounded_from(weights: Sequence[Fraction], chances: Sequence[Fraction]) -> bool:
    """Whether each chance is its weight's share of all the weights, as a fraction or in percent."""
    total, digit = sum(weights), last_digit(chances)
    if not total or not any(chances):
        return False
    scale = 100 if sum(chances) > 2 else 1
    # 59 beside 0.59 was counted out of 100, whatever the rows that are shown add up to.
    if list(weights) == [chance / digit for chance in chances if digit] and sum(chances) != scale:
        return False
    pairs = zip(weights, chances, strict=True)
    return all(abs(weight * scale / total - chance) <= digit / 2 for weight, chance in pairs)


def could_be_one_in(numbers: Sequence[Fraction]) -> bool:
    return min(numbers) > 1 and math.fsum(1 / number for number in numbers) < 1.01


def splits(cells: Cells) -> Iterator[tuple[Column, Groups]]:
    """Each column that sorts the rows into a few groups, which could be tables of their own."""
    for column in cells.header.all(None, Role.LABEL):
        groups = defaultdict(list)
        for place, line in enumerate(cells.lines):
            groups[" ".join(str(line.at(column.place)).split())].append(place)
        if 1 < len(groups) < min(len(cells.lines), MAX_TABLES):
            yield column, groups


def _reciprocals(cells: Cells, column: Column, numbers: list[Fraction]) -> list[Fraction]:
    chances = []
    for line, number in zip(cells.lines, numbers, strict=True):
        is_chance = not number or re.search(r"in|/", str(line.at(column.place)).lower())
        if not is_chance and number < 1:
            raise cells.problem(line, column, "the N of “1 in N” must be 1 or more")
        chances.append(number if is_chance else 1 / number)
    common = 1
    for chance in chances:
        if (common := math.lcm(common, chance.denominator)) > _FINEST_CHANCE:
            return [Fraction(round(c * _FINEST_CHANCE), _FINEST_CHANCE) for c in chances]
    return chances


def _is_percentage(line: Line, column: Column) -> bool:
    cell = line.at(column.place)
    return isinstance(cell, Percentage) or "%" in str(cell)


def _holds_chances(cells: Cells, column: Column) -> bool:
    """A "frequency" of 25% or 0.25 is a chance, and must not be rescaled like a count."""
    if column.in_percent or any("%" in str(line.at(column.place)) for line in cells.lines):
        return True
    return not column.says_weight and any(n.denominator != 1 for n in cells.numbers(column))


def _sum(shares: Iterable[Fraction]) -> Fraction:
    total = Fraction(0)
    for share in shares:
        total += share
        if total.denominator > MAX_DENOMINATOR:
            raise invalid("The chances have no common denominator under 1e100.")
    return total


def _disagreement(
    cells: Cells, groups: Groups, shares: dict[Column, list[Fraction]], *pair: Column
) -> Line | None:
    """The first row where two columns give different shares, allowing for rounded chances."""
    first, second = (shares[column] for column in pair)
    digits = [last_digit(shares[column]) for column in pair if column.role != Role.WEIGHT]
    leeway = min(0.005, float(max(digits, default=0)))
    for places in groups.values():
        first_total = float(_sum(first[place] for place in places)) or 1.0
        second_total = float(_sum(second[place] for place in places)) or 1.0
        for place in places:
            both = first[place] / first_total, second[place] / second_total
            if not math.isclose(*both, rel_tol=0.01, abs_tol=leeway):
                return cells.lines[place]
    return None


def _wrong_sum(
    cells: Cells, column: Column, chances: list[Fraction], state: str, total: Fraction
) -> Unsettled:
    whose = f" for the state {quoted(state)}" if state else ""
    percent = f" ({sum_text(total * 100)}%)" if total < 2 else ""
    said = f"The chances in the column {column}{whose} add up to {sum_text(total)}{percent}, not 1."
    for divider, groups in splits(cells) if total > 1 else ():
        sums = [float(_sum(chances[place] for place in places)) for places in groups.values()]
        are_whole = all(math.isclose(one, 1, rel_tol=0.01) for one in sums)
        if are_whole or (total > 1.1 and max(sums) < 1 and min(map(len, groups.values())) > 1):
            names = ", ".join(map(quoted, groups))
            detail = f"{said} The column {divider} divides them into tables: {names}. Choose one."
            return Unsettled(detail, "where", *(f"{divider.name}={name}" for name in groups))
    if total < 1:
        return Unsettled(
            f"{said} If the table lists only the wins, say that the rest loses. If the chances are "
            "only rounded, correct them or read them as weights.",
            "rest_loses",
        )
    if abs(total - 100) < 1:
        return cells.ask(
            f"{said} If they are percentages, read them as weights.", column, Role.WEIGHT
        )
    if could_be_one_in(chances):
        return cells.ask(f"{said} If 4 means 1 in 4, read them so.", column, Role.ONE_IN)
    return Unsettled(f"{said} Correct them, or choose the rows or the column to read.", "column")
