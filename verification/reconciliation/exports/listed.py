"""The tables that list rounds and transfers. They are read in short pages, as they are written."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import BigIntegerField, Case, CharField, F, Q, QuerySet, Sum, When
from django.db.models.functions import Cast

from games.core.cents import MAX_CENTS, display_cents
from games.house.models import House
from games.players.models import Player
from games.rounds.models import Round
from games.storage import clock
from games.storage.paging import keyset_pages
from games.wallet.models import Account, Kind, Transfer
from verification.reconciliation.checks.findings import round_id
from verification.reconciliation.exports.sheets import Row, Sheet, money
from verification.reconciliation.reports.periods import Period

PAGE_SIZE = 2000

_ROUND_HEADINGS = (
    *("Settled", "Round", "Player", "Game", "Rules", "Stake", "Payout", "GGR"),
    *("Started", "Nonce", "Client seed", "Commitment"),
)


def rounds(period: Period) -> Sheet:
    note = "Every round that settled in the period."
    return Sheet("Rounds", _ROUND_HEADINGS, _round_rows(settled_in(period)), note)


def large_payouts(period: Period) -> Sheet:
    house = House.current()
    note = (
        f"From {display_cents(house.review_payout_cents)}, or {house.review_multiple:,} times the "
        "stake: the house's present settings for review."
    )
    rows = (row[:8] for row in _round_rows(settled_in(period).filter(house.large_payouts())))
    return Sheet("Large payouts", _ROUND_HEADINGS[:8], rows, note)


def adjustments(period: Period) -> Sheet:
    made = Transfer.objects.filter(
        kind=Kind.ADJUSTMENT,
        round_id=None,
        created_at__gte=period.starts_at,
        created_at__lt=period.ends_at,
    )
    columns = "player__username", _change_to(Account.WALLET), "balance_after_cents", "reason"
    rows = (
        (at, pk, player, money(cents), money(balance), reason)
        for at, pk, player, cents, balance, reason in _by_time(made, "created_at", *columns)
    )
    headings = ("Made", "Transfer", "Player", "Amount", "Balance after", "Reason")
    return Sheet("Adjustments", headings, rows)


def player_balances(period: Period) -> Sheet:
    # As the last report ended, so that they add up to its closing balance.
    moment = period.reports[-1].ends_at if period.reports else period.ends_at
    note = f"From the ledger, as at {clock.local_text(moment)}."
    headings = ("Player", "Closing balance", "Stake in play")
    return Sheet("Player balances", headings, _balance_rows(moment), note)


def settled_in(period: Period) -> QuerySet[Round]:
    return Round.objects.filter(settled_at__gte=period.starts_at, settled_at__lt=period.ends_at)


def _round_rows(chosen: QuerySet[Round]) -> Iterator[Row]:
    columns = (
        Cast("public_id", CharField()),
        *("player__username", "game", "rules_version", "stake_cents", "payout_cents"),
        *("created_at", "nonce", "pair__client_seed", "pair__server_seed_hash"),
    )
    for row in _by_time(chosen, "settled_at", *columns):
        settled, _, public_id, player, game, version, stake, payout, *rest = row
        ggr = stake - payout if type(stake) is type(payout) is int else None
        amounts = money(stake), money(payout), money(ggr)
        yield settled, round_id(public_id), player, game, version, *amounts, *rest


def _balance_rows(moment: datetime) -> Iterator[Row]:
    closing_sum, in_play_sum = (Sum(_change_to(a)) for a in (Account.WALLET, Account.IN_PLAY))
    ledger = Transfer.objects.filter(created_at__lt=moment, amount_cents__range=(1, MAX_CENTS))
    for players in keyset_pages(Player.objects.only("username"), size=PAGE_SIZE):
        names = {player.pk: player.username for player in players}
        sums = (
            ledger.filter(player__in=names)
            .values_list("player")
            .annotate(closing=closing_sum, in_play=in_play_sum)
        )
        for pk, closing, in_play in sums.order_by("player"):
            yield names[pk], money(closing), money(in_play)


def _change_to(account: Account) -> Case:
    return Case(
        When(target=account, then=F("amount_cents")),
        When(source=account, then=-F("amount_cents")),
        default=0,
        output_field=BigIntegerField(),
    )


def _by_time(rows: QuerySet[Any], time: str, *columns: Any) -> Iterator[tuple[Any, ...]]:
    """The time, the id and these columns of each row, in that order."""
    remaining = rows
    while page := list(
        remaining.order_by(time, "pk").values_list(time, "pk", *columns)[:PAGE_SIZE]
    ):
        yield from page
        at, pk, *_ = page[-1]
        later = Q(**{f"{time}__gte": at}) & ~Q(**{time: at, "pk__lte": pk})
        # The new bound goes first, because SQLite seeks by the first one that it meets.
        remaining = rows.model.objects.filter(later) & rows
