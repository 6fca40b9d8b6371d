"""A passport as JSON and a distribution as CSV, the same from the command and from a page."""

import json
from collections.abc import Iterable, Iterator

from games.bonus.engine.passport import Passport


def passport_json(passport: Passport) -> str:
    return json.dumps(passport, indent=2, allow_nan=False) + "\n"


def distribution_csv(rows: Iterable[tuple[float, float, float]]) -> Iterator[str]:
    yield "win,chance,at_least\r\n"
    for win, chance, at_least in rows:
        yield f"{win:.15g},{chance:.15g},{at_least:.15g}\r\n"
