from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from games.core.jsontext import parse_json
from games.core.messages import Message


class ExactJsonParser(BaseParser):
    """JSON whose numbers stay decimal, so that no float ever touches money."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return parse_json(stream.read(), name=Message("request body"))
