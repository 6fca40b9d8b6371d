"""A player's rows, newest first, in pages that cost the same however many rows there are."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.storage.clock import from_microseconds, microseconds
from games.storage.paging import after, key_of

PAGE_SIZE = 25
# A filter that few rows match must not make one page read them all.
SEARCHED_AT_ONCE = 5000


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Any]
    older: str | None


def page_of(
    rows: QuerySet[Any], *, before: str | None, time: str = "created_at", matching: Q | None = None
) -> Page:
    """`before` is an earlier page's `older`. A page can be short, or empty, and still have one."""
    order = (f"-{time}", "-id")
    rows = after(rows, order, _key(before)) if before else rows.order_by(*order)
    edge = None
    if matching:
        edge = next(
            iter(rows.values_list(time, "id")[SEARCHED_AT_ONCE - 1 : SEARCHED_AT_ONCE]), None
        )
        if edge:
            # Whatever precedes the edge, and the edge itself.
            rows = after(rows, (time, "id"), (edge[0], edge[1] - 1)).order_by(*order)
        rows = rows.filter(matching)
    found = list(rows[: PAGE_SIZE + 1])
    if len(found) > PAGE_SIZE:
        edge = key_of(found[PAGE_SIZE - 1], order)
    return Page(found[:PAGE_SIZE], edge and f"{microseconds(edge[0])}-{edge[1]}")


def _key(cursor: str) -> tuple[datetime, int]:
    if not (parts := re.fullmatch(r"([0-9]{1,17})-([0-9]{1,18})", cursor)):
        detail = Message("This link is damaged. Start from the newest page.")
        raise Refusal(Code.INVALID_REQUEST, detail)
    return from_microseconds(int(parts[1])), int(parts[2])
