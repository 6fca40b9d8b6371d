"""Values as the back office shows them, and the panels that its pages are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from django.db.models import Model
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from games.core.cents import display_cents

_TONES = {
    "good": {"active", "approved", "done", "match", "ok", "open"},
    "warn": {"in play", "on a break", "retired", "running", "waiting", "waits on a ride", "watch"},
    "bad": {"blocked", "closed", "failed", "flagged", "investigate", "mismatch", "silent"},
}


class Number(SafeString):
    """Markup for a figure. A table aligns a column of these to the right."""

    is_number = True


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class Panel:
    """Labelled facts, a table, or both. A fact whose value is None or empty is left out."""

    title: str
    facts: Sequence[tuple[str, object]] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    note: str = ""
    links: Sequence[Link] = ()
    wide: bool = False

    @property
    def headings(self) -> list[tuple[str, object]]:
        """Each column's name with its first cell, which decides how the name is aligned."""
        return list(zip(self.columns, self.rows[0], strict=True))


def number(text: object) -> Number:
    return Number(format_html('<span class="fh-number">{}</span>', text))


def count(value: int) -> Number:
    return number(f"{value:,}")


def amount(cents: int | None, *, signed: bool = False) -> Number:
    if cents is None:
        return number("–")
    if not isinstance(cents, int):  # SQLite lets a damaged row hold anything.
        return number(cents)
    return number(("+" if signed and cents > 0 else "") + display_cents(cents))


def percent(share: float | None) -> Number:
    return number("–" if share is None else f"{share:.2%}")


def moment(when: datetime | None) -> str:
    """In the house's time zone, so that its date is the business day."""
    if when is None:
        return ""
    local = timezone.localtime(when)
    return format_html(
        '<time datetime="{}">{}</time>', local.isoformat(), f"{local:%Y-%m-%d %H:%M:%S}"
    )


def badge(text: str) -> str:
    tone = next((tone for tone, words in _TONES.items() if text.lower() in words), "plain")
    return format_html('<span class="fh-badge fh-{}">{}</span>', tone, text)


def code(text: object) -> str:
    return format_html("<code>{}</code>", text) if text else ""


def link(url: str, text: object) -> str:
    return format_html('<a class="fh-link" href="{}">{}</a>', url, text)


def link_to(row: Model, text: object = None) -> str:
    return link(page_url(type(row), row.pk), text or row)


def page_url(model: type[Model], pk: object, view: str = "change") -> str:
    return reverse(_url_name(model, view), args=[pk])


def list_url(model: type[Model], view: str = "changelist", **query: object) -> str:
    return reverse(_url_name(model, view)) + (f"?{urlencode(query)}" if query else "")


def _url_name(model: type[Model], view: str) -> str:
    return f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}"
