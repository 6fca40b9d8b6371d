from django.apps import AppConfig


class RouletteConfig(AppConfig):
    name = "games.roulette"

    def ready(self) -> None:
        from games.roulette import details, serializers, services
        from games.rounds.contract import Game, register
        from games.rules import roulette

        register(
            Game(
                name=roulette.GAME,
                title="Roulette",
                read_details=details.read_details,
                serializer=serializers.SpinSerializer,
                largest_payout_cents=services.largest_payout_cents,
                signs_of_editing=details.signs_of_editing,
            )
        )
