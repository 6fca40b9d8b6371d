"""A staff member at the admin, through Django's test client."""

import re
from html.parser import HTMLParser

from django.contrib.auth.models import Group
from django.test import Client
from django.urls import reverse

from games.house.models import Event
from games.roulette.services import spin
from games.rounds.models import Round
from tests.factories import StaffFactory
from tests.playing import coming_pocket


def staff_member(group=None, **fields):
    member = StaffFactory(**fields)
    member.groups.set(Group.objects.filter(name=group))
    return member


class Desk:
    def __init__(self, member):
        self.member = member
        self.client = Client()
        self.client.force_login(member, "django.contrib.auth.backends.ModelBackend")

    def get(self, name, *args, **query):
        return self.client.get(reverse(f"admin:{name}", args=args), query)

    def read(self, name, *args, **query):
        response = self.get(name, *args, **query)
        assert response.status_code == 200
        return response.text

    def rows(self, name, **query):
        return list(self.get(f"{name}_changelist", **query).context["cl"].result_list)

    def post(self, name, /, *args, **data):
        return self.client.post(reverse(f"admin:{name}", args=args), data, follow=True)


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.textarea = {}, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.textarea = attrs["name"] if tag == "textarea" else None
        tick = attrs.get("type") in ("checkbox", "radio")
        if tag == "input" and "name" in attrs and (not tick or "checked" in attrs):
            self.values.setdefault(attrs["name"], []).append(attrs.get("value", "on" * tick))

    def handle_data(self, data):
        if self.textarea:
            self.values.setdefault(self.textarea, [data.strip()])


def form_of(page, heading=None):
    """What a browser would send for the page's staff form with that heading, or its only one."""
    forms = re.findall(r'<form class="fh-panel.*?</form>', page.text, re.DOTALL)
    (form,) = [form for form in forms if heading is None or f"<h2>{heading}</h2>" in form]
    fields = _Fields()
    fields.feed(form)
    return fields.values


def shown_secret(page):
    return re.search(r'id="secret">(.*?)<', page.text)[1]


def winning_spin(player, stake_cents):
    """A straight that pays 36 times its stake."""
    record = spin(player_id=player.pk, bets=[(f"n:{coming_pocket(player)}", stake_cents)])
    return round_of(record)


def round_of(record):
    return Round.objects.get(public_id=record["id"])


def logged(action):
    return list(Event.objects.filter(action=action).order_by("pk"))
