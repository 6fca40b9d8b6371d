"""Finding a table's row of headings, and what each column means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from games.bonus.engine.numbers import tidy
from games.bonus.sheets.choices import NUMERIC_ROLES, Role, Unsettled
from games.core.refusals import quoted

MOST_COLUMNS = 200
LINES_SEARCHED = 60
_LONGEST_NAME = 80

# Text, or a number that a workbook stored as one.
Cell = str | Decimal

_MULTIPLES = "multiplier, multipliers, multiple, mult, multi, factor, multiplikator, faktor"
_NAMES = {
    Role.WIN: "pays, pay, paid, payout, payouts, pay out, win, wins, won, winning, winnings, "
    f"prize, prizes, award, gewinn, gewinne, gewinnbetrag, auszahlung, {_MULTIPLES}",
    Role.CHANCE: "chance, chances, probability, probabilities, prob, p, likelihood, hit rate, "
    "wahrscheinlichkeit, wahrscheinlichkeiten, wahrsch, gewinnwahrscheinlichkeit, gewinnchance",
    Role.WEIGHT: "weight, weights, weighting, count, counts, hits, frequency, freq, combinations, "
    "combos, occurrences, gewicht, gewichtung, anzahl, haufigkeit, haeufigkeit",
    Role.SEEN: "times seen, seen, observed",
    Role.STAKE: "stake, stakes, staked, bet, bets, wager, wagered, einsatz, wetteinsatz",
    Role.LABEL: "label, name, symbol, segment, outcome, description, bezeichnung",
    Role.STATE: "state, zustand",
    Role.NEXT: "next, next state",
    Role.ADD_SPINS: "add spins, adds spins, extra spins",
    Role.SPECIAL: "special",
    Role.ADDS: "adds",
    Role.ADDS_CELLS: "adds cells, add cells",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split(", ")}
# A column with one of these headings, and no better, holds the wins.
_WEAK_NAMES_FOR_WIN = {"value", "amount", "result", "return", "x", "wert", "betrag", "ergebnis"}
_MONEY = {"eur", "usd", "gbp", "chf", "euro", "euros", "€", "$", "£", "credits", "coins"}
_CENTS = {"cents", "cent", "ct", "pence"}
_PERCENT = {"%", "percent", "pct", "prozent"}
_FILLERS = {"total", "amount", "amt", "size", "value", "per", "spin", "bonus", "round", "in", "of"}
_FILLERS |= {"the", "as", "a", "pro", "x", *_MONEY, *_CENTS, *_PERCENT}
_NOT_AN_AMOUNT = {"id", "no", "nr", "number", "time", "date", "type", "ref", "status", "currency"}
_NOT_AN_AMOUNT |= {"balance", "guthaben", "saldo"}
_CURRENCY_CODE = re.compile(r"[(\[](?!NET|RTP|CUM|AVG|MAX|MIN)[A-Z]{3}[)\]]")
_OF_THE_STAKE = re.compile(r"\b(x|times|multiples? of|per) (the )?(total )?(stake|bet|einsatz)\b")
RULE = re.compile(r":?[-=_]{2,}:?")
_HAS_DIGIT = re.compile(r"[0-9]")
_NUMBER_LIKE = re.compile(r"[-+×xX*$€£ ]*[.,]?[0-9][0-9.,'/ eE+-]*(in [0-9.,]+)?[ %×xX$€£]*")


class Percentage(Decimal):
    """A workbook's 0.25 that is shown as 25%."""


