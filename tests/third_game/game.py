from games.rounds.contract import Game, StayingOpen, register
from games.rounds.serializers import RoundSerializer
from tests.third_game import services
from tests.third_game.rules import MAX_ROLLS, DiceRules, pot_cents


def read_details(rounds):
    dice = services.read_column(rounds, "die")
    return {pk: {"rolls": [{"die": die} for die in rolls]} for pk, rolls in dice.items()}


DICE = Game(
    rules=DiceRules,
    title="Dice",
    short_title="Dice",
    read_details=read_details,
    serializer=RoundSerializer,
    largest_payout_cents=lambda table: pot_cents(table.max_stake_cents, [6] * MAX_ROLLS),
    urls="tests.third_game.urls",
    api_urls="tests.third_game.api_urls",
    staying_open=StayingOpen(
        end=services.act, read_wager_times=lambda rounds: services.read_column(rounds, "made_at")
    ),
)
register(DICE)
