"""A staff member at the admin, through Django's test client."""

from django.contrib.auth.models import Group
from django.test import Client
from django.urls import reverse

from games.house.models import Event
from games.roulette.services import spin
from games.rounds.models import Round
from tests.factories import StaffFactory
from tests.playing import coming_pocket
from verification.backoffice.roles import prepare_groups


def staff_member(group=None, **fields):
    prepare_groups()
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
        return self.get(f"{name}_changelist", **query).context["cl"].result_list

    def post(self, name, *args, **data):
        return self.client.post(reverse(f"admin:{name}", args=args), data, follow=True)


def winning_spin(player, stake_cents):
    """A straight that pays 36 times its stake."""
    record = spin(player_id=player.pk, bets=[(f"n:{coming_pocket(player)}", stake_cents)])
    return round_of(record)


def round_of(record):
    return Round.objects.get(public_id=record["id"])


def logged(action):
    return list(Event.objects.filter(action=action).order_by("pk"))
