from django.apps import AppConfig


class KobanConfig(AppConfig):
    name = "games.koban"

    def ready(self) -> None:
        from games.koban import details, serializers, services
        from games.rounds.contract import Game, register
        from games.rules import koban

        register(
            Game(
                name=koban.GAME,
                title="Koban Flip",
                read_details=details.read_details,
                serializer=serializers.RideSerializer,
                largest_payout_cents=services.largest_payout_cents,
                end_open_round=services.pay_pot,
            )
        )
