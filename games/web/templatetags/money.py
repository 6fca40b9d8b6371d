from django import template

from games.web.wording import local_amount, local_time, translated

register = template.Library()
register.filter("translated", translated)
register.filter("local_time", local_time)


@register.filter
def money(cents: int | None) -> str:
    """`{{ 123456|money }}` is 1,234.56, or 1.234,56 in German."""
    return "–" if cents is None else local_amount(cents)
