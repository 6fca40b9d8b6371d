from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from games.core.refusals import Refusal
from games.lobby.listing import page_of
from games.players.models import Player
from games.rounds.rotation import rotate_for_player
from games.rounds.views import player_page, posted_key, render_refusable
from games.seeds.disclosure import pairs_of
from games.seeds.models import State
from games.web.throttles import throttle


@player_page("GET", "POST")
def fairness(request: HttpRequest, player: Player) -> HttpResponse:
    """With scripts the browser rotates and checks by itself; without, the server checks."""
    refusal = None
    if request.method == "POST":
        try:
            throttle("rotate", player.pk)
            rotation = rotate_for_player(
                player_id=player.pk,
                client_seed=request.POST.get("client_seed", "").strip() or None,
                next_server_seed_hash=request.POST.get("next_server_seed_hash", ""),
                request_key=posted_key(request),
            )
            return redirect("verify:pair", rotation["revealed"]["server_seed_hash"])
        except Refusal as refused:
            refusal = refused
    earlier = pairs_of(player.pk).exclude(state=State.ACTIVE)
    context = {"page": page_of(earlier, before=request.GET.get("before"))}
    return render_refusable(request, "lobby/fairness.html", context, refusal)
