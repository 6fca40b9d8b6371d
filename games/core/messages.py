"""Sentences that pure code can write, and that `games.web.wording` can translate."""

from typing import Any, Self


class Message(str):
    """The English sentence, which keeps its template and its `%(name)s` parameters."""

    template: str
    parameters: dict[str, Any]

    def __new__(cls, template: str, /, **parameters: Any) -> Self:
        message = super().__new__(cls, template % parameters if parameters else template)
        message.template, message.parameters = template, parameters
        return message
