"""Who is making an API request, and whether they are a player."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from games.players.models import Player
from games.players.tokens import holder_of


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Player, None] | None:
        scheme, _, text = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "token":
            return None
        if player := holder_of(text.strip()):
            return player, None
        raise AuthenticationFailed("This token is unknown or was revoked. Get one from tokens/.")

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "The word `Token`, a space, and the token.",
        }


class IsPlayer(BasePermission):
    message = "Staff accounts do not play. Use a player's account."

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_authenticated and not request.user.is_staff
