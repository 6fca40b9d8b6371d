"""A partner's server, and its players' browsers, through Django's test clients."""

from itertools import count

from django.test import Client
from rest_framework.test import APIClient

from games.partners.access import add_partner
from games.players.models import Player

ORIGIN = "https://lantern.example"
IN_A_FRAME = {"Sec-Fetch-Dest": "iframe"}
_references = count(1)


class PartnerServer:
    def __init__(self, name="Lantern", origins=(ORIGIN,)):
        self.partner, self.key = add_partner(name=name, origins=origins, actor=None, reason="test")

    def client(self):
        return APIClient(headers={"Authorization": f"Bearer {self.key}"})

    def get(self, route, **query):
        return self.client().get(f"/api/v1/partner/{route}/", query)

    def post(self, route, **body):
        return self.client().post(f"/api/v1/partner/{route}/", body, format="json")

    def move(self, direction, amount, player_id="ada", reference=None):
        reference = f"ref-{next(_references)}" if reference is None else reference
        body = {"player_id": player_id, "reference": reference}
        return self.post("transfers", direction=direction, amount=amount, **body)

    def funded(self, player_id="ada", amount="100.00"):
        assert self.move("deposit", amount, player_id).status_code == 201
        return self.player(player_id)

    def player(self, player_id="ada"):
        return Player.objects.get(partner_id=self.partner.pk, external_id=player_id)

    def link(self, player_id="ada", **options):
        return self.post("launches", player_id=player_id, **options).json()["url"]

    def visit(self, player_id="ada", headers=IN_A_FRAME, **options):
        browser = Client(enforce_csrf_checks=True, headers=headers)
        assert browser.get(self.link(player_id, **options), follow=True).status_code == 200
        return browser

    def follow(self, cursor=""):
        """Every event after the cursor, and the cursor after them."""
        events = []
        while (page := self.get("events", after=cursor).json())["results"]:
            events, cursor = events + page["results"], page["cursor"]
        return events, page["cursor"]
