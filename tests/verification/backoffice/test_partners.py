from django.urls import reverse

from games.house.models import Event
from games.partners.access import partner_with_key
from games.partners.models import Partner
from tests.partnering import PartnerServer
from tests.verification.backoffice.desk import form_of, shown_secret


def test_a_partner_is_made_changed_rekeyed_and_switched_all_in_the_event_log(administrator):
    def send(action, *row, **typed):
        url = reverse(f"admin:partners_partner_{action}", args=row)
        form = form_of(administrator.client.get(url)) | {"reason": "x"} | typed
        return administrator.client.post(url, form, follow=True)

    assert "is not an origin" in send("new", name="Lantern", origins="lantern.example").text
    first = shown_secret(send("new", name="Lantern", origins="https://a.example\r\nhttp://b:81/"))
    partner = Partner.objects.get()
    assert partner.origins == ["https://a.example", "http://b:81"]
    send("edit", partner.pk, origins="https://c.example")
    assert partner_with_key(first).origins == ["https://c.example"]

    second = shown_secret(send("new_key", partner.pk, overlap="24"))
    assert partner_with_key(first) == partner_with_key(second) == partner
    page = administrator.read("partners_partner_change", partner.pk)
    assert (first[:8] in page, first in page, second in page) == (True, False, False)
    third = shown_secret(send("new_key", partner.pk, overlap="0"))
    assert [partner_with_key(key) for key in (first, second, third)] == [None, None, partner]

    send("switch_off", partner.pk)
    assert partner_with_key(third) is None
    send("switch_on", partner.pk)
    assert partner_with_key(third) == partner
    log = Event.objects.filter(subject="partner Lantern", actor=administrator.member).order_by("pk")
    assert [event.action.removeprefix("partner_") for event in log] == [
        *("added", "changed", "key_replaced", "key_replaced", "switched_off", "switched_on")
    ]


def test_only_an_administrator_gets_a_key(operator, finance):
    partner = PartnerServer().partner
    for desk in (operator, finance):
        assert desk.post("partners_partner_new", reason="x").status_code == 403
        rekeyed = desk.post("partners_partner_new_key", partner.pk, overlap="0", reason="x")
        assert rekeyed.status_code == 403
    assert finance.post("partners_partner_switch_off", partner.pk, reason="x").status_code == 403
