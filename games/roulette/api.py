from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from games.roulette import services
from games.roulette.serializers import SpinRequestSerializer, SpinSerializer
from games.rounds.api import ActionApiView
from games.web.api import replies


class SpinsView(ActionApiView):
    @extend_schema(request=SpinRequestSerializer, responses=replies({201: SpinSerializer}))
    def post(self, request: Request) -> Response:
        """Spin the wheel once, settling every key."""
        body = self.validated(SpinRequestSerializer)
        played = services.spin(
            player_id=self.player_id,
            bets=[(bet["key"], bet["stake"]) for bet in body["bets"]],
            server_seed_hash=body.get("server_seed_hash"),
            request_key=self.request_key,
        )
        return Response(played, status=201)
