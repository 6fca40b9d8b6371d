import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

application = get_wsgi_application()
# Imports every view now, which the first requests would otherwise do while holding their places.
get_resolver().url_patterns  # noqa: B018
