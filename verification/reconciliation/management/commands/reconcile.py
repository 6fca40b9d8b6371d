import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from games.core.refusals import Refusal
from verification.reconciliation.days import reconcile_day
from verification.reconciliation.documents import report_document
from verification.reconciliation.models import Status
from verification.reconciliation.schedule import parse_day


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
        self.stdout.write(json.dumps(report_document(report), indent=2))
        if report.status == Status.FAILED:
            raise CommandError(f"{report.date} failed.", returncode=1)
