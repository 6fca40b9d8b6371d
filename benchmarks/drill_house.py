"""Readies the drill's house with unreported days, and prints its callers' keys as JSON."""

import json
import sys
from datetime import date
from io import StringIO

from django.core.management import call_command

from benchmarks.measured_house import bonus_game
from benchmarks.preload import preload
from config import startup


def prepare(rounds_a_day: int, days: list[date]) -> dict[str, str]:
    from games.players.models import Player
    from games.players.tokens import issue_token

    for day in days:
        (veteran,) = preload(day=day, players=1, rounds=rounds_a_day)
    bonus_game.publish()
    call_command("new_partner", "Drill", stdout=(partner := StringIO()), stderr=StringIO())
    return {
        "partner": partner.getvalue().strip(),
        "veteran": issue_token(player_id=veteran),
        "finance": issue_token(player_id=Player.objects.create_superuser("drill").pk),
    }


if __name__ == "__main__":
    startup.load_django()
    startup.prepare_database()
    print(json.dumps(prepare(int(sys.argv[1]), [*map(date.fromisoformat, sys.argv[2:])])))
