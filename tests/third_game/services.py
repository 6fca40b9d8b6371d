from collections import defaultdict

from games.rounds.betting import act_once, admit_bet, next_draw, settle_round, start_round
from games.rounds.records import find_round, round_records
from games.seeds.vault import stream_of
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
        played = start_round(seat, rules=V1, stake_cents=stake_cents, payout_cents=payout_cents)
        Roll.objects.create(round_id=played.pk, die=die, made_at=seat.now)
        return round_records([played])[0]

    return act_once(play, player_id=player_id, request_key=request_key, game="dice")


def go_on(*, player_id, round_id, stop=False, request_key=None):
    def play(seat):
        played = find_round(player_id=player_id, round_id=round_id, game="dice")
        if not stop:
            die = roll(stream_of(played.pair), played.nonce, len(_dice(played)))
            Roll.objects.create(round_id=played.pk, die=die, made_at=seat.now)
        if stop or not pot_cents(played.stake_cents, _dice(played)):
            pay(seat, played)
        return round_records([played])[0]

    return act_once(play, player_id=player_id, request_key=request_key)


def pay(seat, played):
    settle_round(seat, played, payout_cents=pot_cents(played.stake_cents, _dice(played)))


def read_column(rounds, column):
    values = defaultdict(list)
    rolls = Roll.objects.filter(round_id__in=[played.pk for played in rounds]).order_by("pk")
    for pk, value in rolls.values_list("round_id", column):
        values[pk].append(value)
    return values


def _dice(played):
    return read_column([played], "die")[played.pk]
