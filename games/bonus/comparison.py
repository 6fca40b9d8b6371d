"""Two passports' figures, lined up row by row."""

from collections.abc import Iterator

from games.bonus.engine import report
from games.bonus.engine.passport import Passport
from games.bonus.engine.report import Section
from games.bonus.engine.wording import times

_COMPARED = ("figures", "buy", "quantiles", "thresholds", "game")
_MISSING = "–"


def side_by_side(passports: list[Passport], names: list[str]) -> Iterator[Section]:
    each = [{section.key: section for section in report.sections(p)} for p in passports]
    for key in _COMPARED:
        present = [sections[key] for sections in each if key in sections]
        if not present:
            continue
        columns = [_values(sections[key]) if key in sections else {} for sections in each]
        labels = list(dict.fromkeys(label for column in columns for label in column))
        if key == "thresholds":
            labels.sort(key=_threshold_order(passports).__getitem__)
        rows = [[label, *(column.get(label, _MISSING) for column in columns)] for label in labels]
        first_heading = present[0].headings[0] if present[0].headings else "Figure"
        title = "Big wins" if key == "thresholds" else present[0].title
        yield Section(key, title, rows, [first_heading, *names])


def _values(section: Section) -> dict[str, str]:
    if section.key == "thresholds":
        return {
            row[0]: f"{row[1]} ({row[section.headings.index('How often')]})" for row in section.rows
        }
    return {row[0]: row[1] for row in section.rows}


def _threshold_order(passports: list[Passport]) -> dict[str, float]:
    return {times(line["at"]): line["at"] for p in passports for line in p["thresholds"]}
