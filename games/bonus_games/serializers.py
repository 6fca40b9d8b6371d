from rest_framework import serializers

from games.rounds.serializers import BetRequestSerializer, RoundSerializer
from games.rules import bonus
from games.web.fields import AmountField, Hex64Field, StakeField


class PublishedGameSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    definition = serializers.CharField(help_text="A bonus file's text, which never changes.")
    definition_hash = Hex64Field(help_text="SHA-256 of that text's UTF-8 bytes.")
    stakes = serializers.ListField(child=AmountField())
    rtp = serializers.FloatField(help_text="EV / price, before flooring.")
    passport = serializers.DictField(help_text="As the odds lab gives it.")
    is_open = serializers.BooleanField()


class PurchaseRequestSerializer(BetRequestSerializer):
    stake = StakeField(help_text="One of the game's stakes.")
    definition_hash = Hex64Field(
        required=False, allow_null=True, help_text="Refuse the bet unless this is the game's."
    )


class PurchaseSerializer(RoundSerializer):
    game = serializers.ChoiceField([bonus.GAME])
    bonus = serializers.CharField(help_text="The game's slug.")
    definition_hash = Hex64Field()
    picks = serializers.ListField(child=serializers.IntegerField(min_value=0))
