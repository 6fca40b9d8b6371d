"""A bonus round's own fields, and the definitions that rounds name."""

import json
from collections.abc import Sequence

from django.db.models import QuerySet

from games.bonus_games.models import BonusGame, Purchase
from games.core.fields import Record
from games.rounds.models import Round


def purchase_details(slug: str, definition_hash: str, picks: list[int]) -> Record:
    return {"bonus": slug, "definition_hash": definition_hash, "picks": picks}


def read_details(rounds: Sequence[Round]) -> dict[int, Record]:
    purchases = Purchase.objects.filter(pk__in=[played.pk for played in rounds])
    rows = purchases.values_list("pk", "game__slug", "game__definition_hash", "picks")
    return {pk: purchase_details(slug, named, json.loads(picks)) for pk, slug, named, picks in rows}


def read_definitions(rounds: QuerySet[Round] | Sequence[Round]) -> dict[str, str]:
    played = Purchase.objects.filter(round__in=rounds).values("game")
    games = BonusGame.objects.filter(pk__in=played).order_by("pk")
    return dict(games.values_list("definition_hash", "definition"))
