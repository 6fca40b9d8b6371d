from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from verification.backoffice.roles import prepare_groups


class Command(migrate.Command):
    """Also brings the staff groups up to date.

    A data migration could not: Django creates permissions only after the last migration has run.
    """

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if options["plan"] or options["check_unapplied"]:
            return
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            prepare_groups()
