"""Roulette's own fields of a round."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from games.core.cents import format_cents
from games.core.fields import Record
from games.roulette.checksum import bets_checksum
from games.roulette.models import Bet, Spin
from games.rounds.models import Round


def spin_details(pocket: int, bets: Iterable[Bet]) -> Record:
    return {
        "pocket": pocket,
        "bets": [
            {
                "key": bet.key,
                "stake": format_cents(bet.stake_cents),
                "payout": format_cents(bet.payout_cents),
            }
            for bet in bets
        ],
    }


def read_details(rounds: Sequence[Round]) -> dict[int, Record]:
    ids = [played.pk for played in rounds]
    bets = defaultdict(list)
    for bet in Bet.objects.filter(spin__in=ids).order_by("spin", "pk"):
        bets[bet.spin_id].append(bet)
    pockets = Spin.objects.filter(pk__in=ids).values_list("pk", "pocket")
    return {pk: spin_details(pocket, bets[pk]) for pk, pocket in pockets}


def signs_of_editing(played: Round) -> list[str]:
    spin = Spin.objects.get(pk=played.pk)
    if bets_checksum(spin.bets.values_list("key", "stake_cents")) == spin.bets_checksum:
        return []
    return ["Its bets are not those that were placed: they differ from their checksum."]
