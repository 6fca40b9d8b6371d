from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from games.core.jsontext import parse_json
from games.core.refusals import Code, Refusal
from games.core.text import decode_text


class ExactJsonParser(BaseParser):
    """JSON whose numbers stay decimal, so that no float ever touches money."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            text = decode_text(stream.read())
        except UnicodeDecodeError:
            raise Refusal(Code.INVALID_REQUEST, "The request body is not UTF-8 text.") from None
        return parse_json(text, name="request body")
