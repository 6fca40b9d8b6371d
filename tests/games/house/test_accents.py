import re

from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks.installation import ROOT
from games.house.accents import contrast, palette

# A name's first value is the screen's.
TOKENS = dict(
    re.findall(r"(--[\w-]+): (#\w{6});", (ROOT / "static/css/tokens.css").read_text())[::-1]
)


def test_contrast_is_wcags():
    assert contrast("#000000", "#ffffff") == 21
    assert round(contrast("#ffffff", "#767676"), 2) == 4.54


@given(st.binary(min_size=3, max_size=3))
@example(b"\0\0\0")
@example(b"\xff\xff\xff")
@example(b"\0\0\xff")
@example(b"\x76\x76\x76")
def test_every_accent_gives_readable_text(rgb):
    colours = TOKENS | palette(f"#{rgb.hex()}")
    cards = ["--page", "--surface", "--raised", "--sunken"]
    grounds = {
        "--gold": cards,
        "--gold-bright": [*cards, "--felt", "--warn-wash"],
        "--on-gold": ["--gold", "--gold-bright"],
        "--on-button": ["--button"],
    }
    for ink, its_grounds in grounds.items():
        assert all(contrast(colours[ink], colours[ground]) >= 4.5 for ground in its_grounds)
    assert colours["--button"] == f"#{rgb.hex()}"


def test_an_accent_that_can_be_read_is_left_alone():
    assert palette("#33ddcc")["--gold"] == "#33ddcc"
