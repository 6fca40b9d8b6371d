"""The ledger as double entry, to post in the operator's own books, and its account numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Sum

from games.core.refusals import Code, Refusal
from games.house.events import record_event
from games.house.reasons import clean_reason
from games.players.models import Player
from games.wallet.models import Account
from games.wallet.routes import ROUTES
from verification.reconciliation.exports import seen
from verification.reconciliation.exports.partners import PartnerNames
from verification.reconciliation.exports.sheets import Row, Sheet, money
from verification.reconciliation.models import Chart, present_account_numbers
from verification.reconciliation.reports.periods import Period


class Heading(NamedTuple):
    number: str
    title: str


# Until finance sets its own. Closed months rely on these, so they never change.
ACCOUNTS: dict[str, Heading] = {
    Account.PARTNER: Heading("1200", "Due from partners"),
    Account.WALLET: Heading("2100", "Player wallets"),
    Account.IN_PLAY: Heading("2110", "Stakes in play"),
    Account.HOUSE: Heading("4000", "Gaming revenue"),
    Account.GRANTS: Heading("6100", "Grants"),
    Account.ADJUSTMENTS: Heading("6200", "Adjustments"),
}
_TITLES: dict[tuple[str, ...], str] = {route[:3]: route.title for route in ROUTES}


def account_numbers(chosen: dict[str, str]) -> dict[str, str]:
    return {str(name): chosen.get(name, usual.number) for name, usual in ACCOUNTS.items()}


@transaction.atomic
def change_account_numbers(*, actor: Player, reason: str, **numbers: str) -> None:
    chart, _ = Chart.objects.select_for_update().get_or_create(pk=1)
    before = account_numbers(chart.numbers)
    changed = {name: number for name, number in numbers.items() if number != before[name]}
    if not changed:
        raise Refusal(Code.INVALID_REQUEST, "Nothing changed: those are the numbers already.")
    chart.numbers |= changed
    chart.save()
    record_event(
        actor=actor,
        action="account_numbers_changed",
        subject=str(chart),
        reason=clean_reason(reason),
        before={name: before[name] for name in changed},
        after=changed,
    )


def journal(period: Period) -> Sheet:
    headings = ("Date", "Entry", "Account number", "Account", "Debit", "Credit", "Description")
    note = "Each entry debits the account that money left, and credits the one that it went to."
    return Sheet("Journal", (*headings, "Partner"), _rows(period), note)


def _rows(period: Period) -> Iterator[Row]:
    close, partners = period.close, PartnerNames(period)
    numbers = account_numbers(close.account_numbers if close else present_account_numbers())
    for report in seen.spans(period):
        moved = seen.transfers(report).filter(seen.POSSIBLE_AMOUNT)
        route = "kind", "source", "target", "partner_id"
        entries = moved.values_list(*route).annotate(Sum("amount_cents")).order_by(*route)
        for place, (kind, source, target, partner, cents) in enumerate(entries, start=1):
            entry = report.date, f"FH-{report.date:%Y%m%d}-{place}"
            about = str(_TITLES.get((kind, source, target), "No known route"))
            for account, sides in (source, (cents, 0)), (target, (0, cents)):
                title = ACCOUNTS[account].title if account in ACCOUNTS else str(account)
                whose = partners[partner] if account == Account.PARTNER else None
                yield *entry, numbers.get(account), title, *map(money, sides), about, whose
