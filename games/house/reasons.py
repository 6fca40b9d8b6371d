"""What staff type beside an action: its reason, a note, a name."""

from games.core.refusals import Code, Refusal, quoted

MAX_REASON_LENGTH = 1000


def clean_reason(text: str, *, name: str = "reason") -> str:
    """The "why" of a staff action, which the event log keeps for ever."""
    reason = text.strip()
    if not 1 <= len(reason) <= MAX_REASON_LENGTH:
        raise Refusal(
            Code.INVALID_REQUEST, f"Give a {name} of 1 to {MAX_REASON_LENGTH:,} characters."
        )
    if "\0" in reason:
        raise Refusal(Code.INVALID_REQUEST, f"The {name} must not hold a null character.")
    return reason


def optional_note(text: str) -> str:
    return text.strip() and clean_reason(text, name="note")


def clean_name(typed: str, *, of: str, longest: int) -> str:
    name = " ".join(typed.split())
    if not (1 <= len(name) <= longest and name.isprintable()):
        detail = f"A {of}'s name has 1 to {longest} printable characters, not {quoted(name)}."
        raise Refusal(Code.INVALID_REQUEST, detail)
    return name
