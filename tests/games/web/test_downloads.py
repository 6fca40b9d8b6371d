import csv
import io
import random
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


@pytest.mark.parametrize("separator", [",", ";"])
def test_rows_are_written_together_as_the_csv_module_writes_each_alone(separator):
    chance = random.Random(16)

    def file(rows):
        return b"".join(csv_chunks(rows, decimal_comma=separator == ";")).decode("utf-8-sig")

    def text(letters):
        return "".join(chance.choices(letters, k=chance.randint(0, 3)))

    for letters in ("a1_-. ", 'a,;"\r\n\t=ö', "a0"):
        rows = [[text(letters) for _ in range(chance.choice([0, 1, 3, 3, 3]))] for _ in range(600)]
        read = list(csv.reader(io.StringIO(file(rows), newline=""), delimiter=separator))
        assert [[cell.replace("'", "") for cell in row] for row in read] == rows
        assert not any(cell.lstrip(" ").startswith(("-", "=")) for row in read for cell in row)
        csv.writer(again := io.StringIO(), delimiter=separator).writerows(read)
        assert file(rows) == again.getvalue() == "".join(file([row]) for row in rows)
