"""Parsing JSON so that no number loses a digit and no document can mean two things."""

import json
from decimal import Decimal
from typing import Any

from games.core.messages import Message
from games.core.refusals import Code, Refusal, quoted


def parse_json(text: str | bytes, *, name: str, code: Code = Code.INVALID_REQUEST) -> Any:
    """Fractions become Decimals; so do NaN and Infinity, for the field's own check to refuse."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in pairs:
            if key in fields:
                raise Refusal(
                    code,
                    Message(
                        "The %(name)s gives the field %(field)s twice.",
                        name=name,
                        field=quoted(key),
                    ),
                )
            fields[key] = value
        return fields

    try:
        return json.loads(
            text, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=without_repeats
        )
    except UnicodeDecodeError:
        detail = Message("The %(name)s is not Unicode text: it must be UTF-8.", name=name)
    except json.JSONDecodeError as error:
        detail = Message(
            "The %(name)s is not valid JSON: %(cause)s (line %(line)s, column %(column)s).",
            name=name,
            cause=error.msg,
            line=error.lineno,
            column=error.colno,
        )
    except RecursionError:
        detail = Message("The %(name)s is nested too deeply.", name=name)
    except (ValueError, ArithmeticError):
        detail = Message("The %(name)s holds a number that is too large.", name=name)
    raise Refusal(code, detail)
