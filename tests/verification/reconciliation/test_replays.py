"""The replay over columns against the readable one that the offline verifier uses."""

import random

import pytest

from benchmarks.preload import preload
from games.koban.models import Flip, Ride
from games.koban.services import cash_out
from games.roulette.models import Bet, Spin
from games.rounds.models import Round
from games.rounds.records import round_records
from games.rounds.rotation import rotate_for_player
from games.rules.koban import ENDINGS, FACES
from games.rules.versions import replay_round
from games.seeds.vault import stream_of
from tests.factories import PlayerFactory
from tests.playing import ride
from tests.verification.reconciliation.house import DAY, day, on, reconciled
from verification.reconciliation.checks import batches, parts
from verification.reconciliation.reports.documents import report_document

EDITS = [
    (Round, "stake_cents", [10, 100, 101]),
    (Round, "payout_cents", [0, 196, 200]),
    (Spin, "pocket", range(38)),
    (Bet, "key", ["n:0", "ev:red", "ev:odd", "dz:1", "sp:1-36", "n:37"]),
    (Bet, "stake_cents", [-1, 0, 100]),
    (Bet, "payout_cents", [0, 200]),
    (Ride, "ending", [*ENDINGS, ""]),
    (Flip, "call", FACES),
    (Flip, "face", FACES),
]


def stored_bets():
    return set(Bet.objects.values_list("spin__round__public_id", "pk", "key", "stake_cents"))


@pytest.mark.parametrize("fast_replays", [batches.FAST_REPLAYS, {}], ids=["fast", "readable"])
def test_both_replays_object_to_the_same_rounds_after_random_edits(db, monkeypatch, fast_replays):
    monkeypatch.setattr(batches, "FAST_REPLAYS", fast_replays)
    monkeypatch.setattr(parts, "ROUNDS_PER_PART", 100)
    for player_id in preload(day=DAY, players=3, rounds=600):
        rotate_for_player(player_id=player_id, client_seed="reveal")
    chance, placed = random.Random(1), stored_bets()
    for model, field, values in EDITS:
        for pk in chance.sample(sorted(model.objects.values_list("pk", flat=True)), 35):
            model.objects.filter(pk=pk).update(**{field: chance.choice(values)})

    rounds = list(Round.objects.select_related("pair"))
    readable = {
        record["id"]
        for played, record in zip(rounds, round_records(rounds), strict=True)
        if replay_round(stream_of(played.pair), record)
    }
    assert 100 < len(readable) < 315
    # Only the checksum can object to an edit that leaves a spin valid.
    rewritten = {str(public_id) for public_id, *_ in stored_bets() - placed}
    named = {f["round"] for f in reconciled().findings if f["check"] == "replay"}
    assert named == readable | rewritten


def test_the_fast_replays_give_the_readable_ones_figures(db, monkeypatch):
    preload(day=DAY, players=3, rounds=300)
    with on(DAY, hours=23.9):
        player = PlayerFactory()
        riding = ride(player, wins=2)
    with on(day(1)):
        cash_out(player_id=player.pk, round_id=riding["id"])
    fast = [report_document(reconciled(when)) for when in (DAY, day(1))]
    monkeypatch.setattr(batches, "FAST_REPLAYS", {})
    for when, expected in zip((DAY, day(1)), fast, strict=True):
        readable = report_document(reconciled(when))
        assert (readable["findings"], readable["liability"]) == ([], expected["liability"])
        for lines in ("games", "bet_kinds"):
            assert readable[lines] == [pytest.approx(line) for line in expected[lines]]
