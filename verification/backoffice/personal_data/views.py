from django.http import HttpRequest, StreamingHttpResponse

from games.players.models import Player
from games.rounds.views import player_page
from verification.backoffice.personal_data.download import download_personal_data


@player_page("GET", get_scope="download")
def own_data(request: HttpRequest, player: Player) -> StreamingHttpResponse:
    return download_personal_data(player)
