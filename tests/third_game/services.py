from collections import defaultdict

from games.rounds.betting import (
    act_once,
    admit_bet,
    continue_round,
    next_draw,
    resume_draw,
    start_round,
)
from games.rounds.receipts import with_receipt
from games.rounds.records import find_round, read_contents
from games.rounds.sealing import Content
from tests.third_game.models import Roll
from tests.third_game.rules import V1, pot_cents, roll


def buy(*, player_id, stake_cents, server_seed_hash=None, request_key=None):
    def play(seat):
        admit_bet(
            seat,
            stakes_cents={"dice": stake_cents},
            server_seed_hash=server_seed_hash,
            may_stay_open=True,
        )
        die = roll(*next_draw(seat), 0)
        payout_cents = None if pot_cents(stake_cents, [die]) else 0
        content = Content({"rolls": [{"die": die}]}, [seat.now])
        played = start_round(
            seat, rules=V1, stake_cents=stake_cents, payout_cents=payout_cents, content=content
        )
        Roll.objects.create(round_id=played.pk, die=die, made_at=seat.now)
        return with_receipt(played, content)

    return act_once(play, player_id=player_id, request_key=request_key, game="dice")


def go_on(*, player_id, round_id, stop=False, request_key=None):
    def play(seat):
        played = find_round(player_id=player_id, round_id=round_id, game="dice")
        return act(seat, played, stop=stop)

    return act_once(play, player_id=player_id, request_key=request_key)


def act(seat, played, *, stop=True):
    before = read_contents([played])[played.pk]
    if not stop:
        die = roll(*resume_draw(played, before), len(before.wager_times))
        Roll.objects.create(round_id=played.pk, die=die, made_at=seat.now)
    after = read_contents([played])[played.pk]
    pot = pot_cents(played.stake_cents, [each["die"] for each in after.details["rolls"]])
    continue_round(
        seat, played, before=before, after=after, payout_cents=pot if stop or not pot else None
    )
    return with_receipt(played, after)


def read_column(rounds, column):
    values = defaultdict(list)
    rolls = Roll.objects.filter(round_id__in=[played.pk for played in rounds]).order_by("pk")
    for pk, value in rolls.values_list("round_id", column):
        values[pk].append(value)
    return values
