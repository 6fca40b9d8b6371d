"""Today's rounds by game. A worker keeps a tally, so that a page adds up only the last minutes."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Count, Max, Q, Sum

from games.rounds.contract import GAMES
from games.rounds.models import Round
from games.storage import clock
from verification.backoffice.models import Tally
from verification.reconciliation.reports.schedule import GRACE, today

# Rounds, stakes and payouts, by game.
Sums = dict[str, list[int]]


def todays_sums() -> Sums:
    """Of the rounds that have settled, unchecked."""
    start, end = clock.day_bounds(today())
    return _carried_on(_tally_from(start), end, Q())


def advance_tally() -> None:
    """Writes the whole row, so whichever of two workers is last leaves a true one."""
    tally = _tally_from(clock.day_start(today()))
    until = max(tally.until, clock.now() - GRACE)
    last_id = Round.objects.aggregate(last=Max("pk", default=0))["last"]
    sums = _carried_on(tally, until, Q(pk__lte=last_id))
    values = {"starts_at": tally.starts_at, "until": until, "last_round_id": last_id, "sums": sums}
    Tally.objects.update_or_create(pk=tally.pk, defaults=values)


def _tally_from(start: datetime) -> Tally:
    return Tally.objects.filter(starts_at=start).first() or Tally(starts_at=start, until=start)


def _carried_on(tally: Tally, until: datetime, counted: Q) -> Sums:
    # For each part: what an index finds, and which of those rounds count.
    parts = [(Q(settled_at__gte=tally.until, settled_at__lt=until), counted)]
    if tally.until > tally.starts_at:
        # Simulated play, or a server whose clock is behind, dates new rounds into the past.
        backdated = Q(settled_at__gte=tally.starts_at, settled_at__lt=tally.until)
        parts.append((Q(pk__gt=tally.last_round_id), counted & backdated))
    sums: Sums = defaultdict(lambda: [0, 0, 0], tally.sums)
    for found, wanted in parts:
        amounts = {name: Sum(f"{name}_cents", filter=wanted) for name in ("stake", "payout")}
        by_game = Round.objects.filter(found).values_list("game")
        for game, *more in by_game.annotate(rounds=Count("pk", filter=wanted), **amounts):
            sums[game] = [a + (b or 0) for a, b in zip(sums[game], more, strict=True)]
    return {game: sums[game] for game in GAMES if sums[game][0]}
