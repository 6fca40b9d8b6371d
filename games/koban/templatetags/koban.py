from typing import Any

from django import template

from games.core.cents import parse_cents
from games.core.fields import Record
from games.rules import koban
from games.rules.versions import versions_of

register = template.Library()


@register.filter
def flips_with_pots(ride: Record) -> list[dict[str, Any]]:
    rules = versions_of(koban.KobanRules)[ride["rules_version"]]
    stake_cents = parse_cents(ride["stake"])
    return [
        {**flip, "pot_cents": rules.pot_cents(stake_cents, n) * (flip["call"] == flip["face"])}
        for n, flip in enumerate(ride["flips"], start=1)
    ]
