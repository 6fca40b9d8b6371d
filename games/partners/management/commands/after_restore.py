from typing import Any

from games.partners.access import end_restored_access
from games.partners.models import Key
from games.rounds.management.commands import after_restore


class Command(after_restore.Command):
    """Django runs this in place of the command that it extends, whose app is listed later."""

    def handle(self, *args: Any, **options: Any) -> None:
        end_restored_access()
        super().handle(*args, **options)
        keys = Key.objects.working().filter(partner__is_active=True).order_by("partner__name")
        if working := ", ".join(f"{key.partner} ({key})" for key in keys):
            self.stdout.write(
                f"Partners' keys that work: {working}. If one was replaced, or its partner "
                "switched off, after the backup, do that again in the admin before partners can "
                "reach the house."
            )
