"""The colours that an operator's accent gives. Each stays readable where the pages use it."""

import colorsys

DEFAULT_ACCENT = "#e6be63"
ACCENT_PATTERN = "[0-9a-f]{6}"
# WCAG's least contrast for ordinary text.
READABLE = 4.5
# The lightest grounds that bear accented text: `--raised` and `--felt` in tokens.css.
_CARD, _FELT = "#182b24", "#0e5238"
_BLACK, _WHITE = "#000000", "#ffffff"


def palette(accent: str) -> dict[str, str]:
    """Values for the variables of tokens.css. Buttons take the accent as it is."""
    return {
        "--gold": _lightened(accent, until=READABLE, on=_CARD),
        # With room to spare, since the felt is lit unevenly.
        "--gold-bright": _lightened(accent, until=6.5, on=_FELT),
        "--on-gold": _BLACK,
        "--button": accent,
        "--on-button": max(_BLACK, _WHITE, key=lambda ink: contrast(ink, accent)),
    }


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _lightened(colour: str, *, until: float, on: str) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    while contrast(colour, on) < until:
        lightness = min(lightness + 0.01, 1)
        channels = colorsys.hls_to_rgb(hue, lightness, saturation)
        colour = "#" + bytes(round(255 * channel) for channel in channels).hex()
    return colour


def _luminance(colour: str) -> float:
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour[1:])]
