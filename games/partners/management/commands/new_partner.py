from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from games.core.refusals import Refusal
from games.partners.access import add_partner


class Command(BaseCommand):
    help = "Lets an operator's own site use the house. Prints its key, which is not shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what players and reports call the site")
        parser.add_argument(
            "--origin",
            action="append",
            default=[],
            metavar="URL",
            help="a site that may frame its players, such as https://example.com; repeatable",
        )

    def handle(self, *args: Any, name: str, origin: list[str], **options: Any) -> None:
        try:
            _, key = add_partner(
                name=name, origins=origin, actor=None, reason="the new_partner command"
            )
        except Refusal as refusal:
            raise CommandError(refusal.detail, returncode=2) from None
        self.stdout.write(key)
