from django.apps import AppConfig, apps
from django.contrib.auth.signals import user_login_failed
from django.db.models.signals import post_migrate


class BackOfficeConfig(AppConfig):
    name = "verification.backoffice"
    verbose_name = "Back office"

    def ready(self) -> None:
        from verification.backoffice.staff.roles import prepare_groups
        from verification.backoffice.staff.sign_ins import record_wrong_password

        # Only a signal sees every place where a password can be tried.
        user_login_failed.connect(record_wrong_password)
        # Permissions are made app by app after the migrations, and auth's turn comes after ours.
        post_migrate.connect(prepare_groups, sender=apps.get_app_config("auth"))
