import os
import warnings
from typing import Any

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# `serve` says this in one line, for all its processes.
warnings.filterwarnings("ignore", "You're running the worker with superuser", SecurityWarning)

app = Celery("fairhouse", include=["config.broker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Request threads, too, must send their tasks to this app's broker.
app.set_default()


@setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Having a receiver stops Celery from replacing the handlers in `LOGGING`."""
