from django import template

from games.core.cents import display_cents

register = template.Library()


@register.filter
def money(cents: int | None) -> str:
    """`{{ 123456|money }}` is 1,234.56."""
    return "–" if cents is None else display_cents(cents)
