from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from games.koban import services
from games.koban.serializers import FlipRequestSerializer, RideRequestSerializer, RideSerializer
from games.rounds.api import ActionApiView
from games.web.api import replies


class RidesView(ActionApiView):
    @extend_schema(request=RideRequestSerializer, responses=replies({201: RideSerializer}))
    def post(self, request: Request) -> Response:
        """Buy the coin and make the first call."""
        body = self.validated(RideRequestSerializer)
        played = services.buy(
            player_id=self.player_id,
            stake_cents=body["stake"],
            call=body["call"],
            server_seed_hash=body.get("server_seed_hash"),
            request_key=self.request_key,
        )
        return Response(played, status=201)


class FlipsView(ActionApiView):
    @extend_schema(request=FlipRequestSerializer, responses=replies({200: RideSerializer}))
    def post(self, request: Request, id: str) -> Response:
        """Let the whole pot ride on another call."""
        body = self.validated(FlipRequestSerializer)
        played = services.flip(
            player_id=self.player_id,
            round_id=id,
            call=body["call"],
            number=body["flip"],
            request_key=self.request_key,
        )
        return Response(played)


class CashOutView(ActionApiView):
    @extend_schema(request=None, responses=replies({200: RideSerializer}))
    def post(self, request: Request, id: str) -> Response:
        """End the ride and take the pot."""
        return Response(
            services.cash_out(player_id=self.player_id, round_id=id, request_key=self.request_key)
        )