class Line(NamedTuple):
    number: int
    cells: Sequence[Cell]

    def at(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""


class Column(NamedTuple):
    place: int
    title: str
    # What the user calls it: its heading if that is clear, otherwise its number from 1.
    name: str
    role: Role | None
    words: frozenset[str] = frozenset()

    @property
    def in_percent(self) -> bool:
        return bool(self.words & _PERCENT)

    @property
    def in_cents(self) -> bool:
        return bool(self.words & _CENTS)

    @property
    def is_money(self) -> bool:
        return self.in_cents or bool(self.words & _MONEY)

    @property
    def is_multiple(self) -> bool:
        return bool(self.words & {"x", *_MULTIPLES.split(", ")})

    @property
    def says_weight(self) -> bool:
        return any(word.startswith(("weight", "gewicht")) for word in self.words)

    @property
    def could_be_amount(self) -> bool:
        return not self.words & _NOT_AN_AMOUNT

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, word) for word in self.words)

    def __str__(self) -> str:
        if self.name == self.title:
            return quoted(self.title)
        return f"{self.name} ({quoted(self.title)})" if self.title else self.name


class Evidence(IntEnum):
    """Why a row is taken for the headings, from the weakest reason to the strongest."""

    WIN_WITHOUT_NUMBERS = 0
    ABOVE_NUMBERS = 1
    WIN_ABOVE_NUMBERS = 2
    NAMED_BY_USER = 3


class Header(NamedTuple):
    # The row after which the data starts. A table without headings has columns without titles.
    number: int
    columns: list[Column]
    # Of two rows that could be the header, the one with the greater fit is.
    fit: tuple[Evidence, bool, int]

    def all(self, *roles: Role | None) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def named(self, name: str, choice: str) -> Column:
        found = [c for c in self.columns if c.title and tidy(c.title) == tidy(name)]
        found = found or [c for c in self.columns if str(c.place + 1) == name]
        if len(found) == 1:
            return found[0]
        problem = "Several columns are headed" if found else "There is no column"
        listed = ", ".join(map(str, found or self.columns[:20]))
        raise Unsettled(f"{problem} {quoted(name)}. Choose among {listed}.", choice)


class Sheet(NamedTuple):
    header: Header
    lines: Iterator[Line]
    # None for a workbook, whose cells cannot run into each other.
    delimiter: str | None
    # The row numbers and places of formulas whose stored 0 may not be their result.
    doubtful_zeros: Sequence[tuple[int, int]] = ()


def looks_like_number(cell: Cell) -> bool:
    return isinstance(cell, Decimal) or bool(_NUMBER_LIKE.fullmatch(tidy(cell[:200])))


def find_header(lines: Sequence[Line], names: Sequence[str]) -> Header | None:
    """The best row of headings among a file's first rows, given the columns that the user named."""
    titles = {tidy(name) for name in names if not name.isdecimal()}
    headers = []
    for place, line in enumerate(lines):
        columns = _columns(line.cells)
        wins = [column.place for column in columns if column.role == Role.WIN]
        numbers = _places_of_numbers(line)
        if titles and titles <= {tidy(column.title) for column in columns}:
            evidence = Evidence.NAMED_BY_USER
        elif not wins or (not titles and {str(n + 1) for n in numbers} & set(names)):
            continue
        elif any(_HAS_DIGIT.search(str(row.at(wins[0]))) for row in lines[place + 1 : place + 4]):
            evidence = Evidence.WIN_ABOVE_NUMBERS
        else:
            evidence = Evidence.WIN_WITHOUT_NUMBERS
        roles = len({column.role for column in columns} - {None})
        headers.append(Header(line.number, columns, (evidence, not numbers, roles)))
    best = max(headers, key=lambda header: header.fit, default=None)
    return _below_titles(best, headers) if best else None


def header_above_numbers(lines: Sequence[Line]) -> Header | None:
    """For a table in which no heading is known: whatever stands above its first numbers."""
    numbers = [_places_of_numbers(line) for line in lines]
    for place, (here, below) in enumerate(zip(numbers, numbers[1:] + numbers[-1:], strict=True)):
        if here & below:
            width = max(len(line.cells) for line in lines[place : place + 10])
            above = lines[place - 1] if place and not numbers[place - 1] else Line(0, ())
            is_title = sum(cell != "" for cell in above.cells) == 1 < len(here)
            titles = above.cells if above.cells and not is_title else [""] * width
            return Header(above.number, _columns(titles), (Evidence.ABOVE_NUMBERS, True, 0))
    return None


