"""Reading long ranges without holding a cursor or a transaction open."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def keyset_pages(rows: QuerySet[M], *, by: str = "pk", size: int = 500) -> Iterator[list[M]]:
    """Short pages in order of a unique field. On SQLite an open cursor would block every bet."""
    ordered = rows.order_by(by)
    field = by.removeprefix("-")
    beyond = f"{field}__lt" if by.startswith("-") else f"{field}__gt"
    page = list(ordered[:size])
    while page:
        yield page
        if len(page) < size:
            return
        page = list(ordered.filter(**{beyond: getattr(page[-1], field)})[:size])
