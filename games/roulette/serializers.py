from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from games.core.refusals import Code, Refusal, quoted
from games.rounds.serializers import BetRequestSerializer, RoundSerializer
from games.rules import roulette
from games.rules.roulette_keys import MAX_KEY_LENGTH, POCKETS
from games.web.fields import AmountField, StakeField


@extend_schema_field({"type": "string", "maxLength": MAX_KEY_LENGTH, "example": "sp:16-17"})
class KeyField(serializers.Field):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise Refusal(Code.INVALID_KEY, f"A key is text such as n:17, not {quoted(data)}.")
        return data


class PlacedBetSerializer(serializers.Serializer):
    key = KeyField()
    stake = StakeField()


class SpinRequestSerializer(BetRequestSerializer):
    bets = serializers.ListField(
        child=PlacedBetSerializer(), min_length=1, max_length=roulette.MAX_KEYS
    )


class SettledBetSerializer(serializers.Serializer):
    key = serializers.CharField()
    stake = AmountField()
    payout = AmountField()


class SpinSerializer(RoundSerializer):
    game = serializers.ChoiceField([roulette.GAME])
    pocket = serializers.IntegerField(min_value=0, max_value=POCKETS - 1)
    bets = SettledBetSerializer(many=True)
