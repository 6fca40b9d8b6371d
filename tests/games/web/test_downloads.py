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
