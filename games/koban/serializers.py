from typing import Any

from rest_framework import serializers

from games.rounds.serializers import BetRequestSerializer, RoundSerializer
from games.rules import koban
from games.web.fields import AmountField, StakeField, WholeNumberField

_NOT_A_FACE: dict[str, Any] = {"invalid_choice": "Call omote or ura."}


class RideRequestSerializer(BetRequestSerializer):
    stake = StakeField()
    call = serializers.ChoiceField(koban.FACES, error_messages=_NOT_A_FACE)


class FlipRequestSerializer(serializers.Serializer):
    call = serializers.ChoiceField(koban.FACES, error_messages=_NOT_A_FACE)
    flip = WholeNumberField(
        min_value=2,
        max_value=koban.MAX_FLIPS,
        help_text="This flip's number, so that a stale tab cannot flip on.",
    )


class FlipSerializer(serializers.Serializer):
    call = serializers.ChoiceField(koban.FACES)
    face = serializers.ChoiceField(koban.FACES)


class RideSerializer(RoundSerializer):
    game = serializers.ChoiceField([koban.GAME])
    flips = FlipSerializer(many=True)
    pot = AmountField()
    ending = serializers.ChoiceField(koban.ENDINGS, allow_null=True)
