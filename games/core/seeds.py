"""What a server seed, a client seed and a nonce may look like."""

import re
import unicodedata

from games.core.messages import Message
from games.core.refusals import Code, Refusal, quoted

MAX_CLIENT_SEED_LENGTH = 64
MAX_NONCE = 2**53 - 1

_HEX_64 = re.compile(r"[0-9a-f]{64}")
# Invisible, but Persian, Indic scripts and emoji are spelled with them.
_JOINERS = "\u200c\u200d"


def clean_hex_64(typed: str, *, name: str) -> str:
    """A server seed or a commitment, forgiving the spaces and capitals that pasting adds."""
    text = "".join(typed.split()).lower()
    if not _HEX_64.fullmatch(text):
        detail = Message(
            "The %(name)s must be 64 characters, each 0 to 9 or a to f; "
            "this has %(count)s%(more)s.",
            name=name,
            count=len(text),
            more=Message(", and not all are hexadecimal") if len(text) == 64 else "",
        )
        raise Refusal(Code.INVALID_REQUEST, detail)
    return text


def clean_client_seed(typed: str, *, is_new: bool = False) -> str:
    """A seed that was played may hold a character which is newer than this Python."""
    also_allowed = ("Zs",) if is_new else ("Zs", "Cn")
    seed = typed.strip()
    if not 1 <= len(seed) <= MAX_CLIENT_SEED_LENGTH:
        raise Refusal(
            Code.INVALID_REQUEST,
            Message(
                "The client seed must have 1 to %(most)s characters, not %(count)s.",
                most=MAX_CLIENT_SEED_LENGTH,
                count=len(seed),
            ),
        )
    for character in seed:
        is_allowed = unicodedata.category(character) in also_allowed
        if not (character.isprintable() or is_allowed or character in _JOINERS):
            raise Refusal(
                Code.INVALID_REQUEST,
                Message(
                    "The client seed must be printable, but holds U+%(code)s.",
                    code=f"{ord(character):04X}",
                ),
            )
    return seed


def clean_nonce(typed: str | int) -> int:
    """A nonce to verify. Rounds start at 1, but other houses' published examples use 0."""
    text = str(typed).strip()
    if not re.fullmatch(r"[0-9]{1,16}", text) or int(text) > MAX_NONCE:
        raise Refusal(
            Code.INVALID_REQUEST,
            Message(
                "The nonce must be a whole number from 0 to %(most)s, not %(typed)s.",
                most=MAX_NONCE,
                typed=quoted(typed),
            ),
        )
    return int(text)
