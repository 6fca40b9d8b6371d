"""Which rows of a sheet are read: those that the user chose, less headings and remarks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from games.bonus.engine import limits
from games.bonus.engine.limits import invalid
from games.bonus.engine.numbers import tidy
from games.bonus.sheets import totals
from games.bonus.sheets.cells import DASHES, Cells, has_currency
from games.bonus.sheets.choices import NUMERIC_ROLES, SHARE_ROLES, Role, Unsettled
from games.bonus.sheets.headings import RULE, Cell, Line, looks_like_number
from games.core.refusals import quoted

_NO_VERSION = "(none)"
_MOST_VERSIONS = 50
_SPLIT_NUMBER = re.compile(r"[×x]?[0-9]+,[0-9]+(\.[0-9]+)? ?[×x%]?")


def choose_rows(cells: Cells, lines: Iterator[Line]) -> None:
    """Leaves the rows of results in `cells.lines`."""
    is_pay_table = bool(cells.header.all(*SHARE_ROLES))
    if is_pay_table:
        lines = _of_one_table(cells, lines)
    for name, value in cells.choices.conditions():
        lines = _where(cells, lines, name, value)
    most = limits.MAX_ROWS if is_pay_table else limits.MAX_SHEET_ROWS
    chosen = list(islice(lines, most + totals.FOOTER_ROWS + 1))
    if len(chosen) > most + totals.FOOTER_ROWS:
        if {c.role for c in cells.header.all(*Role)} - {Role.LABEL} != {Role.WIN, Role.WEIGHT}:
            raise limits.too_many_rows()
        chosen = _merged(cells, chain(chosen, lines))
    _keep_results(cells, chosen)
    if cells.delimiter == ",":
        _refuse_a_split_number(cells)
    totals.drop_unlabelled(cells)
    _choose_version(cells)


def _of_one_table(cells: Cells, lines: Iterator[Line]) -> Iterator[Line]:
    """A pay table ends where its headings come again. A log simply goes on."""
    column = cells.header.all(*SHARE_ROLES)[0]
    title, starts = tidy(column.title), [cells.header.number]
    for line in lines:
        if title and tidy(str(line.at(column.place))) == title and len(starts) < limits.MAX_TABLES:
            starts.append(line.number)
        elif str(len(starts)) == (cells.choices.table or "1"):
            yield line
    answers = {str(n): f"Table {n}, from row {row}" for n, row in enumerate(starts, 1)}
    if starts[1:]:
        cells.preview["answers"]["table"] = list(answers.items())
    if not cells.choices.table and starts[1:]:
        raise Unsettled(f"Row {starts[1]} starts a second table. Choose one.", "table", *answers)
    if cells.choices.table not in ("", *answers):
        raise Unsettled(f"There is no table {quoted(cells.choices.table)}.", "table", *answers)


def _where(cells: Cells, lines: Iterator[Line], name: str, value: str) -> Iterator[Line]:
    column, wanted = cells.header.named(name, "where"), tidy(value)
    numeric = cells.header.all(*NUMERIC_ROLES)
    found, blank = False, 0
    for line in lines:
        if (cell := tidy(str(line.at(column.place)))) == wanted:
            found = True
            yield line
        elif not (cell or blank) and all(looks_like_number(line.at(c.place)) for c in numeric):
            blank = line.number
    if not found:
        raise Unsettled(f"No row has {quoted(value)} in the column {column}.", "where")
    if blank:
        cells.warnings.append(f"Rows with nothing under {column}, such as {blank}, were not read.")


def _merged(cells: Cells, lines: Iterator[Line]) -> list[Line]:
    """Adds up the whole weights of equal wins as the rows go by, so that a million of them fit."""
    win, weight = (cells.header.all(role)[0].place for role in (Role.WIN, Role.WEIGHT))
    firsts: dict[Cell, Line] = {}
    sums: Counter[Cell] = Counter()
    apart, line = [], next(lines)
    # The last row stays apart, as does any with a total's label: they are still to be judged.
    for following in lines:
        digits = str(line.at(weight))
        if (
            digits.isdecimal()
            and len(digits) <= limits.MAX_DIGITS
            and not totals.label(cells, line)
        ):
            _check_width(cells, line)
            cells.merged_rows += line.at(win) in firsts
            firsts.setdefault(line.at(win), line)
            sums[line.at(win)] += int(digits)
        else:
            apart.append(line)
        if len(firsts) + len(apart) > limits.MAX_DIFFERENT_WINS:
            raise invalid(f"A table may hold {limits.MAX_DIFFERENT_WINS:,} different wins at most.")
        line = following
    merged = [
        Line(number, [*row[:weight], str(sums[cell]), *row[weight + 1 :]])
        for cell, (number, row) in firsts.items()
    ]
    cells.notes.append("The table is long, so the weights of equal wins were added up.")
    return sorted([*merged, *apart, line], key=lambda row: row.number)


def _keep_results(cells: Cells, lines: Sequence[Line]) -> None:
    numeric = cells.header.all(*NUMERIC_ROLES)
    titles = [tidy(column.title) for column in numeric]
    places = [[c.place for c in numeric if c.role == role] for role in {c.role for c in numeric}]
    distinct = {line.at(column.place) for line in lines for column in numeric}
    numbers = {cell for cell in distinct if cell in DASHES or looks_like_number(cell)}
    complete = {
        line.number
        for line in lines
        if all(any(line.at(place) in numbers for place in same_role) for same_role in places)
    }
    last, labelled, left_out = max(complete, default=0), totals.labelled(cells, lines), []
    for line in lines:
        if line.number in labelled:
            continue
        if line.number not in complete:
            used = [tidy(str(line.at(column.place))) for column in numeric]
            if all(RULE.fullmatch(cell) for cell in used):
                continue
            if used == titles or _is_remark(line, used, line.number > last):
                left_out.append(line.number)
                continue
        _check_width(cells, line)
        cells.lines.append(line)
    left_out += totals.drop_labelled(cells, list(labelled.values()), complete)
    if not cells.lines:
        raise invalid(f"There are no rows of numbers below row {cells.header.number}.")
    if left_out:
        rows = ", ".join(map(str, sorted(left_out)[:10])) + (", …" if left_out[10:] else "")
        cells.notes.append(f"Left out as totals, headings or remarks: row {rows}.")


def _is_remark(line: Line, used: list[str], below_the_table: bool) -> bool:
    """Words on their own. Anything that could be a damaged row is kept, to be refused."""
    filled = [str(cell) for cell in line.cells if cell != ""]
    if filled[0].startswith(("# ", "//")):
        return True
    if not any(used):
        return below_the_table or (len(filled) == 1 and not looks_like_number(filled[0]))
    is_sum = all(cell.startswith("=sum") for cell in used if cell)
    is_prose = bool(re.match(r"\W*[^\W\d]{3,}\W+\w", filled[0])) and not has_currency(filled[0])
    is_words = is_prose and not any(looks_like_number(cell) or cell[:1] == "=" for cell in used)
    return below_the_table and (is_sum or is_words)


def _check_width(cells: Cells, line: Line) -> None:
    width = len(cells.header.columns)
    if cells.delimiter not in (None, "\t") and any(line.cells[width:]):
        raise invalid(
            f"Row {line.number} has more cells than there are headings ({width}). If its "
            "numbers have commas, separate the columns with semicolons or tabs."
        )


def _refuse_a_split_number(cells: Cells) -> None:
    """In rows typed by hand, the end of `1,000` or `2,5` can land in a column for remarks."""
    shortest = min(len(line.cells) for line in cells.lines)
    remarks = {column.place for column in cells.header.all(None, Role.LABEL)}
    for column in (c for c in cells.header.all(*NUMERIC_ROLES) if c.place + 1 in remarks):
        for line in cells.lines:
            written = f"{line.at(column.place)},{line.at(column.place + 1)}"
            if len(line.cells) > shortest and _SPLIT_NUMBER.fullmatch(written):
                said = (
                    f"{quoted(written)} could be one number or two cells. Put a number with a "
                    "comma in quotes, or give every row the same number of cells"
                )
                raise cells.problem(line, column, said)


def _choose_version(cells: Cells) -> None:
    columns, wanted = cells.header.all(Role.VERSION), cells.choices.game_version.strip()
    if not (columns or wanted):
        return
    versions = [
        " ".join(" / ".join(str(line.at(c.place)) for c in columns).split()) or _NO_VERSION
        for line in cells.lines
    ]
    sizes = Counter(sorted(versions))
    if len(sizes) > _MOST_VERSIONS or max(map(len, sizes)) > limits.MAX_TEXT_LENGTH:
        detail = (
            f"The column {columns[0]} names more than {_MOST_VERSIONS} game versions, or one in "
            f"more than {limits.MAX_TEXT_LENGTH} characters. Leave it unread if they are none."
        )
        raise cells.ask(detail, columns[0], None)
    if len(sizes) > 1:
        answers = [(name, f"{name} ({size:,} rows)") for name, size in sizes.items()]
        cells.preview["answers"]["game_version"] = answers
    if wanted not in sizes and (wanted or len(sizes) > 1):
        listed = ", ".join(f"{quoted(name)} ({size:,} rows)" for name, size in sizes.items())
        problem = (
            f"The file has no version {quoted(wanted)}"
            if wanted
            else f"The column {columns[0]} mixes game versions, which must not be pooled"
        )
        raise Unsettled(f"{problem}. Choose a version: {listed}.", "game_version", *sizes)
    if len(sizes) > 1:
        cells.used[Role.VERSION] = columns[0]
        cells.lines = [line for line, v in zip(cells.lines, versions, strict=True) if v == wanted]