def likelier(known: Header | None, plain: Header | None) -> Header | None:
    """Between what the two searches found. A lone "Payouts" above a wider row is only a title."""
    if not known or not plain:
        return known or plain
    is_title = sum(bool(c.title) for c in known.columns) == 1 and known.number < plain.number
    is_wider = sum(bool(c.title) and not RULE.fullmatch(c.title) for c in plain.columns) > 1
    return plain if (is_title and is_wider) or plain.fit > known.fit else known


def with_units(header: Header, line: Line) -> Header | None:
    """The header with this row's units added to it, if the row is one of units: %, ×, EUR."""
    units = [line.at(column.place) for column in header.columns]
    if any(isinstance(unit, Decimal) or _HAS_DIGIT.search(unit) for unit in line.cells):
        return None
    words = [frozenset(_words(str(unit))) for unit in units]
    used = [words[column.place] for column in header.all(*NUMERIC_ROLES)]
    # A row of dashes is one of units too, unless it is a log's first loss.
    is_a_loss = len(used) == 1 and not used[0]
    if not used or is_a_loss or not all(unit <= _FILLERS for unit in used):
        return None
    columns = [
        column._replace(words=column.words | words[column.place]) for column in header.columns
    ]
    return header._replace(columns=columns)


def _below_titles(best: Header, headers: list[Header]) -> Header:
    """A title such as "Wins" can stand right above a heading that is just as good."""
    for header in headers:
        if header.fit == best.fit and 0 < header.number - best.number <= 3:
            best = header
    return best


def _places_of_numbers(line: Line) -> set[int]:
    return {n for n, cell in enumerate(line.cells[:MOST_COLUMNS]) if looks_like_number(cell)}


def _columns(cells: Sequence[Cell]) -> list[Column]:
    titles = [str(cell)[: _LONGEST_NAME + 1] for cell in cells[:MOST_COLUMNS]]
    uses = Counter(map(tidy, titles))
    columns = []
    for place, title in enumerate(titles):
        is_clear = uses[tidy(title)] == 1 and 0 < len(title) <= _LONGEST_NAME and "=" not in title
        name = title if is_clear and title.isprintable() else str(place + 1)
        words = _words(title)
        columns.append(Column(place, title, name, _role(words), frozenset(words)))
    if any(column.role == Role.WIN for column in columns):
        return columns
    return [c._replace(role=Role.WIN) if _might_be_win(c) else c for c in columns]


def _might_be_win(column: Column) -> bool:
    is_named = bool(column.words & _WEAK_NAMES_FOR_WIN)
    return not column.role and is_named and column.words <= _FILLERS | _WEAK_NAMES_FOR_WIN


def _words(title: str) -> list[str]:
    title = _CURRENCY_CODE.sub(" € ", title[:_LONGEST_NAME])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", title).replace("×", " x ")
    plain = unicodedata.normalize("NFKD", tidy(spaced))
    text = " ".join(
        re.findall(r"\w+|[%€$£]", re.sub("[\u0300-\u036f]", "", plain.replace("_", " ")))
    )
    return _OF_THE_STAKE.sub("x", text).split()


def _role(words: list[str]) -> Role | None:
    if any(word.endswith("version") and word != "conversion" for word in words):
        return Role.VERSION
    if words in (["build"], ["ver"], ["release"]):
        return Role.VERSION
    if words and set(words) <= _PERCENT:
        return Role.CHANCE
    core = [word for word in words if word not in _FILLERS]
    if role := _ROLES.get(" ".join(words)) or _ROLES.get(" ".join(core)):
        return role
    # "Win chance", "hit frequency", "win multiplier", but not "chance × pays".
    rest = [word for word in core if word not in ("win", "hit", "payout", "relative")]
    role = _ROLES.get(" ".join(rest))
    if role in (Role.CHANCE, Role.WEIGHT):
        return None if "x" in words else role
    return role if " ".join(rest) in _MULTIPLES.split(", ") else None
