import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection


class Command(BaseCommand):
    help = "Writes a consistent copy of the database, while the house runs. Keys are not in it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="must not exist yet")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} exists already. Choose a new name.")
        copy = _copy_sqlite if connection.vendor == "sqlite" else _dump_postgres
        try:
            # Named only once it is whole, so that half a backup is never taken for one.
            with tempfile.TemporaryDirectory(dir=file.parent) as folder:
                draft = Path(folder) / "draft"
                draft.touch(mode=0o600)
                copy(draft)
                draft.rename(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file}. Keep the seed key too, somewhere else.")


def _copy_sqlite(target: Path) -> None:
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)


def _dump_postgres(target: Path) -> None:
    if not shutil.which("pg_dump"):
        raise CommandError("pg_dump is not installed (on Debian: apt install postgresql-client).")
    # Django's own way to point psql at this database, which pg_dump shares.
    (_, *database), variables = connection.client.settings_to_cmd_args_env(
        connection.settings_dict, []
    )
    command = ["pg_dump", "--format=custom", "--no-owner", f"--file={target}", *database]
    if subprocess.run(command, env={**os.environ, **(variables or {})}).returncode:
        raise CommandError("pg_dump failed; see above.")
