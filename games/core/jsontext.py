"""Parsing JSON so that no number loses a digit and no document can mean two things."""

import json
from decimal import Decimal
from typing import Any

from games.core.refusals import Code, Refusal, quoted


def parse_json(text: str | bytes, *, name: str, code: Code = Code.INVALID_REQUEST) -> Any:
    """Fractions become Decimals; so do NaN and Infinity, for the field's own check to refuse."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in pairs:
            if key in fields:
                raise Refusal(code, f"The {name} gives the field {quoted(key)} twice.")
            fields[key] = value
        return fields

    try:
        return json.loads(
            text, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=without_repeats
        )
    except UnicodeDecodeError:
        raise Refusal(code, f"The {name} is not Unicode text: it must be UTF-8.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Refusal(code, f"The {name} is not valid JSON: {error.msg} ({place}).") from None
    except RecursionError:
        raise Refusal(code, f"The {name} is nested too deeply.") from None
    except (ValueError, ArithmeticError):
        raise Refusal(code, f"The {name} holds a number that is too large.") from None
