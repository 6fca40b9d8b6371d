from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from games.bonus_games.catalogue import find_game, open_games
from games.players.models import Player
from games.rounds.views import player_page


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "bonus_games/index.html", {"offers": open_games()})


@player_page("GET")
def table(request: HttpRequest, player: Player, slug: str) -> HttpResponse:
    return render(request, "bonus_games/index.html", {"offers": [find_game(slug).game]})


@require_safe
def passport(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "bonus_games/index.html", {"offers": [find_game(slug).game]})
