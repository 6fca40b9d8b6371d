"""Finding the rows that belong to a player but have no link to them."""

from collections.abc import Iterator
from typing import Any

from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import QuerySet

from games.players.lockout import counted_name
from games.players.models import Player
from games.storage.paging import keyset_pages


def sign_in_attempts(player: Player) -> list[QuerySet[Any]]:
    """What django-axes keeps under the player's name, with the addresses."""
    names = [player.username, counted_name(player.username)]
    models = (AccessAttempt, AccessFailureLog, AccessLog)
    return [model.objects.filter(username__in=names) for model in models]


def session_pages(player_id: int) -> Iterator[list[Session]]:
    """Reads every session, since only its signed data says whose it is. A page may be empty."""
    for page in keyset_pages(Session.objects.all()):
        yield [each for each in page if each.get_decoded().get(SESSION_KEY) == str(player_id)]
