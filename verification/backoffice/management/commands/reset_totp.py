from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from games.players.models import Player
from verification.backoffice.staff.authenticators import reset_authenticator


class Command(BaseCommand):
    help = (
        "Forgets a staff member's lost authenticator. They enrol a new one at their next sign-in."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        member = Player.objects.named(username).filter(is_staff=True).first()
        if member is None:
            raise CommandError(f"No staff member is called {username}.")
        reset_authenticator(staff_id=member.pk, actor=None, reason="the reset_totp command")
        self.stdout.write(f"{member.username} will enrol a new authenticator at the next sign-in.")
