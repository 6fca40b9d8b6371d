"""Finding large payouts by following the ledger, so that a bet knows nothing of reviews.

A payout's transfer is written when its round settles, however long ago the round began, and
transfer ids rise whatever any server's clock says. But ids are not committed in order: those
that are missing when the sweep passes are remembered, and looked at again.
"""

import operator
from datetime import timedelta
from functools import reduce
from itertools import pairwise

from django.db import transaction
from django.db.models import Q

from games.core.cents import display_cents
from games.house.models import House
from games.rounds.models import Round
from games.storage import clock
from games.storage.paging import keyset_pages
from games.wallet.models import Kind, Transfer
from verification.reviews.models import Bookmark, Gap, Review

# Small enough that PostgreSQL looks a page's rounds up by id, and does not scan them all.
PAGE_SIZE = 1000
# A transaction still open after this long is taken to have been rolled back.
GAP_LIFETIME = timedelta(days=1)


def queue_large_payouts() -> None:
    house = House.current()
    _look_into_gaps(house)
    while _read_next_page(house):
        pass


def _look_into_gaps(house: House) -> None:
    # Taken first, so that every gap gets a last look after its time is up.
    expired_before = clock.now() - GAP_LIFETIME
    for gaps in keyset_pages(Gap.objects.all(), size=100):
        ranges = (Q(pk__range=(gap.first_id, gap.last_id)) for gap in gaps)
        _queue(reduce(operator.or_, ranges), house)
        if expired := [gap.pk for gap in gaps if gap.seen_at < expired_before]:
            Gap.objects.filter(pk__in=expired).delete()


def _read_next_page(house: House) -> bool:
    """Queues one page of the ledger. Returns whether this sweep should read another."""
    start = Bookmark.objects.get_or_create(pk=1)[0].last_transfer_id
    unread = Transfer.objects.filter(pk__gt=start).order_by("pk")
    ids = list(unread.values_list("pk", flat=True)[:PAGE_SIZE])
    if not ids:
        return False
    _queue(Q(pk__range=(ids[0], ids[-1])), house)
    with transaction.atomic():
        # Of two sweeps on one page, only the first moves the bookmark; the other gives way.
        if not Bookmark.objects.filter(last_transfer_id=start).update(last_transfer_id=ids[-1]):
            return False
        Gap.objects.bulk_create(
            Gap(first_id=before + 1, last_id=after - 1)
            for before, after in pairwise([start, *ids])
            if after > before + 1
        )
    return len(ids) == PAGE_SIZE


def _queue(transfers: Q, house: House) -> None:
    paid = Transfer.objects.filter(transfers, kind=Kind.PAYOUT).values("round_id")
    large = Round.objects.filter(house.large_payouts(), pk__in=paid, review__isnull=True)
    reviews = [
        Review(round_id=pk, queued_because=_because(payout_cents or 0, house))
        for pk, payout_cents in sorted(large.values_list("pk", "payout_cents"))
    ]
    Review.objects.bulk_create(reviews, ignore_conflicts=True)


def _because(payout_cents: object, house: House) -> str:
    if not isinstance(payout_cents, int):  # SQLite lets a damaged row hold anything.
        return "a damaged payout"
    if payout_cents >= house.review_payout_cents:
        return f"{display_cents(house.review_payout_cents)} or more"
    return f"×{house.review_multiple:,} or more"
