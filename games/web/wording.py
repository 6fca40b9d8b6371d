"""Messages, amounts and times in the reader's language."""

from datetime import datetime
from decimal import Decimal
from fractions import Fraction

from django.utils import formats, timezone
from django.utils.translation import get_language, gettext

from games.core.cents import Cents
from games.core.messages import Message


def translated(text: str) -> str:
    """A plain string is not ours to translate, or has been translated already."""
    if not isinstance(text, Message):
        return text
    template = gettext(text.template)
    parameters = {name: _local(value) for name, value in text.parameters.items()}
    return template % parameters if parameters else template


def local_amount(cents: int) -> str:
    digits = formats.number_format(Decimal(abs(cents)).scaleb(-2), 2, force_grouping=True)
    return f"−{digits}" if cents < 0 else digits


def local_percent(share: Fraction | float, places: int) -> str:
    number = formats.number_format(Decimal(f"{float(share) * 100:.{places}f}"), places)
    return gettext("%(number)s%%") % {"number": number}


def local_time(moment: datetime) -> str:
    local = moment.astimezone(timezone.get_default_timezone())
    is_english = (get_language() or "en").startswith("en")
    return (
        f"{formats.date_format(local, 'Y-m-d H:i' if is_english else 'DATETIME_FORMAT')} {local:%Z}"
    )


def _local(value: object) -> object:
    if isinstance(value, Cents):
        return local_amount(value)
    if isinstance(value, datetime):
        return local_time(value)
    return translated(value) if isinstance(value, str) else value
