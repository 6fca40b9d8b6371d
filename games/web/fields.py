"""Serializer fields that take exactly the JSON type that they document."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from games.core.cents import parse_stake
from games.core.seeds import clean_hex_64


class TextField(serializers.CharField):
    """DRF would take a number for a string."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class WholeNumberField(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return data


@extend_schema_field({"type": "string", "pattern": "^[0-9a-f]{64}$"})
class Hex64Field(TextField):
    def to_internal_value(self, data: Any) -> str:
        return clean_hex_64(super().to_internal_value(data), name=str(self.field_name))


@extend_schema_field({"type": "string", "pattern": r"^-?[0-9]+\.[0-9]{2}$", "example": "1.50"})
class AmountField(serializers.CharField):
    """An amount in a reply."""


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string", "pattern": r"^[0-9]{1,12}(\.[0-9]{1,2})?$"},
            {"type": "number", "minimum": 0.01},
        ],
        "example": "1.50",
    }
)
class StakeField(serializers.Field):
    """A stake in a request, as cents."""

    def run_validation(self, data: Any = serializers.empty) -> int:
        if data is serializers.empty:
            self.fail("required")
        return parse_stake("null" if data is None else data)
