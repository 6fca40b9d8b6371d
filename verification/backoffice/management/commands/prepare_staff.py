import secrets
from typing import Any

from django.core.management.base import BaseCommand

from games.players.models import Player


class Command(BaseCommand):
    help = "Creates the first staff accounts, if there are none, and prints their passwords."

    def handle(self, *args: Any, **options: Any) -> None:
        if Player.objects.filter(is_staff=True).exists():
            return
        for name in ("admin", "operator", "finance"):
            password = secrets.token_urlsafe(12)
            Player.objects.create_user(name, password=password, is_staff=True)
            self.stdout.write(f"{name}: {password}")
