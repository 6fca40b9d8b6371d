from typing import Any

from django.core.management.base import BaseCommand

from games.rounds.recovery import retire_restored_seeds


class Command(BaseCommand):
    help = (
        "Run after restoring a backup, before play resumes: cashes out every open ride and "
        "replaces every seed, since any of them may have been revealed after the backup was made."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        players, rides = retire_restored_seeds()
        self.stdout.write(f"Players given new seeds: {players}. Rides cashed out: {rides}.")
