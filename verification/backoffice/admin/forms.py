"""Fields and forms that several actions share."""

from typing import Any

from django import forms

from games.core.cents import display_cents
from games.core.refusals import Refusal
from games.house.models import MAX_SETTING_CENTS
from games.house.reasons import MAX_REASON_LENGTH
from games.web.typed_amounts import typed_cents


class AmountField(forms.Field):
    """Typed and shown as 1,000.00; cleaned to cents."""

    widget = forms.TextInput({"autocomplete": "off", "class": "fh-short"})

    def __init__(self, *, least_cents: int = 1, **options: Any) -> None:
        super().__init__(**options)
        self.least_cents = least_cents

    def prepare_value(self, value: Any) -> Any:
        return display_cents(value) if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        text = str(value or "").strip().replace("−", "-")
        if not text:
            return None
        try:
            cents = (
                -typed_cents(text[1:]) if text[0] == "-" else typed_cents(text.removeprefix("+"))
            )
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None
        if not self.least_cents <= cents <= MAX_SETTING_CENTS:
            least, most = display_cents(self.least_cents), display_cents(MAX_SETTING_CENTS)
            raise forms.ValidationError(f"The amount must be from {least} to {most}.")
        return cents


class ReasonField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def __init__(self, noun: str = "reason", **options: Any) -> None:
        options.setdefault("help_text", "Kept in the event log.")
        errors = {"required": f"Give a {noun}."}
        super().__init__(max_length=MAX_REASON_LENGTH, error_messages=errors, **options)

    def to_python(self, value: Any) -> str:
        # A browser counts a line break as one character, and then sends two.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class ReasonForm(forms.Form):
    reason = ReasonField()


class NoteForm(forms.Form):
    note = ReasonField("note")


class OptionalNoteForm(forms.Form):
    note = ReasonField(required=False, label="Note (optional)")
