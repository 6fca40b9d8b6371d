"""Prints, as JSON, the headers of some preloaded players and of a superuser."""

import json
import sys

from config import startup


def visitors(count: int) -> dict[str, object]:
    from django.test import Client

    from games.players.models import Period, Player
    from games.players.safer_play import set_loss_limit
    from games.players.tokens import issue_token

    def cookie(user: Player) -> dict[str, str]:
        browser = Client()
        browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return {"Cookie": f"sessionid={browser.cookies['sessionid'].value}"}

    players = list(Player.objects.filter(is_staff=False).order_by("pk")[:count])
    for player in players:
        for period in Period:
            set_loss_limit(player_id=player.pk, period=period, amount_cents=10**10)
    return {
        "tokens": [{"Authorization": f"Token {issue_token(player_id=p.pk)}"} for p in players],
        "player": cookie(players[0]),
        "staff": cookie(Player.objects.create_superuser("measuring")),
    }


if __name__ == "__main__":
    startup.load_django()
    print(json.dumps(visitors(int(sys.argv[1]))))
