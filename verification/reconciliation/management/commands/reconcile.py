import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from games.core.cents import display_cents
from games.core.refusals import Refusal
from verification.reconciliation.exports.sheets import shown
from verification.reconciliation.models import Report, ReportStatus
from verification.reconciliation.reports.days import reconcile_day
from verification.reconciliation.reports.documents import report_document
from verification.reconciliation.reports.figures import Figures
from verification.reconciliation.reports.schedule import parse_day


class Command(BaseCommand):
    help = (
        "Replays a day's rounds and ties them to the ledger. A closed day's report is stored, as "
        "a new version if it has one; today's is provisional. Exits with 1 if the day failed."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("day", metavar="YYYY-MM-DD")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")
        parser.add_argument("--reason", default="The reconcile command", help="for the event log")

    def handle(self, *_: Any, **options: Any) -> None:
        try:
            report = reconcile_day(day=parse_day(options["day"]), reason=options["reason"])
        except Refusal as refusal:
            raise CommandError(refusal.detail, returncode=2) from None
        as_json = options["json"]
        self.stdout.write(
            json.dumps(report_document(report), indent=2) if as_json else _text(report)
        )
        if report.status == ReportStatus.FAILED:
            raise CommandError(f"{report.date} failed.", returncode=1)


def _text(report: Report) -> str:
    figures = Figures.from_json(report.figures)
    played = f"{report.rounds_replayed:,} rounds replayed" if figures.has_play else "no play"
    lines = [f"{report}: {report.status}", f"{report.time_zone}, {report.currency}, {played}", ""]
    if figures.sealed_since:
        lines.insert(-1, f"Books sealed since {shown(figures.sealed_since)}")
    for game in figures.games:
        lines.append(
            f"{game.label}: {game.rounds:,} rounds, stakes {display_cents(game.stakes_cents)}, "
            f"payouts {display_cents(game.payouts_cents)}, GGR {display_cents(game.ggr_cents)}"
        )
        if game.turnover_cents:
            rtp, expected = shown(game.actual_rtp), shown(game.expected_rtp)
            lines.append(
                f"  RTP {rtp}, expected {expected} ± {shown(game.tolerance)}: {game.verdict}"
            )
        lines.append("")
    for name, cents in figures.balances.by_name.items():
        lines.append(f"{name.replace('_', ' ').capitalize():<12}{display_cents(cents):>20}")
    if report.findings:
        lines += ["", *(f"[{found['check']}] {found['detail']}" for found in report.named_findings)]
    return "\n".join(lines)
