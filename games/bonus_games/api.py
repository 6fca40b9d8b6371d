from contextlib import suppress

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from games.bonus_games import services
from games.bonus_games.catalogue import find_game
from games.bonus_games.models import BonusGame
from games.bonus_games.serializers import (
    PublishedGameSerializer,
    PurchaseRequestSerializer,
    PurchaseSerializer,
)
from games.core.cents import format_cents
from games.core.fields import Record
from games.core.refusals import Refusal
from games.rounds.api import ActionApiView
from games.web.api import NewestFirst, PublicApiView, replies


class GamePages(NewestFirst):
    ordering = ("-published_at", "-id")
    # A game's definition and passport can take a megabyte each.
    page_size = max_page_size = 20


class GamesView(PublicApiView):
    pagination_class = GamePages

    @extend_schema(
        operation_id="bonus_games_list",
        responses=replies({200: PublishedGameSerializer(many=True)}),
    )
    def get(self, request: Request) -> Response:
        """The open bonus games, newest first."""
        paginator = GamePages()
        page = paginator.paginate_queryset(BonusGame.objects.open().listed(), request, self) or []
        records = []
        for game in page:
            # One that fails its seal must not take the others off the list.
            with suppress(Refusal):
                records.append(_game_record(game.slug))
        return paginator.get_paginated_response(records)


class GameView(PublicApiView):
    @extend_schema(responses=replies({200: PublishedGameSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """One bonus game. A closed one is still shown, so that its rounds can be checked."""
        return Response(_game_record(slug))


class PurchasesView(ActionApiView):
    @extend_schema(request=PurchaseRequestSerializer, responses=replies({201: PurchaseSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Buy the bonus once. It is played out and settled at once."""
        body = self.validated(PurchaseRequestSerializer)
        played = services.buy(
            player_id=self.player_id,
            slug=slug,
            stake_cents=body["stake"],
            definition_hash=body.get("definition_hash"),
            server_seed_hash=body.get("server_seed_hash"),
            request_key=self.request_key,
        )
        return Response(played, status=201)


def _game_record(slug: str) -> Record:
    game, is_open = find_game(slug)
    return {
        "slug": game.slug,
        "name": game.name,
        "definition": game.definition,
        "definition_hash": game.definition_hash,
        "stakes": [format_cents(cents) for cents in game.stakes_cents],
        "rtp": game.rtp,
        "passport": game.passport,
        "is_open": is_open,
    }
