import logging
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from games.storage.paging import M, keyset_pages

logger = logging.getLogger(__name__)


def sweep(due: QuerySet[Any, M], handle: Callable[[M], object]) -> None:
    """Handles every due row. One that fails is logged and left for the next sweep."""
    for page in keyset_pages(due):
        for row in page:
            try:
                handle(row)
            except Exception:
                # A damaged row must not starve those after it, but a lost database ends the sweep.
                if connection.connection is None or not connection.is_usable():
                    raise
                logger.exception("Could not handle %s; the next sweep tries again.", row)
