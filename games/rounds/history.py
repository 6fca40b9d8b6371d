"""A player's rows, newest first, in pages that cost the same however many rows there are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

from django.db.models import Q, QuerySet

from games.core.refusals import Code, Refusal
from games.rounds.models import Round
from games.seeds.models import SeedPair
from games.wallet.models import Transfer

PAGE_SIZE = 25
# A filter that few rows match must not make one page read them all.
SEARCHED_AT_ONCE = 5000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

Row = TypeVar("Row", Round, Transfer, SeedPair)


@dataclass(frozen=True, slots=True)
class Page(Generic[Row]):
    rows: list[Row]
    older: str | None


def page_of(
    rows: QuerySet[Row], *, before: str | None, matching: Q | None = None, size: int = PAGE_SIZE
) -> Page[Row]:
    """`before` is an earlier page's `older`. A page can be short, or empty, and still have one."""
    rows = rows.order_by("-created_at", "-id")
    if before:
        moment, pk = _place(before)
        rows = rows.filter(created_at__lte=moment).exclude(created_at=moment, id__gte=pk)
    edge = None
    if matching:
        places = rows.values_list("created_at", "id")
        edge = next(iter(places[SEARCHED_AT_ONCE - 1 : SEARCHED_AT_ONCE]), None)
        if edge:
            rows = rows.filter(created_at__gte=edge[0]).exclude(created_at=edge[0], id__lt=edge[1])
        rows = rows.filter(matching)
    found = list(rows[: size + 1])
    if len(found) > size:
        edge = found[size - 1].created_at, found[size - 1].pk
    return Page(found[:size], _cursor(*edge) if edge else None)


def all_pages(rows: QuerySet[Row], *, matching: Q | None = None) -> Iterator[list[Row]]:
    before = None
    while True:
        page = page_of(rows, before=before, matching=matching, size=500)
        yield page.rows
        if not (before := page.older):
            return


def _cursor(moment: datetime, pk: int) -> str:
    return f"{(moment - _EPOCH) // _MICROSECOND}-{pk}"


def _place(cursor: str) -> tuple[datetime, int]:
    if not (parts := re.fullmatch(r"([0-9]{1,17})-([0-9]{1,18})", cursor)):
        raise Refusal(Code.INVALID_REQUEST, "This link is damaged. Start from the newest page.")
    return _EPOCH + int(parts[1]) * _MICROSECOND, int(parts[2])
