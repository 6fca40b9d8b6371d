"""Has a closed month's seeds revealed, so that its auditor's pack can be replayed whole."""

from django.db.models import Exists, Max, Min, OuterRef

from games.rounds.models import Round
from games.rounds.rotation import ROTATE_AFTER, rotate_for_house
from games.seeds.models import Cause, SeedPair, State
from games.storage import clock
from games.storage.sweeps import sweep
from verification.reconciliation.models import MonthClose


def rotate_closed_months() -> None:
    # The pairs of an earlier close are old enough for the ordinary schedule.
    for close in MonthClose.objects.filter(created_at__gte=clock.now() - ROTATE_AFTER):
        _rotate_pairs_of(close)


def _rotate_pairs_of(close: MonthClose) -> None:
    month = close.reports.aggregate(start=Min("starts_at"), end=Max("ends_at"))
    played = Round.objects.filter(pair=OuterRef("pk"), created_at__lt=month["end"]).exclude(
        settled_at__lt=month["start"]
    )
    used = SeedPair.objects.filter(state=State.ACTIVE, activated_at__lt=month["end"])
    reason = f"{close} was closed"
    sweep(
        used.filter(Exists(played)),
        lambda pair: rotate_for_house(pair=pair, cause=Cause.SCHEDULE, reason=reason),
    )
