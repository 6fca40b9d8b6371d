from django.urls import path
from rest_framework.response import Response

from games.core.cents import parse_stake
from games.rounds.api import ActionApiView
from tests.third_game import services


class RoundsView(ActionApiView):
    def post(self, request):
        stake_cents = parse_stake(request.data["stake"])
        played = services.buy(
            player_id=self.player_id, stake_cents=stake_cents, request_key=self.request_key
        )
        return Response(played, status=201)


urlpatterns = [path("dice/rounds/", RoundsView.as_view())]
