"""What has to be true before the house serves anyone."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor


def load_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()


@contextmanager
def explaining_failures() -> Iterator[None]:
    """A wrong setting or an unreachable database is the operator's to fix: no traceback."""
    try:
        yield
    except ImproperlyConfigured as error:
        sys.exit(f"fairhouse: {error}")
    except OperationalError as error:
        sys.exit(f"fairhouse: cannot use the database: {' '.join(str(error).split())}")


def prepare_database(*, migrate: bool | None = None) -> None:
    """Migrates, which production does only when asked, and checks the seed key."""
    from games.seeds.vault import check_seed_key

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if not (migrate or (migrate is None and not settings.FAIRHOUSE_PRODUCTION)):
            raise ImproperlyConfigured("The database needs migrating: run `fairhouse migrate`.")
        print("fairhouse: migrating the database", file=sys.stderr, flush=True)
        call_command("migrate", interactive=False, verbosity=0)
    check_seed_key()
