"""From the bytes of a CSV or XLSX file, or pasted text, to rows of cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from games.bonus.engine import limits
from games.bonus.engine.limits import invalid
from games.bonus.sheets.headings import MOST_COLUMNS, Cell, Header, Line, find_header
from games.core.refusals import Refusal, quoted

_SPACES = " "
_DELIMITERS = ("\t", ";", "|", ",", _SPACES)
_NO_DELIMITER = "\x1f"
_LINES_SEARCHED = 60
_MOST_SHEETS = 50
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_QUICK_ROWS, _QUICK_TEXT_BYTES, _QUICK_UNPACKED_BYTES = 10_000, 2**19, 2**20
_END_OF_FILLED_ROW = b"</c></row>"
_SEPARATOR_HINT = re.compile(r'\s*"?sep=(.)"?[ \t;,]*(?=[\r\n])', re.IGNORECASE)
_SAVE_AS = "Save it as XLSX or CSV."
_NO_HEADER = (
    "No row of headings was found. Start the table with one, such as “chance, pays” for a pay "
    "table or “win, stake” for a log, with one row for each result under it."
)


class Sheet(NamedTuple):
    header: Header
    lines: list[Line]
    # None for a workbook, whose cells cannot run into each other.
    delimiter: str | None


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def unpacked_size(data: bytes) -> int:
    """How much there is to read. Refuses, without reading it, a file that is past a limit."""
    if len(data) > limits.MAX_FILE_BYTES:
        raise invalid(f"The file is larger than {limits.MAX_FILE_BYTES >> 20} MB.")
    if not is_workbook(data):
        return len(data)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _size_within_limits(archive)
    except Refusal:
        raise
    except Exception:  # Each way of packing a member fails with errors of its own.
        raise invalid(f"The workbook is damaged or incomplete. {_SAVE_AS}") from None


def _size_within_limits(archive: zipfile.ZipFile) -> int:
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.MAX_UNPACKED_BYTES:
        most = limits.MAX_UNPACKED_BYTES >> 20
        raise invalid(f"The workbook unpacks to more than {most} MB. Save the table alone as CSV.")
    # Counting in the bytes takes a moment, where parsing up to the limit takes many seconds.
    for member in archive.infolist():
        if member.file_size > _QUICK_UNPACKED_BYTES:
            with archive.open(member) as part:
                filled_rows = part.read(member.file_size).count(_END_OF_FILLED_ROW)
            if filled_rows > limits.MAX_SHEET_ROWS + _LINES_SEARCHED:
                raise _too_many_rows()
    return size


def is_long_to_read(data: bytes) -> bool:
    """Whether reading would take more than a moment. Refuses at once what is past a limit."""
    size = unpacked_size(data)
    if is_workbook(data):
        return size > _QUICK_UNPACKED_BYTES
    return _count_rows(file_text(data)) > _QUICK_ROWS or size > _QUICK_TEXT_BYTES


def _count_rows(text: str) -> int:
    rows = max(text.count("\n"), text.count("\r"))
    if rows > limits.MAX_SHEET_ROWS + _LINES_SEARCHED:
        raise _too_many_rows()
    if max(text.count(d) for d in _DELIMITERS if d != _SPACES) > limits.MAX_SHEET_CELLS:
        raise _too_many_rows()
    return rows


def file_text(data: bytes) -> str:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise invalid(f"The file is an old XLS workbook, or has a password. {_SAVE_AS}")
    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    text = "\0" if best is None else str(best).rstrip("\x1a\0")
    if "\0" in text or text.startswith("%PDF"):
        raise invalid(
            "The file holds NUL or other binary bytes: it is neither a workbook nor text in UTF-8, "
            "UTF-16 or Windows-1252."
        )
    return text


def read_sheet(data: bytes | str, sheet_name: str | None = None) -> Sheet:
    if isinstance(data, str):
        data = data.encode(errors="replace")
    unpacked_size(data)
    return _from_workbook(data, sheet_name) if is_workbook(data) else _from_text(file_text(data))


def _from_text(text: str) -> Sheet:
    if not text.strip():
        raise invalid("There is nothing to read: the file or text is empty.")
    _count_rows(text)
    delimiters: Sequence[str] = (_NO_DELIMITER, *_DELIMITERS)
    if hint := _SEPARATOR_HINT.match(text):
        text, delimiters = text[hint.end() :], [hint[1] if hint[1] in _DELIMITERS else ","]
    headers = {d: header for d in delimiters if (header := _header_with(d, text[:200_000]))}
    if not headers:
        raise invalid(_NO_HEADER)

    def fit(delimiter: str) -> tuple[object, ...]:
        # "spin,win" is two headings and "spin win" is one. Under one, a comma is a decimal comma.
        splits = len(headers[delimiter].columns) > 1 and delimiter != _SPACES
        return *headers[delimiter].fit, splits

    delimiter = max(headers, key=fit)
    header = headers[delimiter]
    lines = [line for line in _split(text, delimiter, True) if line.number > header.number]
    return Sheet(header, lines, delimiter)


def _header_with(delimiter: str, start: str) -> Header | None:
    try:
        lines = list(islice(_split(start, delimiter, False), _LINES_SEARCHED))
    except Refusal:
        return None
    header = find_header(lines)
    if header and delimiter == _SPACES:
        widths = [len(line.cells) for line in lines if line.number > header.number]
        return header if widths[:1] == [len(header.columns)] else None
    return header


def _split(text: str, delimiter: str, strict: bool) -> Iterator[Line]:
    stream: Iterable[str] = io.StringIO(text, newline=None)
    if delimiter == _SPACES:
        stream = (line.strip() for line in stream)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    ended = 0
    try:
        for number, cells in enumerate(reader, 1):
            # An unclosed quote takes the rest of the file, rows and all, for one cell.
            if strict and reader.line_num - ended > 1 and _holds_rows(cells, delimiter):
                raise invalid(f'Row {number} opens a quote (") that it does not close.')
            ended = reader.line_num
            stripped: list[Cell] = [cell.strip() for cell in cells]
            if any(stripped):
                yield Line(number, stripped)
    except csv.Error:
        raise invalid(f'Line {ended + 1} is too long, or opens a quote (") for ever.') from None


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    row = re.compile(rf"\n.*({re.escape(delimiter)} ?[0-9]|[0-9]{re.escape(delimiter)})")
    return any(row.search(cell[:5_000]) for cell in cells)


def _from_workbook(data: bytes, sheet_name: str | None) -> Sheet:
    import openpyxl  # Slow to import, and most files are not workbooks.

    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of styles and extensions.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            worksheet, header = _choose_sheet(book.worksheets, sheet_name)
            lines = [line for line in _worksheet_lines(worksheet) if line.number > header.number]
    except Refusal:
        raise
    except Exception:  # A damaged workbook can fail in the archive, the XML or any field of it.
        raise invalid(f"The file cannot be read as an XLSX workbook. {_SAVE_AS}") from None
    return Sheet(header, lines, None)


def _choose_sheet(worksheets: list[Any], name: str | None) -> tuple[Any, Header]:
    if len(worksheets) > _MOST_SHEETS:
        raise invalid(f"The workbook has more than {_MOST_SHEETS} sheets. Save the table alone.")
    if name:
        candidates = [ws for ws in worksheets if ws.title.casefold() == name.casefold()]
        if not candidates:
            raise invalid(f"The workbook has no sheet {quoted(name)}, only {_titles(worksheets)}.")
    else:
        candidates = [ws for ws in worksheets if ws.sheet_state == "visible"]
    found = [
        (worksheet, header)
        for worksheet in candidates
        if (header := find_header(list(islice(_top_lines(worksheet), _LINES_SEARCHED))))
    ]
    found = [(worksheet, header) for worksheet, header in found if header.has_data] or found[:1]
    if not found:
        raise invalid(_NO_HEADER)
    if len(found) > 1:
        titles = _titles(worksheet for worksheet, _ in found)
        raise invalid(f"Several sheets hold a table: {titles}. Name the sheet to read.")
    return found[0]


def _titles(worksheets: Iterable[Any]) -> str:
    return ", ".join(quoted(worksheet.title) for worksheet in worksheets)


def _top_lines(worksheet: Any) -> Iterator[Line]:
    return _worksheet_lines(worksheet, max_row=3 * _LINES_SEARCHED, max_col=MOST_COLUMNS)


def _worksheet_lines(worksheet: Any, **bounds: int) -> Iterator[Line]:
    # Some programs write wrong dimensions, which would cut the table short.
    worksheet.reset_dimensions()
    seen = kept = 0
    for number, row in enumerate(worksheet.iter_rows(**bounds), 1):
        seen += len(row) + 1
        if kept > limits.MAX_SHEET_ROWS + _LINES_SEARCHED or seen > limits.MAX_SHEET_CELLS:
            raise _too_many_rows()
        cells = [_cell(cell) for cell in row]
        if any(cell != "" for cell in cells):
            kept += 1
            yield Line(number, cells)


def _cell(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    # A spreadsheet keeps 15 digits; the 16th and 17th are left over from binary.
    return Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value)


def _too_many_rows() -> Refusal:
    return invalid(
        f"A table may have {limits.MAX_SHEET_ROWS:,} rows and {limits.MAX_SHEET_CELLS:,} cells "
        "at most."
    )
