"""Streamed downloads, and CSV that a spreadsheet opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

Cell = str | int | float | Decimal | date | datetime | None

# A spreadsheet may split on another separator than ours, and so begin a cell inside our text.
_FORMULA_START = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?=[ "]*[-=+@＝＋－＠])|^(?= *[\t\r\n])""")
_CHUNK_CHARACTERS = 2**16


def download(filename: str, chunks: Iterable[bytes], content_type: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=content_type)
    response["Content-Disposition"] = str(content_disposition_header(True, filename))
    response["Cache-Control"] = "private, no-store"
    return response


def csv_download(
    filename: str, rows: Iterable[Sequence[Cell]], *, decimal_comma: bool = False
) -> StreamingHttpResponse:
    chunks = csv_chunks(rows, decimal_comma=decimal_comma)
    return download(filename, chunks, "text/csv; charset=utf-8")


def csv_chunks(rows: Iterable[Sequence[Cell]], *, decimal_comma: bool = False) -> Iterator[bytes]:
    """A string is text and never a formula, so pass amounts as `amount(cents)`, not formatted."""
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without the mark, Excel reads UTF-8 as Windows-1252.
    writer = csv.writer(buffer, delimiter=";" if decimal_comma else ",")
    for row in rows:
        writer.writerow([_csv_text(cell, decimal_comma) for cell in row])
        if buffer.tell() >= _CHUNK_CHARACTERS:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def amount(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def _csv_text(cell: Cell, decimal_comma: bool) -> str:
    if isinstance(cell, str):
        return _FORMULA_START.sub("'", cell)
    if isinstance(cell, Decimal | float):
        return str(cell).replace(".", ",") if decimal_comma else str(cell)
    if isinstance(cell, datetime):
        local = cell if cell.tzinfo is None else timezone.make_naive(cell)
        return local.isoformat(" ", "seconds")
    return "" if cell is None else str(cell)
