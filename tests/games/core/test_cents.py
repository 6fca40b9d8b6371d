from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.core.cents import MAX_CENTS, display_cents, format_cents, parse_cents
from games.core.refusals import Refusal


@given(st.integers(-MAX_CENTS, MAX_CENTS))
def test_every_amount_survives_being_written_and_read(cents):
    assert parse_cents(format_cents(cents)) == cents


@pytest.mark.parametrize("amount", ["1.5", "1.50", " 1.500 ", Decimal("1.5"), Decimal("15e-1")])
def test_one_fifty_however_it_is_written(amount):
    assert parse_cents(amount) == 150


@pytest.mark.parametrize(
    "amount",
    [
        *("", "1,50", "1e2", "١", "1_0", "0.001", 1.5, True, None, [1]),
        *map(Decimal, ["NaN", "sNaN", "-Infinity", "1e999999999", "1e-999999999"]),
        Decimal("1.00000000000000000000000000000000001"),
    ],
)
def test_anything_that_is_not_whole_cents_is_refused(amount):
    with pytest.raises(Refusal, match="amount"):
        parse_cents(amount)


def test_negative_amounts_keep_their_cents():
    assert (format_cents(-5), display_cents(-123456)) == ("-0.05", "−1,234.56")
