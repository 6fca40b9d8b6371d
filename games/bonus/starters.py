"""The example bonuses that ship with the lab, each as a filled-in form."""

import json
from functools import cache
from importlib import resources
from typing import NamedTuple

from games.bonus.base_forms import JsonForm
from games.bonus.forms import FORMS

_ABOUT = {
    "ten-free-spins": "The textbook case: ten spins at ×2.",
    "rising-free-spins": "A multiplier ladder, retriggers and a cap.",
    "sticky-wilds": "Each wild stays, and adds spins.",
    "hold-and-spin": "Eighteen cells and a prize for filling them.",
    "hold-and-spin-specials": "Collectors, boosters, doublers and extenders.",
    "prize-wheel": "A wheel that leads to a trail or to free spins.",
}


class Starter(NamedTuple):
    slug: str
    name: str
    about: str
    form: str
    entries: dict[str, str]


@cache
def starters() -> dict[str, Starter]:
    return {slug: _starter(slug) for slug in _ABOUT}


def _starter(slug: str) -> Starter:
    file = resources.files("games.bonus") / "examples" / f"{slug}.json"
    bonus = json.loads(file.read_text(encoding="utf-8"))
    is_nested = any("then" in segment for segment in bonus.get("segments", ()))
    form = JsonForm if is_nested else FORMS[bonus["kind"].replace("_", "-")]
    return Starter(slug, bonus["name"], _ABOUT[slug], form.slug, form.entries_for(bonus))
