"""The chances or weights of a pay table, checked against each other and against their sum."""

import math
from collections.abc import Iterable
from fractions import Fraction

from games.bonus.engine.format import sum_text
from games.bonus.engine.limits import MAX_DENOMINATOR, MIN_LOGGED_BONUSES, invalid
from games.bonus.sheets.cells import Cells
from games.bonus.sheets.headings import Column, Line, Role
from games.core.refusals import Refusal, quoted

# The places of the rows of each table in the sheet, by its version and state.
Tables = dict[tuple[str, str], list[int]]

# What 15 stored digits can leave over in a sum of chances that were each computed.
_SPREADSHEET_ERROR = Fraction(1, 10**13)


def read_shares(cells: Cells, tables: Tables) -> list[dict[str, Fraction]]:
    """Each row's `chance` or `weight`. Weights go first: chances beside them are often rounded."""
    columns = cells.header.all(Role.WEIGHT) + cells.header.all(Role.CHANCE)
    if columns[-1].role == Role.CHANCE:
        # Beside a chance, a "count" that says otherwise counts something else, such as symbols.
        for counts in [c for c in columns if c.role == Role.WEIGHT and not c.says_weight]:
            if _disagreement(cells, tables, counts, columns[-1]):
                columns.remove(counts)
                cells.notes.append(f"The column {counts} was not used: it is not the chance.")
    column, *others = columns
    for other in others:
        if line := _disagreement(cells, tables, column, other):
            raise invalid(
                f"The columns {column} and {other} both give the chance, and differ in row "
                f"{line.number}. Remove or rename one of them."
            )
    shares = cells.numbers(column)
    if column.role == Role.WEIGHT and not _are_really_chances(cells, column, shares):
        if not (column.says_weight or others) and _could_be_a_log(cells, shares):
            raise invalid(
                f"The column {column} could be a pay table's weights, or just a column of a log. "
                "Head it “weight” if it holds weights, or else remove it."
            )
        return [{Role.WEIGHT: share} for share in shares]

    # A workbook stores 25% as 0.25 whatever the heading says, and then the sum is small.
    if column.in_percent and _sum(shares) > 2 * len(tables):
        bare = ["%" not in str(line.at(column.place)) for line in cells.lines]
        shares = [share / 100 if b else share for share, b in zip(shares, bare, strict=True)]
    totals = {key: _sum(shares[place] for place in places) for key, places in tables.items()}
    for (_, state), total in totals.items():
        if abs(total - 1) > _SPREADSHEET_ERROR:
            raise _wrong_sum(column, state, total)
    if all(total == 1 for total in totals.values()):
        return [{Role.CHANCE: share} for share in shares]
    cells.notes.append(
        "The chances miss 1 by less than 1e-13, as a spreadsheet's rounding does, so they were "
        "used as weights."
    )
    return [{Role.WEIGHT: share} for share in shares]


def drop_unlabelled_total(cells: Cells, is_log: bool) -> None:
    """A last row that sums a column is a total, unless it could just as well be a result."""
    if len(cells.lines) < 3:
        return
    last, wins = cells.lines[-1], cells.header.all(Role.PAYS)[0]
    if is_log:
        if not cells.header.all(Role.SEEN) and _sums_column(cells, wins, least_terms=3):
            cells.drop_last_line()
        return
    filled = [c for c in cells.header.all(Role.CHANCE, Role.WEIGHT) if last.at(c.place) != ""]
    if not filled:
        if _sums_column(cells, wins):
            cells.drop_last_line()
        return
    if cells.header.all(Role.STATE, Role.VERSION) or _has(cells, last, Role.SPECIAL):
        return
    if not _sums_column(cells, filled[0]):
        return
    is_whole = filled[0].role == Role.CHANCE and cells.number(last, filled[0]) in (1, 100)
    if is_whole or last.at(wins.place) == "":
        cells.drop_last_line()
    elif filled[0].role != Role.WEIGHT:
        return
    elif _sums_wins(cells, wins, filled[0]) or _is_set_apart(cells, wins):
        raise invalid(
            f"Row {last.number} could be a result or the totals of the rows above. Remove it, "
            "or move it up if it is a result."
        )
    else:
        cells.notes.append(f"Row {last.number} weighs as much as all above it, and was kept.")


