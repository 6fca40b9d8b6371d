from django.apps import AppConfig
from django.contrib.auth.signals import user_login_failed


class BackOfficeConfig(AppConfig):
    name = "verification.backoffice"
    verbose_name = "Back office"

    def ready(self) -> None:
        from verification.backoffice.sign_ins import record_wrong_password

        # The project's one signal: only it sees every place where a password can be tried.
        user_login_failed.connect(record_wrong_password)
