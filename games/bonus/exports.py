"""A passport as JSON and a distribution as CSV, the same from the command and from a page."""

import json
from collections.abc import Iterable, Iterator

from games.bonus.engine.passport import Passport

DISTRIBUTION_HEADINGS = ("win", "chance", "at_least")


def passport_json(passport: Passport) -> str:
    return json.dumps(passport, indent=2, allow_nan=False) + "\n"


def distribution_csv(rows: Iterable[tuple[float, float, float]]) -> Iterator[str]:
    yield ",".join(DISTRIBUTION_HEADINGS) + "\r\n"
    for win, chance, at_least in rows:
        yield f"{win},{chance},{at_least}\r\n"
