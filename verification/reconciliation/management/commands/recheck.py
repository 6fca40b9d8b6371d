import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from verification.reconciliation.reports.recheck import recheck_days


class Command(BaseCommand):
    help = (
        "Checks every reported day again now. A day with a new finding gets a failed version. "
        "Exits with 1 on a finding."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the findings as JSON")

    def handle(self, *_: Any, **options: Any) -> None:
        days = dict(recheck_days())
        findings = [{"date": str(day), **each} for day, found in days.items() for each in found]
        if options["json"]:
            self.stdout.write(json.dumps({"days": len(days), "findings": findings}, indent=2))
        else:
            for each in findings:
                self.stdout.write("{date} [{check}] {detail}".format(**each))
            self.stdout.write(f"Days checked again: {len(days):,}. Findings: {len(findings):,}.")
        if findings:
            raise CommandError("The books have changed, or have faults.", returncode=1)
