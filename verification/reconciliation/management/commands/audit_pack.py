from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from games.core.refusals import Refusal
from verification.reconciliation.exports.pack import Pack
from verification.reconciliation.reports.periods import of_range
from verification.reconciliation.reports.schedule import parse_day


class Command(BaseCommand):
    help = (
        "Writes the auditor's pack for these days, a ZIP that `audit` checks offline. Exits with 1 "
        "if a row in it fails its seal."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--first-day", required=True, metavar="YYYY-MM-DD")
        parser.add_argument("--last-day", required=True, metavar="YYYY-MM-DD")
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *_: Any, file: Path, **options: Any) -> None:
        # So that a pack that is cut short neither passes for one nor replaces one.
        partial = Path(f"{file}.partial")
        try:
            period = of_range(parse_day(options["first_day"]), parse_day(options["last_day"]))
            with partial.open("wb") as output:
                try:
                    output.writelines(pack := Pack(period, actor=None))
                    output.flush()
                    partial.replace(file)
                finally:
                    partial.unlink(missing_ok=True)
        except Refusal as refusal:
            raise CommandError(refusal.detail, returncode=2) from None
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.", returncode=2) from None
        self.stdout.write(f"Wrote the pack for {period} to {file}.")
        if pack.broken_seals:
            detail = f"{pack.broken_seals:,} of its lines fail their seals, and say so."
            raise CommandError(detail, returncode=1)
