from typing import Any

from django.core.management.base import BaseCommand

from verification.backoffice.staff.accounts import create_first_staff


class Command(BaseCommand):
    help = "Creates the first staff accounts, if there are none, and prints their passwords."

    def handle(self, *args: Any, **options: Any) -> None:
        if passwords := create_first_staff():
            self.stdout.write("Staff sign in at /admin/. These passwords are shown only once:")
            for name, password in passwords.items():
                self.stdout.write(f"{name:<8}  {password}")
