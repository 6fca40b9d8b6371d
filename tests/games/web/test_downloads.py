import csv
import io
from datetime import UTC, datetime

import pytest

from games.web.downloads import amount, csv_chunks


@pytest.mark.parametrize(
    ("decimal_comma", "line"),
    [
        (False, "'=1+1,'-2,1.5 ö,-75.63,0.00,7,,2031-07-02 00:30:00\r\n"),
        (True, "'=1+1;'-2;1.5 ö;-75,63;0,00;7;;2031-07-02 00:30:00\r\n"),
    ],
)
def test_in_csv_text_stays_text_and_numbers_stay_numbers(settings, decimal_comma, line):
    settings.TIME_ZONE = "Europe/Berlin"
    late = datetime(2031, 7, 1, 22, 30, tzinfo=UTC)
    row = ["=1+1", "-2", "1.5 ö", amount(-7563), amount(0), 7, None, late]
    assert b"".join(csv_chunks([row], decimal_comma=decimal_comma)) == line.encode("utf-8-sig")


@pytest.mark.parametrize("text", ["a;=1+1;b", "a, +1", 'a;"=1"', "a\t@b", "a\n-1", " =1", "a;＝1"])
@pytest.mark.parametrize("decimal_comma", [False, True])
def test_no_cell_is_a_formula_whichever_separator_splits_the_file(text, decimal_comma):
    file = b"".join(csv_chunks([["x", text, "y"]], decimal_comma=decimal_comma)).decode()
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(file), delimiter=separator) for cell in row]
        assert [cell for cell in cells if cell.lstrip(' "')[:1] in tuple("=+-@＝")] == []
