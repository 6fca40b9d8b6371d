from typing import Any

from django import template

from games.core.cents import format_cents
from games.roulette import felt
from games.rules.roulette import WHEEL
from games.rules.roulette_keys import POCKETS, parse_key

register = template.Library()
register.filter("colour", felt.colour_of)


@register.filter
def bet_name(key: str) -> str:
    return felt.name_of(parse_key(key))


@register.filter
def chip_text(cents: int) -> str:
    return format_cents(cents).removesuffix(".00")


@register.filter
def chip_on(stakes: dict[str, int], key: str) -> str:
    return chip_text(stakes[key]) if key in stakes else ""


@register.inclusion_tag("roulette/wheel.html")
def wheel(pocket: int | str = "") -> dict[str, Any]:
    """The wheel at rest, with the ball in `pocket` at the top if there is one."""
    degrees = {number: round(place * 360 / POCKETS, 3) for place, number in enumerate(WHEEL)}
    turn = -degrees[pocket] if isinstance(pocket, int) else None
    return {"degrees": degrees.items(), "turn": turn}
