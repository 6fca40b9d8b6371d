from games.core.refusals import Code, Refusal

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