def _has(cells: Cells, line: Line, role: Role) -> bool:
    return any(line.at(column.place) != "" for column in cells.header.all(role))


def _is_set_apart(cells: Cells, wins: Column) -> bool:
    """Whether the last row follows a gap, lacks the others' label, or gives an RTP for a win."""
    earlier, before, last = cells.lines[-3:]
    return (
        last.number - before.number > before.number - earlier.number
        or (_has(cells, before, Role.LABEL) and not _has(cells, last, Role.LABEL))
        or "%" in str(last.at(wins.place))
    )


def _sums_column(cells: Cells, column: Column, least_terms: int = 2) -> bool:
    if cells.lines[-1].at(column.place) == "":
        return False
    *above, last = map(float, cells.numbers(column))
    enough = sum(map(bool, above)) >= least_terms
    return enough and math.isclose(math.fsum(above), last, rel_tol=1e-12)


def _sums_wins(cells: Cells, wins: Column, weights: Column) -> bool:
    """Whether the last win is the sum, the weighted sum or the mean of those above."""
    *pays, last = map(float, cells.numbers(wins))
    *shares, total = map(float, cells.numbers(weights))
    weighted = math.fsum(pay * share for pay, share in zip(pays, shares, strict=True))
    summaries = (math.fsum(pays), weighted, weighted / total)
    return any(math.isclose(last, summary, rel_tol=1e-3) for summary in summaries)


def _sum(shares: Iterable[Fraction]) -> Fraction:
    total = Fraction(0)
    for share in shares:
        total += share
        if total.denominator > MAX_DENOMINATOR:
            raise invalid("The chances have no common denominator under 1e100.")
    return total


def _could_be_a_log(cells: Cells, counts: list[Fraction]) -> bool:
    """Many rows that repeat the same few wins, or that the column only numbers."""
    wins = cells.numbers(cells.header.all(Role.PAYS)[0])
    numbered = all(count == counts[0] + place for place, count in enumerate(counts))
    return len(counts) >= MIN_LOGGED_BONUSES and (numbered or 2 * len(set(wins)) < len(wins))


def _are_really_chances(cells: Cells, column: Column, shares: list[Fraction]) -> bool:
    """A "frequency" of 25% or 0.25 is a chance, and must not be rescaled like a count."""
    if column.in_percent or any("%" in str(line.at(column.place)) for line in cells.lines):
        return True
    return not column.says_weight and any(share.denominator != 1 for share in shares)


def _disagreement(cells: Cells, tables: Tables, column: Column, other: Column) -> Line | None:
    """The first row where two columns give different shares, allowing for rounded ones."""
    first, second = cells.numbers(column), cells.numbers(other)
    for places in tables.values():
        first_total = float(_sum(first[place] for place in places)) or 1.0
        second_total = float(_sum(second[place] for place in places)) or 1.0
        for place in places:
            shares = first[place] / first_total, second[place] / second_total
            if not math.isclose(*shares, rel_tol=0.01, abs_tol=0.005):
                return cells.lines[place]
    return None


def _wrong_sum(column: Column, state: str, total: Fraction) -> Refusal:
    whose = f" for the state {quoted(state)}" if state else ""
    if abs(total - 100) < 1:
        advice = "If they are percentages, put a % sign in the heading"
    else:
        advice = "Correct them, or head the column “weight” to have them scaled"
    percent = f" ({sum_text(total * 100)}%)" if total < 2 else ""
    return invalid(
        f"The chances in the column {column}{whose} add up to {sum_text(total)}{percent}, not 1. "
        f"{advice}."
    )
