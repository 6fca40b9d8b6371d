import random
from contextlib import ExitStack, suppress
from unittest import mock

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from games.core.refusals import Refusal
from games.koban import services as koban_services
from games.roulette.services import spin
from games.rounds import rotation
from games.rules import koban
from games.rules.roulette_keys import parse_key
from games.seeds.models import Cause
from tests.books import assert_books_balance
from tests.factories import PlayerFactory
from tests.playing import active_pair, balance, coming_faces, coming_pocket, other_face

STAKES = st.integers(10, 500_00)
KEYS = st.sampled_from(["n:0", "sp:1-2", "co:1-2-4-5", "dz:2", "ev:red", "ev:black"])


class Casino(RuleBasedStateMachine):
    """Keeps its own count of the balance, beside the house's."""

    def __init__(self):
        super().__init__()
        # Each run has the same seeds and is rolled back, so that a failure can be repeated.
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.undo.callback(transaction.set_rollback, True)
        chance = random.Random(1)
        self.undo.enter_context(mock.patch("secrets.token_bytes", chance.randbytes))
        self.player = PlayerFactory()
        self.cents = 1000_00
        self.ride = None

    def affords(self, stake_cents, action):
        covered = stake_cents <= self.cents
        result = None
        with suppress(Refusal):
            result = action()
        assert (result is not None) == covered
        self.cents -= stake_cents if covered else 0
        return result

    def end_ride(self, wins):
        self.cents += koban.V1.pot_cents(self.stake_cents, wins) if wins else 0
        self.ride = None

    @rule(bets=st.dictionaries(KEYS, STAKES, min_size=1, max_size=3))
    def spin(self, bets):
        pocket = coming_pocket(self.player)
        if self.affords(
            sum(bets.values()), lambda: spin(player_id=self.player.pk, bets=bets.items())
        ):
            covering = [(parse_key(key).pockets, cents) for key, cents in bets.items()]
            self.cents += sum(cents * 36 // len(on) for on, cents in covering if pocket in on)

    @precondition(lambda self: self.ride is None)
    @rule(stake_cents=STAKES, wins=st.booleans())
    def buy(self, stake_cents, wins):
        self.faces, self.stake_cents, self.wins = coming_faces(self.player), stake_cents, 1
        call = self.faces[0] if wins else other_face(self.faces[0])
        bought = self.affords(
            stake_cents,
            lambda: koban_services.buy(
                player_id=self.player.pk, stake_cents=stake_cents, call=call
            ),
        )
        if bought and wins:
            self.ride = {"player_id": self.player.pk, "round_id": bought["id"]}

    @precondition(lambda self: self.ride)
    @rule(wins=st.booleans())
    def flip(self, wins):
        face = self.faces[self.wins]
        self.wins += 1
        koban_services.flip(**self.ride, call=face if wins else other_face(face), number=self.wins)
        if not wins or self.wins == koban.MAX_FLIPS:
            self.end_ride(self.wins if wins else 0)

    @precondition(lambda self: self.ride)
    @rule()
    def cash_out(self):
        koban_services.cash_out(**self.ride)
        self.end_ride(self.wins)

    @rule()
    def player_rotates(self):
        with suppress(Refusal):
            rotation.rotate_for_player(player_id=self.player.pk, client_seed="mine")

    @rule(cause=st.sampled_from([Cause.OPERATOR, Cause.LEAK]))
    def house_rotates(self, cause):
        rotation.rotate_for_house(pair=active_pair(self.player), cause=cause)
        rotation.reveal_due_pairs()

    @invariant()
    def the_balance_is_what_the_rules_say(self):
        assert balance(self.player) == self.cents
        assert not self.player.rounds.open().filter(pair__state="revealed").exists()

    def teardown(self):
        with self.undo:
            assert_books_balance(self.player)


def test_any_sequence_of_play_keeps_the_books_balanced(db):
    run_state_machine_as_test(Casino, settings=settings(max_examples=25, stateful_step_count=25))
