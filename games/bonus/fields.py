"""The kinds of input on the lab's forms. All are text, since `1/4` and `25 %` are numbers here."""

from django import forms

from games.bonus.engine import limits

_LONGEST_ENTRY = 8_000


def short(
    label: str, help_text: str, example: str = "", *, initial: str = "", required: bool = False
) -> forms.CharField:
    attributes = {"autocomplete": "off", **({"placeholder": example} if example else {})}
    return forms.CharField(
        label=label,
        help_text=help_text,
        initial=initial,
        required=required,
        max_length=_LONGEST_ENTRY,
        widget=forms.TextInput(attributes),
    )


def hit() -> forms.CharField:
    return short("A big spin", "For free spins: the chance that some spin pays this.", "10")


def box(label: str, help_text: str, example: str, rows: int) -> forms.CharField:
    attributes = {"rows": rows, "placeholder": example, "spellcheck": "false", "wrap": "off"}
    # A leading tab is an empty first cell, so nothing is stripped.
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=False,
        strip=False,
        widget=forms.Textarea(attributes),
    )


def table(help_text: str, example: str) -> forms.CharField:
    return box("Or paste its cells, with their headings", help_text, example, rows=9)


def upload(label: str, accepted: str) -> forms.FileField:
    return forms.FileField(
        label=label,
        help_text=f"Up to {limits.MAX_FILE_BYTES >> 20} MB. A file replaces the text below.",
        required=False,
        widget=forms.FileInput({"accept": accepted}),
    )
