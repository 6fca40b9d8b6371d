from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst

from games.rounds.contract import GAMES
from games.rounds.models import Round
from games.seeds.models import SeedPair, State
from games.wallet.models import Transfer
from verification.backoffice import cells
from verification.backoffice.admin.base import OfficeAdmin
from verification.backoffice.admin.ledger import transfers_panel
from verification.backoffice.admin.listing import (
    ChoiceFilter,
    DayFilter,
    account_named,
    hex_prefix,
    on_day,
    parse_day,
)
from verification.backoffice.cells import Link, Panel
from verification.reviews.models import Review
from verification.reviews.verdicts import replay_verdict


class GameFilter(ChoiceFilter):
    title = parameter_name = "game"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return [(game.name, game.title) for game in GAMES.values()]


class StatusFilter(ChoiceFilter):
    title = parameter_name = "status"
    options = [("open", "In play"), ("settled", "Settled")]

    def narrow(self, queryset: QuerySet[Round], value: str) -> QuerySet[Round]:
        return queryset.filter(settled_at__isnull=value == "open").order_by("-settled_at", "-pk")


class SettledOnFilter(DayFilter):
    """Reports, too, count a round on the day that it settled."""

    title = "settled on"
    field = "settled_at"


@admin.register(Round)
class RoundAdmin(OfficeAdmin):
    list_display = ("short_id", "owner", "played", "began", "settled", "stake", "payout")
    list_filter = (GameFilter, StatusFilter, SettledOnFilter)
    search_help_text = "Round id, player, commitment or date"
    related = ("player",)

    def search(self, queryset: QuerySet[Round], text: str) -> QuerySet[Round]:
        # An id is tried first, so that nobody can hide a round by taking its id for their name.
        by_id = Round.objects.filter(hex_prefix("public_id", text, 32))
        round_ids = list(by_id.values_list("pk", flat=True)[: self.list_per_page])
        pair = SeedPair.objects.filter(hex_prefix("server_seed_hash", text, 64)).only("pk").first()
        player, day = account_named(text), parse_day(text)
        if round_ids or (pair and player):
            return queryset.filter(Q(pk__in=round_ids) | Q(pair=pair) | Q(player=player))
        if pair:
            return queryset.filter(pair=pair).order_by("-nonce")
        if player:
            return queryset.filter(player=player).order_by("-created_at", "-pk")
        return on_day(queryset, "settled_at", day) if day else queryset.none()

    def panels(self, request: HttpRequest, row: Round) -> list[Panel]:
        reviews = Review.objects.filter(round=row)
        links = [Link("Payout review", cells.page_url(Review, review.pk)) for review in reviews]
        try:
            return round_panels(row, links)
        except (ObjectDoesNotExist, TypeError, ValueError):
            # A finding may name a round too damaged to show in the usual way.
            stored = Round.objects.values().get(pk=row.pk)
            facts = [(name, cells.code(str(value))) for name, value in stored.items()]
            note = "This round, or a row that belongs to it, is damaged. It is shown as stored."
            return [Panel("Round", [("Verdict", cells.badge("mismatch")), *facts], note=note)]

    @admin.display(description="round")
    def short_id(self, row: Round) -> str:
        return short_id(row)

    @admin.display(description="player")
    def owner(self, row: Round) -> str:
        return cells.link_to(row.player)

    @admin.display(description="game")
    def played(self, row: Round) -> str:
        return game_title(row.game)

    def began(self, row: Round) -> str:
        return cells.moment(row.created_at)

    def settled(self, row: Round) -> str:
        return _settled(row)

    def stake(self, row: Round) -> str:
        return cells.amount(row.stake_cents)

    def payout(self, row: Round) -> str:
        return cells.amount(row.payout_cents)


def round_panels(played: Round, links: list[Link]) -> list[Panel]:
    game = GAMES.get(played.game)
    details = game.read_details([played]).get(played.pk, {}) if game else {}
    facts = [
        ("Id", cells.code(played.public_id)),
        ("Player", cells.link_to(played.player)),
        ("Game", f"{game_title(played.game)}, rules version {played.rules_version}"),
        ("Began", cells.moment(played.created_at)),
        ("Settled", _settled(played)),
        ("Stake", cells.amount(played.stake_cents)),
        ("Payout", cells.amount(played.payout_cents)),
        *((capfirst(name), _plain(v)) for name, v in details.items() if not isinstance(v, list)),
    ]
    transfers = Transfer.objects.filter(round_id=played.pk).order_by("pk")
    return [
        Panel("Round", facts, links=links),
        _replay_panel(played),
        *_detail_tables(details),
        transfers_panel("Transfers", transfers),
    ]


def short_id(played: Round) -> str:
    return cells.code(played.public_id.hex[:8])


def game_title(name: str) -> str:
    return GAMES[name].title if name in GAMES else name


def _settled(played: Round) -> str:
    return cells.moment(played.settled_at) or cells.badge("in play")


def _replay_panel(played: Round) -> Panel:
    pair = played.pair
    seeds = [
        ("Commitment", cells.link_to(pair, cells.code(pair.server_seed_hash))),
        ("Server seed", cells.code(pair.server_seed) or "Not revealed yet"),
        ("Client seed", cells.code(pair.client_seed)),
        ("Nonce", played.nonce),
    ]
    if played.is_open:
        return Panel("Replay", seeds, note="A round is replayed only once it has settled.")
    verdict = replay_verdict(played)
    facts = [
        ("Verdict", cells.badge("match" if verdict.matches else "mismatch")),
        *(("Problem", problem) for problem in verdict.problems),
        *seeds,
    ]
    note = "Until its pair is revealed, a replay says only match or mismatch."
    return Panel("Replay", facts, note="" if pair.state == State.REVEALED else note)


def _detail_tables(details: dict[str, Any]) -> Iterator[Panel]:
    """Whatever a game lists for a round, such as its bets or its flips."""
    for name, items in details.items():
        if isinstance(items, list) and items:
            rows = [[n, *map(_plain, item.values())] for n, item in enumerate(items, start=1)]
            columns = ["No.", *map(capfirst, items[0])]
            yield Panel(capfirst(name), columns=columns, rows=rows, wide=True)


def _plain(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    whole, point, cents = value.partition(".")
    if point and (whole + cents).isdecimal():
        return cells.amount(int(whole + cents))
    return value.replace("_", " ")
