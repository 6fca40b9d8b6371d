"""Which player an event is about, and which events are about an account."""

from typing import Any

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, UUIDField, Value, When
from django.db.models.functions import Cast, Coalesce, Concat, Replace, Substr

from games.house.access import subject_of
from games.house.models import Event
from games.players.models import Player
from games.rounds.models import Round
from games.seeds.models import SeedPair

_ROUND_ACTIONS = ("payout_approved", "payout_flagged", "flag_closed", "ride_cashed_out")


def owner_id() -> Coalesce:
    """An event's player. Release 1.0 stored none, and the log cannot be edited: ask the subject."""

    def owner(kind: str, rows: QuerySet[Any], field: str = "player") -> When:
        return When(subject__startswith=f"{kind} ", then=Subquery(rows.values(field)[:1]))

    def after(kind: str) -> Substr:
        return Substr(OuterRef("subject"), len(kind) + 2)

    round_id = Cast(Replace(after("round"), Value("-")), UUIDField())
    # An erased player's name is free for someone new.
    players = Player.objects.filter(date_joined__lte=OuterRef("created_at"))
    by_subject = Case(
        owner("round", Round.objects.filter(public_id=round_id)),
        owner("pair", SeedPair.objects.filter(server_seed_hash=after("pair"))),
        owner("player", players.filter(username=after("player")), "pk"),
        output_field=Player._meta.pk,
    )
    return Coalesce("player", by_subject, output_field=Player._meta.pk)


def events_about(account: Player) -> QuerySet[Any]:
    """A union, because an index serves each part but none would serve them joined by OR."""
    ids = Event.objects.values("pk")
    pairs = account.seed_pairs.values(subject=Concat(Value("pair "), "server_seed_hash"))
    about_rounds = ids.filter(player=None, action__in=_ROUND_ACTIONS).alias(owner_id=owner_id())
    named = Q(subject=f"player {account.username}", created_at__gte=account.date_joined)
    linked = Q(actor=account) | Q(player=account) | Q(subject=subject_of(account))
    return ids.filter(linked | named).union(
        ids.filter(subject__in=pairs), about_rounds.filter(owner_id=account.pk)
    )
