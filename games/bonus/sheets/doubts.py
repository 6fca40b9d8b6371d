"""Second readings of a table whose roles the lab took from its headings.

Where the second reading is the likelier one the lab asks, and where it is only possible it warns.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from games.bonus.engine.limits import MIN_LOGGED
from games.bonus.sheets.cells import Cells
from games.bonus.sheets.choices import SHARE_ROLES, WIN_ROLES, Role, Unsettled
from games.bonus.sheets.headings import Line
from games.bonus.sheets.shares import could_be_one_in, is_rounded_from, read_chances, splits
from games.bonus.sheets.wins import holds_multiples
from games.core.refusals import Refusal

_SAYS_STAKE = r"stake|einsatz|wager|^bets?$|^totalbet|^bet(size|amount)"
_SAYS_CHANCE = r"prob|chance|wahrsch|likel|^odds$"
_SAYS_DERIVED = r"^(x|cum|cumul.*|kumul.*)$"
_SAY_SO = "If so, say what each column is (--column)."


def missing_win(cells: Cells, top: Sequence[Line]) -> Unsettled:
    columns = cells.header.columns
    has_headings = any(column.title for column in columns)
    is_whole = all(str(cell).isdecimal() for line in top for cell in line.cells)
    if cells.is_guessed and len(columns) == 3 and is_whole and not has_headings:
        cells.assign(Role.WEIGHT, columns[1])
        cells.preview["suggested_unit"] = "0.01"
        detail = (
            "The table has no headings. It looks like a Stake Engine lookup table: an id, a weight "
            "in column 2, and in column 3 the win in hundredths of the stake. Confirm that, or "
            "say what the columns are."
        )
        return cells.ask(detail, columns[2], Role.WIN)
    if not has_headings:
        return Unsettled("The table has no headings. Say which column is the win.", "column")
    listed = ", ".join(str(column) for column in columns[:20] if column.title)
    detail = f"No win column was found among {listed}. Say which holds the win, or the profit."
    profits = [column for column in cells.header.all(None) if column.mentions("profit|^net$")]
    return cells.ask(detail, profits[0], Role.PROFIT) if profits else Unsettled(detail, "column")


def settle_counts(cells: Cells) -> None:
    """From the first rows: a "count" may be a pay table's weights, or just a column of a log."""
    counts, wins = cells.header.all(*SHARE_ROLES), cells.header.all(*WIN_ROLES)[0]
    if len(counts) > 1 or not counts or counts[0].role != Role.WEIGHT or counts[0].says_weight:
        return
    rows = [(cells.rough(line, counts[0]), cells.rough(line, wins)) for line in cells.lines]
    if any(count % 1 for count, _ in rows) or counts[0].in_percent:
        return
    losses = [count for count, win in rows if not win]
    if cells.header.all(Role.STAKE) and len(losses) > 1 and not any(losses):
        cells.assign(None, counts[0])
        cells.notes.append(f"The column {counts[0]} is 0 in every losing row, so it is no weight.")
        return
    is_numbering = all(below[0] == above[0] + 1 for above, below in pairwise(rows))
    if (is_numbering and len(rows) > 5) or 2 * len({win for _, win in rows}) < len(rows):
        said = f"The column {counts[0]} could be a pay table's weights, or just a column of a log."
        if len(rows) >= MIN_LOGGED["wheel"]:
            raise Unsettled(f"{said} Confirm it as the weight, or leave it unread.", "column")
        cells.warnings.append(f"{said} It was read as weights.")


def doubt_stake(cells: Cells) -> None:
    """Wins that were not divided by a stake, beside an unused column that could be one."""
    wins = cells.header.all(*WIN_ROLES)[0]
    if cells.header.all(Role.STAKE) or cells.choices.win_unit or holds_multiples(cells, wins):
        return
    for column in (c for c in cells.header.all(None) if c.could_be_amount):
        said = f"The column {column} could be the stake, by which each win would be divided."
        amounts = [cells.rough(line, column) for line in cells.lines[:1000]]
        if not any(amounts) or set(amounts) == {1}:
            continue
        if column.mentions(_SAYS_STAKE):
            raise cells.ask(f"{said} Confirm that, or leave it unread.", column, Role.STAKE)
        is_numbering = all(above < below for above, below in pairwise(amounts))
        is_log = not cells.header.all(*SHARE_ROLES)
        if all(amounts) and not is_numbering and (is_log or len(set(amounts)) == 1):
            cells.warnings.append(f"{said} It was not used. {_SAY_SO}")


def doubt_log(cells: Cells) -> None:
    """A table that was read as a log because no heading was known as its chances or weights."""
    for column in cells.header.all(None):
        if column.mentions(f"{_SAYS_CHANCE}|weight|gewicht|freq|haufig|^1$|^one$"):
            cells.warnings.append(
                f"Each row was counted once, as in a log, but the column {column} could give its "
                f"chance or weight. {_SAY_SO}"
            )


def doubt_weights(cells: Cells, wins: list[Fraction]) -> None:
    """Weights always add up, so nothing else shows that they are the wrong column."""
    if cells.header.all(Role.CHANCE) or not (column := cells.used.get(Role.WEIGHT)):
        return
    weights = cells.numbers(column)
    has_effects = cells.header.all(Role.STATE, Role.SPECIAL)
    never_loses = 0 not in wins and not has_effects
    for other in cells.header.all(None):
        if other.mentions(_SAYS_CHANCE) and not other.mentions(_SAYS_DERIVED):
            try:
                if is_rounded_from(weights, chances := read_chances(cells, other)):
                    continue
            except Refusal:
                continue
            said = f"The column {other} could be the chance, and contradicts {column}."
            if never_loses and sum(chances) <= 1:
                cells.assign(None, column)
                raise cells.ask(f"{said} Say which one to read.", other, Role.CHANCE)
            cells.warnings.append(f"{said} It was not used. {_SAY_SO}")
    for divider, groups in splits(cells):
        if all(len(rows) > 1 and any(not wins[n] for n in rows) for rows in groups.values()):
            cells.warnings.append(
                f"The column {divider} could divide the rows into {len(groups)} tables, which "
                "were pooled. If so, choose the rows to read (--where)."
            )
    if column.says_weight:
        return
    by_win = [weight for _, weight in sorted(zip(wins, weights, strict=True))]
    rises = len(wins) > 1 and by_win[-1] > by_win[0] and could_be_one_in(weights)
    if rises and column.mentions("freq|haufig|haeufig"):
        detail = f"The column {column} could mean “1 in N”, or be weights. Say which."
        raise cells.ask(detail, column, Role.ONE_IN)
    if never_loses or rises:
        reason = "no row loses" if never_loses else "the highest win has more than the lowest"
        cells.warnings.append(
            f"The column {column} was read as weights, but {reason}. It could count something "
            f"else, such as symbols, or the losing rows could be missing. {_SAY_SO}"
        )
