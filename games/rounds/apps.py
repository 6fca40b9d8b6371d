from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class RoundsConfig(AppConfig):
    name = "games.rounds"

    def ready(self) -> None:
        autodiscover_modules("game")
