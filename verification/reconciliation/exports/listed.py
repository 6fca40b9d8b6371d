"""The sheets that list rounds and transfers. They are read in short pages, as they are written.

They hold just what the period's reports saw, so they add up to the reported figures. A period
with no report has no figures, and is listed whole.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import (
    BigIntegerField,
    Case,
    CharField,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Sum,
    When,
)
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
from verification.reconciliation.models import MonthClose, Report, present_review_settings
from verification.reconciliation.reports.periods import Period
from verification.reconciliation.reports.schedule import ledger_end, today

PAGE_SIZE = 2000

_ROUND_HEADINGS = (
    *("Settled", "Round", "Player", "Game", "Rules", "Stake", "Payout", "GGR"),
    *("Started", "Nonce", "Client seed", "Commitment"),
)


def rounds(period: Period) -> Sheet:
    note = "Every round that settled on the days that the figures cover."
    return Sheet("Rounds", _ROUND_HEADINGS, _round_rows(period, Q()), note)


def large_payouts(period: Period) -> Sheet:
    close = _close_of(period)
    review = close.review_settings if close else present_review_settings()
    house = House(review_payout_cents=review["payout_cents"], review_multiple=review["multiple"])
    note = (
        f"From {display_cents(house.review_payout_cents)}, or {house.review_multiple:,} times the "
        f"stake: the house's settings for review {'at the close' if close else 'at present'}."
    )
    rows = (row[:8] for row in _round_rows(period, house.large_payouts()))
    return Sheet("Large payouts", _ROUND_HEADINGS[:8], rows, note)


def adjustments(period: Period) -> Sheet:
    columns = _name_in(period), _change_to(Account.WALLET), "balance_after_cents", "reason"
    rows = (
        (at, pk, player, money(cents), money(balance), reason)
        for report in _spans(period)
        for at, pk, player, cents, balance, reason in _by_time(
            _ledger_seen_by(report).filter(
                kind=Kind.ADJUSTMENT, round_id=None, created_at__gte=report.starts_at
            ),
            "created_at",
            *columns,
        )
    )
    headings = ("Made", "Transfer", "Player", "Amount", "Balance after", "Reason")
    return Sheet("Adjustments", headings, rows)


def player_balances(period: Period) -> Sheet:
    note = f"From the ledger, as at {clock.local_text(_spans(period)[-1].ends_at, period.zone)}."
    headings = ("Player", "Closing balance", "Stake in play")
    return Sheet("Player balances", headings, _balance_rows(period), note)


def count_rounds(period: Period) -> int:
    return sum(_rounds_seen_by(report).count() for report in _spans(period))


def _spans(period: Period) -> list[Report]:
    if period.reports:
        return period.reports
    starts_at, ends_at = (
        clock.day_start(period.first),
        clock.day_bounds(min(period.last, today()))[1],
    )
    return [
        Report(
            starts_at=starts_at, ends_at=min(ends_at, clock.now()), last_transfer_id=ledger_end()
        )
    ]


def _round_rows(period: Period, matching: Q) -> Iterator[Row]:
    columns = (
        *(Cast("public_id", CharField()), _name_in(period)),
        *("game", "rules_version", "stake_cents", "payout_cents"),
        *("created_at", "nonce", "pair__client_seed", "pair__server_seed_hash"),
    )
    for report in _spans(period):
        for row in _by_time(_rounds_seen_by(report).filter(matching), "settled_at", *columns):
            settled, _, public_id, player, game, version, stake, payout, *rest = row
            ggr = stake - payout if type(stake) is type(payout) is int else None
            amounts = money(stake), money(payout), money(ggr)
            yield settled, round_id(public_id), player, game, version, *amounts, *rest


def _balance_rows(period: Period) -> Iterator[Row]:
    closing_sum, in_play_sum = (Sum(_change_to(a)) for a in (Account.WALLET, Account.IN_PLAY))
    ledger = _ledger_seen_by(_spans(period)[-1]).filter(amount_cents__range=(1, MAX_CENTS))
    players = Player.objects.values_list("id", _name_in(period, of=""), named=True)
    for page in keyset_pages(players, by="id", size=PAGE_SIZE):
        names = dict(page)
        sums = (
            ledger.filter(player__in=names)
            .values_list("player")
            .annotate(closing=closing_sum, in_play=in_play_sum)
        )
        for pk, closing, in_play in sums.order_by("player"):
            yield names[pk], money(closing), money(in_play)


def _ledger_seen_by(report: Report) -> QuerySet[Transfer]:
    return Transfer.objects.filter(created_at__lt=report.ends_at, pk__lte=report.last_transfer_id)


def _rounds_seen_by(report: Report) -> QuerySet[Round]:
    settled = Round.objects.filter(settled_at__gte=report.starts_at, settled_at__lt=report.ends_at)
    missed = Transfer.objects.filter(
        created_at__gte=report.starts_at,
        created_at__lt=report.ends_at,
        pk__gt=report.last_transfer_id,
    )
    if missed.exists():
        return settled.filter(~Exists(missed.filter(round_id=OuterRef("pk"))))
    return settled


def _close_of(period: Period) -> MonthClose | None:
    """The close that pinned all of the period's reports, if one did."""
    closes = MonthClose.objects.filter(month=period.first.replace(day=1))
    close = period.close or closes.first()
    return close if close and set(period.reports) <= set(close.reports.only("pk")) else None


def _name_in(period: Period, of: str = "player__") -> Any:
    """A guest who chose a name after the close keeps the old one in what was closed."""
    if (close := _close_of(period)) is None:
        return F(f"{of}username")
    renamed = When(Q(**{f"{of}named_at__gt": close.created_at}), then=f"{of}guest_name")
    return Case(renamed, default=f"{of}username")


def _change_to(account: Account) -> Case:
    return Case(
        When(target=account, then=F("amount_cents")),
        When(source=account, then=-F("amount_cents")),
        default=0,
        output_field=BigIntegerField(),
    )


def _by_time(rows: QuerySet[Any], time: str, *columns: Any) -> Iterator[tuple[Any, ...]]:
    """The time, the id and these columns of each row, in that order."""
    listed = rows.values_list(time, "id", *columns, named=True)
    for page in keyset_pages(listed, by=(time, "id"), size=PAGE_SIZE):
        yield from page
