"""Streamed downloads, and CSV that a spreadsheet opens as it was meant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, tzinfo
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, islice, repeat
from string import ascii_letters, digits
from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

Cell = str | int | float | Decimal | date | datetime | None
CSV_TYPE = "text/csv; charset=utf-8"

# A spreadsheet may split on another separator than ours, and so begin a cell inside our text.
_FORMULA_START = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?=[ "]*[-=+@＝＋－＠])|^(?= *[\t\r\n])""")
_HARMLESS = f"{ascii_letters}{digits}_-. ".encode()
_ROWS_AT_ONCE = 500


def download(filename: str, chunks: Iterable[bytes], content_type: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=content_type)
    response["Content-Disposition"] = str(content_disposition_header(True, filename))
    response["Cache-Control"] = "private, no-store"
    return response


def csv_download(
    filename: str, rows: Iterable[Sequence[Cell]], *, decimal_comma: bool = False
) -> StreamingHttpResponse:
    return download(filename, csv_chunks(rows, decimal_comma=decimal_comma), CSV_TYPE)


def csv_chunks(
    rows: Iterable[Sequence[Cell]],
    *,
    decimal_comma: bool = False,
    zone: tzinfo | None = None,
    places: int | None = None,
) -> Iterator[bytes]:
    """A string is text and never a formula, so pass amounts as `amount(cents)`, not formatted.

    Times are as `zone`'s clocks showed them. With `places`, a float gets that many.
    """
    writer = _CsvWriter(decimal_comma, zone or timezone.get_current_timezone(), places)
    start, coming = "\ufeff", iter(rows)  # Without the mark, Excel reads UTF-8 as Windows-1252.
    while (some := list(islice(coming, _ROWS_AT_ONCE))) or start:
        yield (start + "".join(writer.lines(list(run)) for _, run in groupby(some, len))).encode()
        start = ""


def amount(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


class _CsvWriter:
    """Works a column at a time: a Python call for each cell costs several times as much."""

    def __init__(self, decimal_comma: bool, zone: tzinfo, places: int | None) -> None:
        self._separator, self._point = (";", ",") if decimal_comma else (",", ".")
        self._needs_quotes = re.compile(f'[{self._separator}"\r\n]').search
        self._zone, self._places = zone, places

    def lines(self, rows: list[Sequence[Cell]]) -> str:
        """Of rows that are equally long."""
        columns = list(map(self._column, zip(*rows, strict=True)))
        if len(columns) == 1:  # An empty line would be read as having no cell.
            columns = [[text or '""' for text in columns[0]]]
        lines = map(
            self._separator.join, zip(*columns, strict=True) if columns else [()] * len(rows)
        )
        return "\r\n".join(lines) + "\r\n"

    def _column(self, cells: Sequence[Any]) -> Iterable[str]:
        kinds = set(map(type, cells))
        if kinds == {str}:
            # Most text needs neither the guard nor quotes. Of these, "-. " sort before "0".
            if min(cells) >= "0" and not "".join(cells).encode().translate(None, _HARMLESS):
                return cells
            return map({text: self._cell(text) for text in set(cells)}.__getitem__, cells)
        if kinds == {int}:
            return map(str, cells)
        if kinds == {Decimal}:
            return map(str.replace, map(str, cells), repeat("."), repeat(self._point))
        return map(self._time if kinds == {datetime} else self._cell, cells)

    def _cell(self, cell: Cell) -> str:
        if cell is None:
            return ""
        if isinstance(cell, float) and self._places is not None:
            cell = round(Decimal(cell), self._places)
        if isinstance(cell, Decimal | float):
            return str(cell).replace(".", self._point)
        if isinstance(cell, datetime):
            return self._time(cell)
        text = _FORMULA_START.sub("'", cell) if isinstance(cell, str) else str(cell)
        return '"' + text.replace('"', '""') + '"' if self._needs_quotes(text) else text

    def _time(self, moment: datetime) -> str:
        if moment.tzinfo is None:
            return moment.isoformat(" ", "seconds")
        return _clock_text(moment.timestamp() // 1, self._zone)


@lru_cache(maxsize=1024)  # The rows of a busy day share their seconds.
def _clock_text(timestamp: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(timestamp, zone).isoformat(" ", "seconds")[:19]
