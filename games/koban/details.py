"""Koban's own fields of a round."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from games.core.cents import format_cents
from games.core.fields import Record
from games.koban.models import Flip, Ride
from games.rounds.models import Round
from games.rounds.sealing import Content
from games.rules import koban
from games.rules.versions import versions_of


def rules_of(ride: Round) -> koban.KobanRules:
    return versions_of(koban.KobanRules)[ride.rules_version]


def ride_content(flips: Sequence[Flip], pot_cents: int, ending: str | None) -> Content:
    return Content(_details(flips, pot_cents, ending), [flip.made_at for flip in flips])


def _details(flips: Sequence[Flip], pot_cents: int, ending: str | None) -> Record:
    return {
        "flips": [{"call": flip.call, "face": flip.face} for flip in flips],
        "pot": format_cents(pot_cents),
        "ending": ending or None,
    }


def read_details(rounds: Sequence[Round]) -> dict[int, Record]:
    by_id = {played.pk: played for played in rounds}
    flips = defaultdict(list)
    for flip in Flip.objects.filter(ride__in=by_id).order_by("ride", "number"):
        flips[flip.ride_id].append(flip)
    details = {}
    for pk, ending in Ride.objects.filter(pk__in=by_id).values_list("pk", "ending"):
        ride = by_id[pk]
        if ride.payout_cents is None:
            # The ride may have ended since its round was read: show it as it was just before.
            wins = [flip for flip in flips[pk][: koban.MAX_FLIPS - 1] if flip.call == flip.face]
            details[pk] = _details(
                wins, rules_of(ride).pot_cents(ride.stake_cents, len(wins)), None
            )
        else:
            details[pk] = _details(flips[pk], ride.payout_cents, ending)
    return details


def read_flip_times(rounds: Sequence[Round]) -> dict[int, list[datetime]]:
    times = defaultdict(list)
    flips = Flip.objects.filter(ride__in=[played.pk for played in rounds]).order_by("number")
    for pk, made_at in flips.values_list("ride", "made_at"):
        times[pk].append(made_at)
    return times
