"""The replay over columns against the readable one that the offline verifier uses."""

import random

from benchmarks.preload import preload
from games.koban.models import Flip, Ride
from games.roulette.models import Bet, Spin
from games.rounds.models import Round
from games.rounds.records import round_records
from games.rules.koban import ENDINGS, FACES
from games.rules.versions import REPLAYS, replay_round
from games.seeds.vault import stream_of
from tests.verification.reconciliation.house import DAY, reconciled
from verification.reconciliation.checks import parts
from verification.reconciliation.checks.replays.batch import audits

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


def test_every_rules_version_has_a_replay_over_columns():
    assert {(audit.game, audit.rules_version) for audit in audits()} == REPLAYS.keys()


def test_both_replays_object_to_the_same_rounds_after_random_edits(db, monkeypatch):
    monkeypatch.setattr(parts, "ROUNDS_PER_PART", 100)
    preload(day=DAY, players=3, rounds=600)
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
