from django import template

from games.house.models import Front

register = template.Library()


@register.simple_tag(takes_context=True)
def front_of_house(context: template.Context) -> Front:
    """An error page has no request, and must ask no database."""
    return Front.current() if "request" in context else Front.last_read()
