"""From the bytes of a file, or pasted text, to rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from charset_normalizer import from_bytes

from games.bonus.engine import limits
from games.bonus.engine.limits import invalid
from games.bonus.sheets.choices import Preview
from games.bonus.sheets.headings import (
    LINES_SEARCHED,
    Cell,
    Header,
    Line,
    Sheet,
    find_header,
    header_above_numbers,
    likelier,
    looks_like_number,
)
from games.bonus.sheets.workbooks import SAVE_AS, is_workbook, read_workbook, unpacked_size
from games.core.refusals import Refusal

_SPACES = " "
_DELIMITERS = ("\t", ";", "|", ",", _SPACES)
_NO_DELIMITER = "\x1f"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_QUICK_ROWS, _QUICK_BYTES, _QUICK_UNPACKED_BYTES = 10_000, 2**19, 2**20
_SEPARATOR_HINT = re.compile(r'\s*"?sep=(.)"?[ \t;,]*(?=[\r\n])', re.IGNORECASE)


def check_size(size_bytes: int) -> None:
    if size_bytes > limits.MAX_FILE_BYTES:
        raise invalid(f"The file is larger than {limits.MAX_FILE_BYTES >> 20} MB.")


def is_long_to_read(data: bytes) -> bool:
    """Whether reading would take more than a moment. A large file is not even opened."""
    if len(data) > _QUICK_BYTES:
        return True
    if is_workbook(data):
        return unpacked_size(data) > _QUICK_UNPACKED_BYTES
    return max(data.count(b"\n"), data.count(b"\r")) > _QUICK_ROWS


def file_text(data: bytes) -> str:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise invalid(f"The file is an old XLS workbook, or has a password. {SAVE_AS}")
    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    text = "\0" if best is None else str(best).rstrip("\x1a\0")
    if "\0" in text or text.startswith("%PDF"):
        raise invalid(
            "The file holds NUL or other binary bytes: it is neither a workbook nor text in UTF-8, "
            "UTF-16 or Windows-1252."
        )
    return text


def read_sheet(data: bytes | str, title: str, names: Sequence[str], preview: Preview) -> Sheet:
    """`title` chooses a workbook's sheet, and `names` are the columns that the user named."""
    check_size(len(data))
    if isinstance(data, bytes) and is_workbook(data):
        return read_workbook(data, title, names, preview)
    text = data if isinstance(data, str) else file_text(data)
    if not text.strip():
        raise invalid("There is nothing to read: the file or text is empty.")
    if max(text.count("\n"), text.count("\r")) > limits.MAX_WEIGHTED_ROWS + LINES_SEARCHED:
        raise limits.too_many_rows()
    if max(text.count(d) for d in _DELIMITERS if d != _SPACES) > limits.MAX_SHEET_CELLS:
        raise limits.too_many_rows()
    delimiters: Sequence[str] = (_NO_DELIMITER, *_DELIMITERS)
    if hint := _SEPARATOR_HINT.match(text):
        text, delimiters = text[hint.end() :], [hint[1] if hint[1] in _DELIMITERS else ","]
    delimiter, header = _layout({d: _top_lines(text, d) for d in delimiters}, names)
    lines = (line for line in _split(text, delimiter, True) if line.number > header.number)
    return Sheet(header, lines, delimiter)


def _layout(tops: dict[str, list[Line]], names: Sequence[str]) -> tuple[str, Header]:
    """The delimiter and the header, from the first rows as each delimiter splits them."""

    def widths(delimiter: str, header: Header) -> list[int]:
        return [len(line.cells) for line in tops[delimiter] if line.number > header.number]

    def fit(delimiter: str) -> tuple[object, ...]:
        # "spin,win" is two headings and "spin win" is one. Under one, a comma is a decimal comma.
        splits = len(known[delimiter].columns) > 1 and delimiter != _SPACES
        return *known[delimiter].fit, splits

    def splits_every_row(delimiter: str) -> bool:
        header = plain[delimiter]
        rows = [line.cells for line in tops[delimiter] if line.number > header.number]
        of_numbers = [len(cells) for cells in rows if any(map(looks_like_number, cells))]
        return min([len(header.columns), *of_numbers[:5]]) > 1

    known = {
        d: header
        for d, lines in tops.items()
        if (header := find_header(lines, names))
        and (d != _SPACES or widths(d, header)[:1] == [len(header.columns)])
    }
    plain = {d: header for d, lines in tops.items() if (header := header_above_numbers(lines))}
    by_heading = max(known, key=fit, default="")
    by_shape = max(plain, key=splits_every_row, default="")
    if not (best := likelier(known.get(by_heading), plain.get(by_shape))):
        raise invalid("No table was found: the first rows hold no numbers.")
    return by_heading if best is known.get(by_heading) else by_shape, best


def _top_lines(text: str, delimiter: str) -> list[Line]:
    try:
        return list(islice(_split(text[:200_000], delimiter, False), LINES_SEARCHED))
    except Refusal:
        return []


def _split(text: str, delimiter: str, strict: bool) -> Iterator[Line]:
    # A StringIO would hold four bytes for each character.
    stream: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=None)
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
