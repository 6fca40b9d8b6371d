"""What the pages' forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from games.core.refusals import Code, Refusal
from games.web.typed_amounts import typed_cents
from games.web.wording import translated

# For names, seeds and keys, which a phone must not capitalise or correct.
VERBATIM = {"autocapitalize": "none", "autocorrect": "off", "spellcheck": "false"}


class TypedAmountField(forms.Field):
    """Cleans to cents, or to None when left empty."""

    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})

    def to_python(self, value: str | None) -> int | None:
        try:
            return typed_cents(value) if value and value.strip() else None
        except Refusal as refusal:
            raise forms.ValidationError(translated(refusal.detail)) from None


@contextmanager
def refusal_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Turns a service's refusal into the form's error, and carries on after the block."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, forms.ValidationError(translated(refusal.detail), code=refusal.code))


def render_form(
    request: HttpRequest, template: str, form: forms.BaseForm, **context: Any
) -> HttpResponse:
    status = 400 if form.errors else 200
    if form.has_error(NON_FIELD_ERRORS, Code.THROTTLED):
        status = 429
    return render(request, template, {"form": form, **context}, status=status)


def next_address(request: HttpRequest, *, otherwise: str = "/") -> str:
    """Where the visitor was going, if that is a path on this site."""
    wanted = request.POST.get("next") or request.GET.get("next") or ""
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_ours and wanted.isprintable() else otherwise
