import pytest

from benchmarks.servers import wait_for
from games.koban.services import cash_out
from games.rounds.rotation import rotate_for_house
from games.seeds.models import Cause, SeedPair, State
from tests.factories import PlayerFactory
from tests.playing import active_pair, ride


@pytest.mark.processes
def test_beat_and_a_real_worker_reveal_a_seed_only_after_its_ride_ends(installation):
    riding, finished = PlayerFactory(), PlayerFactory()
    waiting, due = active_pair(riding), active_pair(finished)
    open_ride, ended_ride = ride(riding), ride(finished)
    for pair in (waiting, due):
        rotate_for_house(pair=pair, cause=Cause.OPERATOR, reason="routine")
    cash_out(player_id=finished.pk, round_id=ended_ride["id"])
    revealed = SeedPair.objects.filter(state=State.REVEALED)

    with installation.background("worker"), installation.background("beat"):
        # The sweep goes in order of id, so by now it has passed over the pair that must wait.
        wait_for(revealed.filter(pk=due.pk).exists, "the sweep")
        assert not revealed.filter(pk=waiting.pk).exists()

        cash_out(player_id=riding.pk, round_id=open_ride["id"])
        wait_for(revealed.filter(pk=waiting.pk).exists, "the reveal")
