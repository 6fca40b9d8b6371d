"""Telling a row of totals from a result. A row that could be either is asked about."""

import math
import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from games.bonus.sheets.cells import Cells
from games.bonus.sheets.choices import NUMERIC_ROLES, SHARE_ROLES, WIN_ROLES, Role, Unsettled
from games.bonus.sheets.headings import Column, Line

FOOTER_ROWS = 8
ANSWERS = {"drop": "Totals: leave them out", "keep": "Results: keep them"}
_LABEL = re.compile(
    r"\W*(?:(?P<total>(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt(?:summe)?|zwischensumme|"
    r"insgesamt|σ|∑)(?: (?:wins?|weights?|chances?|rtp))?)|"
    r"(?P<mean>average|avg|mean|mittelwert|durchschnitt)|"
    r"median|min|max|count|rtp|ev|expected value|erwartungswert)\W*"
)
# A result does not equal the sum of this many other wins by luck.
_TERMS_BEYOND_LUCK = 20


class Labelled(NamedTuple):
    line: Line
    place: int
    words: re.Match[str]


def label(cells: Cells, line: Line) -> Labelled | None:
    """The cell that calls this row a total or a statistic, if one does."""
    for place, cell in enumerate(line.cells):
        if isinstance(cell, str) and len(cell) < 30 and not cell.isdecimal():
            words = _LABEL.fullmatch(cell.lower())
            if words and place not in (column.place for column in cells.header.all(Role.NEXT)):
                return Labelled(line, place, words)
    return None


def labelled(cells: Cells, lines: Sequence[Line]) -> dict[int, Labelled]:
    """The rows that may be totals, by number. Most "max" and "average" rows are plainly results."""
    found = {row.line.number: row for line in lines if (row := label(cells, line))}
    footer = {line.number for line in lines[-FOOTER_ROWS:]}

    def is_statistic(row: Labelled) -> bool:
        if row.line.number not in footer or any(c != "" for c in row.line.cells[: row.place]):
            return False
        return sum(other.words[0] == row.words[0] for other in found.values()) == 1

    return {n: row for n, row in found.items() if row.words["total"] or is_statistic(row)}


def drop_labelled(cells: Cells, rows: Sequence[Labelled], complete: set[int]) -> list[int]:
    """Adds the rows that are results after all to `cells.lines`, and gives the others' numbers."""
    results, dropped, kept = cells.lines, [], []
    numbers = [line.number for line in results]
    columns = (
        cells.header.all(*NUMERIC_ROLES) if any(r.line.number in complete for r in rows) else []
    )
    sums = {c: [0.0, *accumulate(cells.rough(line, c) for line in results)] for c in columns}
    since, is_past_the_end = 0, False
    for line, place, words in rows:
        above = bisect(numbers, line.number)
        divisor = max(above, 1) if words["mean"] else 1
        adds_up = bool(words["total"] or words["mean"]) and any(
            math.isclose(cells.rough(line, c) * divisor, total, rel_tol=0.01)
            for c, running in sums.items()
            for total in (running[above], running[above] - running[since], running[-1])
            if total
        )
        among_numbers = bool(results) and bool(re.fullmatch(r"[\d\W]+", str(results[0].at(place))))
        if line.number not in complete or is_past_the_end:
            is_total = True
        elif not words["total"] and (cells.header.all(*SHARE_ROLES) or above < len(results)):
            is_total = False
        else:
            is_total = adds_up or among_numbers or _user_says_total(cells, line)
        if is_total:
            dropped.append(line.number)
            is_part = words[0].startswith(("sub", "zwischen"))
            since, is_past_the_end = above, 0 < above == len(results) and not is_part
        else:
            kept.append(line)
    cells.lines = sorted([*results, *kept], key=lambda line: line.number)
    return dropped


def drop_unlabelled(cells: Cells) -> None:
    """A last row that sums a column is a total, unless it could just as well be a result."""
    if len(cells.lines) < 3 or cells.header.all(Role.SEEN):
        return
    shares, wins = cells.header.all(*SHARE_ROLES), cells.header.all(*WIN_ROLES)[0]
    if _ends_pay_table(cells, wins, shares) if shares else _ends_log(cells, wins):
        number = cells.lines.pop().number
        cells.warnings.append(f"Row {number} was left out: it is the sum of the rows above.")


def _ends_log(cells: Cells, wins: Column) -> bool:
    before, last = cells.lines[-2:]
    terms = _terms_summed(cells, wins)
    if terms < 3:
        return False
    others = [c for c in cells.header.columns if c != wins and last.at(c.place) != ""]
    if _lacks_a_cell(last, before) or any(_terms_summed(cells, other) for other in others):
        return _is_total_unless_kept(cells)
    if others and cells.choices.totals != "drop":
        cells.warnings.append(f"Row {last.number} pays as much as all above it, and was kept.")
        cells.preview["answers"]["totals"] = list(ANSWERS.items())
        return False
    if terms >= _TERMS_BEYOND_LUCK:
        return _is_total_unless_kept(cells)
    return _user_says_total(cells, last)


def _ends_pay_table(cells: Cells, wins: Column, shares: list[Column]) -> bool:
    earlier, before, last = cells.lines[-3:]
    filled = [column for column in shares if last.at(column.place) != ""]
    if not filled:
        return bool(_terms_summed(cells, wins))
    is_special = any(last.at(column.place) != "" for column in cells.header.all(Role.SPECIAL))
    if is_special or cells.header.all(Role.STATE, Role.VERSION):
        return False
    if _terms_summed(cells, filled[0]) < 2:
        return False
    if filled[0].role != Role.WEIGHT:
        return cells.rough(last, filled[0]) in (1, 100)
    *pays, last_win = (cells.rough(line, wins) for line in cells.lines)
    *weights, total = (cells.rough(line, filled[0]) for line in cells.lines)
    if last.at(wins.place) == "":
        # Where no other row loses, this one may be the losing half of the table.
        return 0 in pays or _user_says_total(cells, last)
    weighted = math.fsum(pay * weight for pay, weight in zip(pays, weights, strict=True))
    summaries = (math.fsum(pays), weighted, weighted / total)
    if (
        any(math.isclose(last_win, summary, rel_tol=1e-3) for summary in summaries)
        or last.number - before.number > before.number - earlier.number
        or _lacks_a_cell(last, before)
        or "%" in str(last.at(wins.place))
    ):
        return _user_says_total(cells, last)
    cells.notes.append(f"Row {last.number} weighs as much as all above it, and was kept.")
    return False


def _lacks_a_cell(line: Line, above: Line) -> bool:
    return any(cell != "" and line.at(place) == "" for place, cell in enumerate(above.cells))


def _terms_summed(cells: Cells, column: Column) -> int:
    """How many numbers other than 0 the column's last one is the sum of; 0 if it is no sum."""
    *above, last = (cells.rough(line, column) for line in cells.lines)
    return sum(map(bool, above)) if math.isclose(math.fsum(above), last, rel_tol=1e-12) else 0


def _is_total_unless_kept(cells: Cells) -> bool:
    cells.preview["answers"]["totals"] = list(ANSWERS.items())
    return cells.choices.totals != "keep"


def _user_says_total(cells: Cells, line: Line) -> bool:
    is_total = _is_total_unless_kept(cells)
    if cells.choices.totals not in ANSWERS:
        detail = f"Row {line.number} could be a result or the totals of the rows above. Say which."
        raise Unsettled(detail, "totals", *ANSWERS)
    return is_total
