"""Finding a table's row of headings, and what each column means."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from games.bonus.engine.numbers import tidy
from games.core.refusals import quoted

MOST_COLUMNS = 200

# Text, or a number that a workbook stored as one.
Cell = str | Decimal


class Role(StrEnum):
    PAYS = "pays"
    CHANCE = "chance"
    WEIGHT = "weight"
    SEEN = "times seen"
    STAKE = "stake"
    VERSION = "version"
    LABEL = "label"
    STATE = "state"
    NEXT = "next"
    ADD_SPINS = "add_spins"
    SPECIAL = "special"
    ADDS = "adds"
    ADDS_CELLS = "adds_cells"


NUMERIC_ROLES = (Role.PAYS, Role.CHANCE, Role.WEIGHT, Role.SEEN, Role.STAKE)

_MULTIPLES = "multiplier, multipliers, multiple, mult, multi, factor, multiplikator, faktor"
_NAMES = {
    Role.PAYS: "pays, pay, paid, payout, payouts, pay out, win, wins, won, winning, winnings, "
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
_WEAK_NAMES_FOR_PAYS = {"value", "amount", "result", "return", "x", "wert", "betrag", "ergebnis"}
_MONEY = {"eur", "usd", "gbp", "chf", "euro", "euros", "€", "$", "£", "credits", "coins"}
_CENTS = {"cents", "cent", "ct", "pence"}
_PERCENT = {"%", "percent", "pct", "prozent"}
_FILLERS = {"total", "amount", "amt", "size", "value", "per", "spin", "bonus", "round", "in", "of"}
_FILLERS |= {"the", "as", "a", "pro", "x", *_MONEY, *_CENTS, *_PERCENT}
_NOT_AN_AMOUNT = {"id", "no", "nr", "number", "time", "date", "type", "ref", "status", "currency"}
_CURRENCY_CODE = re.compile(r"[(\[](?!NET|RTP|CUM|AVG|MAX|MIN)[A-Z]{3}[)\]]")
_OF_THE_STAKE = re.compile(r"\b(x|times|multiples? of|per) (the )?(total )?(stake|bet|einsatz)\b")
_HAS_DIGIT = re.compile(r"[0-9]")
_NUMBER_LIKE = re.compile(r"[-+×xX*$€£ ]*[.,]?[0-9][0-9.,'/ eE+-]*(in [0-9.,]+)?[ %×xX$€£]*")


class Line(NamedTuple):
    number: int
    cells: Sequence[Cell]

    def at(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""


class Column(NamedTuple):
    place: int
    title: str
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
    def could_be_stake(self) -> bool:
        stake_words = _NAMES[Role.STAKE].split(", ")
        return bool(self.words.intersection(stake_words)) and not self.words & _NOT_AN_AMOUNT

    def __str__(self) -> str:
        return quoted(self.title) if self.title else f"number {self.place + 1}"


class Header(NamedTuple):
    number: int
    columns: list[Column]
    has_data: bool
    # Of two rows that could be the header, the one with the greater fit is.
    fit: tuple[bool, bool, int]

    def all(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]


def looks_like_number(cell: Cell) -> bool:
    return isinstance(cell, Decimal) or bool(_NUMBER_LIKE.fullmatch(tidy(cell[:200])))


def find_header(lines: Sequence[Line]) -> Header | None:
    """The best row of headings among a file's first rows. Titles and remarks may stand above."""
    headers = []
    for place, line in enumerate(lines):
        columns = _columns(line)
        wins = [column.place for column in columns if column.role == Role.PAYS]
        if wins:
            below = [row.at(wins[0]) for row in lines[place + 1 : place + 4]]
            has_data = any(isinstance(c, Decimal) or _HAS_DIGIT.search(c) for c in below)
            no_numbers = not any(map(looks_like_number, line.cells[:MOST_COLUMNS]))
            roles = len({column.role for column in columns} - {None})
            headers.append(Header(line.number, columns, has_data, (has_data, no_numbers, roles)))
    best = max(headers, key=lambda header: header.fit, default=None)
    return _below_titles(best, headers) if best else None


def with_units(header: Header, line: Line) -> Header | None:
    """The header with this row's units added to it, if the row is one of units: %, ×, EUR."""
    units = [line.at(column.place) for column in header.columns]
    if any(isinstance(unit, Decimal) or _HAS_DIGIT.search(unit) for unit in line.cells):
        return None
    words = [frozenset(_words(str(unit))) for unit in units]
    used = [words[column.place] for column in header.all(*NUMERIC_ROLES)]
    # A row of dashes is one of units too, unless it is a log's first loss.
    is_a_loss = len(used) == 1 and not used[0]
    if is_a_loss or not all(unit <= _FILLERS for unit in used):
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


def _columns(line: Line) -> list[Column]:
    columns = [_column(place, str(cell)) for place, cell in enumerate(line.cells[:MOST_COLUMNS])]
    if any(column.role == Role.PAYS for column in columns):
        return columns
    return [c._replace(role=Role.PAYS) if _might_be_pays(c) else c for c in columns]


def _might_be_pays(column: Column) -> bool:
    is_named = bool(column.words & _WEAK_NAMES_FOR_PAYS)
    return not column.role and is_named and column.words <= _FILLERS | _WEAK_NAMES_FOR_PAYS


def _words(title: str) -> list[str]:
    title = _CURRENCY_CODE.sub(" € ", title[:80])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", title).replace("×", " x ")
    plain = unicodedata.normalize("NFKD", tidy(spaced))
    text = " ".join(
        re.findall(r"\w+|[%€$£]", re.sub("[\u0300-\u036f]", "", plain.replace("_", " ")))
    )
    return _OF_THE_STAKE.sub("x", text).split()


def _column(place: int, title: str) -> Column:
    words = _words(title)
    return Column(place, title, _role(words), frozenset(words))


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
