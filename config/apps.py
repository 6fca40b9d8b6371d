from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class WiringConfig(AppConfig):
    name = "config"
    default = True

    def ready(self) -> None:
        # Here and not in `__init__.py`, which `verify` and `odds` import without Celery.
        import config.celery  # noqa: F401


class BackOfficeAdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "verification.backoffice.site.BackOfficeSite"
