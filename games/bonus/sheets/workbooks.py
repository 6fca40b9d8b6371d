"""From the bytes of an XLSX workbook to the rows of one of its sheets."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from typing import Any

from games.bonus.engine import limits
from games.bonus.engine.limits import invalid
from games.bonus.sheets.choices import Preview, Unsettled
from games.bonus.sheets.headings import (
    LINES_SEARCHED,
    MOST_COLUMNS,
    Cell,
    Header,
    Line,
    Percentage,
    Sheet,
    find_header,
    header_above_numbers,
    likelier,
)
from games.core.refusals import Refusal, quoted

SAVE_AS = "Save it as XLSX or CSV."
_MOST_SHEETS = 50
_MOST_ROWS = limits.MAX_SHEET_ROWS + LINES_SEARCHED
_END_OF_FILLED_ROW = b"</c></row>"
_FORMULA = re.compile(rb"<(\w{1,9}:)?f[ >]")
# A spreadsheet program records that it calculated. A library that only writes files says nothing,
# or asks for a full calculation on loading.
_CALCULATED = re.compile(rb'calcPr(?![^<>]{0,500}fullCalcOnLoad="(1|true)")')


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def unpacked_size(data: bytes) -> int:
    if len(data) > limits.MAX_WORKBOOK_BYTES:
        most = limits.MAX_WORKBOOK_BYTES >> 20
        raise invalid(f"The workbook is larger than {most} MB. Save the table alone as CSV.")
    with _refusing_damage(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES >> 20
        raise invalid(f"The workbook unpacks to more than {most} MB. Save the table alone as CSV.")
    return size


def read_workbook(data: bytes, title: str, names: Sequence[str], preview: Preview) -> Sheet:
    import openpyxl  # Slow to import, and most files are not workbooks.

    unpacked_size(data)
    with _refusing_damage(), warnings.catch_warnings(action="ignore"):  # It warns of styles.
        may_lack_results = _scan(data)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        worksheet, header = _choose_sheet(book.worksheets, title, names, preview)
        lines = list(_lines(worksheet))
        zeros: list[tuple[int, int]] = []
        if may_lack_results:
            written = openpyxl.load_workbook(io.BytesIO(data), read_only=True)[worksheet.title]
            lines, zeros = _with_bare_formulas(lines, _lines(written))
    return Sheet(header, (line for line in lines if line.number > header.number), None, zeros)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception:  # A damaged workbook can fail in the archive, the XML or any field of it.
        raise invalid(f"The workbook is damaged or incomplete, or is not XLSX. {SAVE_AS}") from None


def _scan(data: bytes) -> bool:
    """Whether there are formulas that no program is known to have calculated.

    Also refuses too many rows: counting bytes takes a moment, and parsing them many seconds.
    """
    has_formulas = is_calculated = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            with archive.open(member) as part:
                content = part.read(member.file_size)
            if content.count(_END_OF_FILLED_ROW) > _MOST_ROWS:
                raise limits.too_many_rows()
            has_formulas |= bool(_FORMULA.search(content))
            if member.filename.endswith("workbook.xml"):
                is_calculated = bool(_CALCULATED.search(content))
    return has_formulas and not is_calculated


def _with_bare_formulas(
    stored: list[Line], written: Iterator[Line]
) -> tuple[list[Line], list[tuple[int, int]]]:
    """Puts each formula that has no result in its cell, where it is refused if it is read.

    Some writers store 0 for every formula. If others have results, a 0 is only doubtful.
    """
    rows = {line.number: list(line.cells) for line in stored}
    formulas = {}
    for line in written:
        for place, cell in enumerate(line.cells):
            if isinstance(cell, str) and cell.startswith("="):
                row = rows.setdefault(line.number, [""] * len(line.cells))
                if row[place] != cell:  # Otherwise it is text that only looks like a formula.
                    formulas[line.number, place] = cell
    has_results = any(rows[number][place] for number, place in formulas)
    zeros = []
    for (number, place), formula in formulas.items():
        if has_results and rows[number][place] == 0:
            zeros.append((number, place))
        elif not rows[number][place]:
            rows[number][place] = formula
    return [Line(number, rows[number]) for number in sorted(rows)], zeros


def _choose_sheet(
    worksheets: list[Any], title: str, names: Sequence[str], preview: Preview
) -> tuple[Any, Header]:
    if len(worksheets) > _MOST_SHEETS:
        raise invalid(f"The workbook has more than {_MOST_SHEETS} sheets. Save the table alone.")
    candidates = [sheet for sheet in worksheets if sheet.sheet_state == "visible"]
    if len(candidates) > 1:
        preview["answers"]["sheet"] = [(sheet.title[:80],) * 2 for sheet in candidates]
    if title:
        candidates = [sheet for sheet in worksheets if sheet.title.casefold() == title.casefold()]
        if not candidates:
            listed = ", ".join(quoted(sheet.title) for sheet in worksheets)
            raise Unsettled(f"The workbook has no sheet {quoted(title)}, only {listed}.", "sheet")
    headers = {}
    for sheet in candidates:
        top = _lines(sheet, max_row=3 * LINES_SEARCHED, max_col=MOST_COLUMNS)
        lines = list(islice(top, LINES_SEARCHED))
        if header := likelier(find_header(lines, names), header_above_numbers(lines)):
            headers[sheet] = header
    if not headers:
        raise invalid("No table was found: the first rows of the sheet hold no numbers.")
    strongest = max(header.fit[0] for header in headers.values())
    found = [sheet for sheet, header in headers.items() if header.fit[0] == strongest]
    if len(found) > 1:
        listed = ", ".join(quoted(sheet.title) for sheet in found)
        detail = f"Several sheets hold a table: {listed}. Choose one."
        raise Unsettled(detail, "sheet", *(sheet.title for sheet in found))
    return found[0], headers[found[0]]


def _lines(worksheet: Any, **bounds: int) -> Iterator[Line]:
    # Some programs write wrong dimensions, which would cut the table short.
    worksheet.reset_dimensions()
    seen = kept = 0
    for number, row in enumerate(worksheet.iter_rows(**bounds), 1):
        seen += len(row) + 1
        if kept > _MOST_ROWS or seen > limits.MAX_SHEET_CELLS:
            raise limits.too_many_rows()
        cells = [_cell(cell) for cell in row]
        while cells and cells[-1] == "" and bounds:  # Bounds pad every row to their width.
            cells.pop()
        if any(cell != "" for cell in cells):
            kept += 1
            yield Line(number, cells)


def _cell(cell: Any) -> Cell:
    value = cell.value
    if cell.data_type == "f" and not isinstance(value, str):
        return "={…}"  # An array formula.
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    # A spreadsheet keeps 15 digits; the 16th and 17th are left over from binary.
    digits = f"{value:.15g}" if isinstance(value, float) else value
    # A % in quotes or after a backslash is only printed, and scales nothing.
    is_percentage = re.search(r"[0#] ?%", cell.number_format.replace("\\ ", " "))
    return Percentage(digits) if is_percentage else Decimal(digits)
