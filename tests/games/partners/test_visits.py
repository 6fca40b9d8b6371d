import logging
from datetime import datetime, timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from games.bonus_games.publishing import set_open
from games.core.refusals import Refusal
from games.partners.models import Launch, Partner
from games.partners.tasks import forget_old_launches
from games.players.models import Player, Token
from games.players.passwords import change_password
from games.storage import clock
from tests.books import SPINS, bet, refusal
from tests.factories import StaffFactory
from tests.forms import signed_in
from tests.partnering import IN_A_FRAME, ORIGIN
from tests.playing import balance
from tests.publishing import published


def framers(page):
    directives = dict(d.split(" ", 1) for d in page["Content-Security-Policy"].split("; "))
    assert ("X-Frame-Options" in page) == (directives["frame-ancestors"] == "'none'")
    return directives["frame-ancestors"]


def who(browser):
    return browser.get("/api/v1/me/").json().get("username")


def post(browser, path, data=None, **options):
    token = {"X-CSRFToken": browser.cookies["partner_csrftoken"].value}
    return browser.post(path, data, headers=token, **options)


def test_a_published_game_is_launched_by_its_slug_while_it_is_open(lantern):
    game = published()
    page = Client(headers=IN_A_FRAME).get(lantern.link(game=game.slug), follow=True)
    assert page.redirect_chain[-1][0] == "/bonus-games/prize-wheel/"
    set_open(game, is_open=False, actor=None, reason="a test")
    assert lantern.post("launches", player_id="ada", game=game.slug).status_code == 400


def test_a_link_opens_its_table_signed_in_and_in_its_language(lantern):
    back = f"{ORIGIN}/münzen?a=1&b=2"
    link = lantern.link(game="koban", language="de-AT", return_url=back)
    browser = Client(headers=IN_A_FRAME)
    page = browser.get(link, follow=True)
    assert page.redirect_chain[-1][0] == "/koban/"
    assert '<html lang="de">' in page.text
    assert f'href="{ORIGIN}/m%C3%BCnzen?a=1&amp;b=2" target="_top"' in page.text
    assert "<footer" not in page.text
    assert "<footer" in browser.get("/koban/", headers={"Sec-Fetch-Dest": "document"}).text
    assert who(browser) == lantern.player().username
    assert balance(lantern.player()) == 0


def test_a_link_works_once_within_two_minutes_and_is_kept_nowhere(lantern, caplog):
    caplog.set_level(logging.DEBUG, "fairhouse.access")
    with clock.fixed_at(now := clock.now()):
        reply, late = lantern.post("launches", player_id="ada"), lantern.link()
    link, end = reply.json()["url"], now + timedelta(minutes=2)
    assert (reply.status_code, datetime.fromisoformat(reply.json()["expires_at"])) == (201, end)
    assert Client().head(link).status_code == 405
    assert Client().get(link)["Referrer-Policy"] == "no-referrer"

    second = Client(headers=IN_A_FRAME)
    with clock.fixed_at(end):
        pages = [second.get(late)]
    pages += [second.get(link)]
    assert [(page.status_code, framers(page)) for page in pages] == [(410, ORIGIN)] * 2
    assert second.get(link.replace("/launch/", "/launch/arrival/")).status_code == 403
    assert who(second) is None
    assert caplog.records
    kept = repr([*Launch.objects.values(), *(vars(record) for record in caplog.records)])
    assert link.partition("=")[2] not in kept

    with clock.fixed_at(end + timedelta(hours=25)):
        forget_old_launches()
    assert not Launch.objects.exists()


def test_a_bad_launch_names_its_fault_and_makes_no_player(lantern):
    faults = {
        "game": ["poker"],
        "language": ["fr", "../de"],
        "return_url": [
            *(f"{ORIGIN}.evil.example/", f"{ORIGIN}@evil.example/", f"{ORIGIN}\\@evil.example"),
            *(f"{ORIGIN}:8443/", "http://lantern.example/", "//lantern.example/", "/"),
            *(f"javascript://{ORIGIN}/", f"{ORIGIN}/{'é' * 200}"),
        ],
    }
    for name, values in faults.items():
        for value in values:
            reply = lantern.post("launches", player_id="ada", **{name: value})
            assert refusal(reply) == (400, "invalid_request"), value
            assert reply.json()["detail"].startswith(name)
    assert not Player.objects.exists()


def test_only_a_players_own_partner_frames_its_pages_and_nobody_the_admin(lantern, rival, web):
    browser = lantern.visit()
    for path in ("/roulette/", "/history/", "/account/", "/fairness/", "/verify/", "/nowhere/"):
        assert framers(browser.get(path)) == ORIGIN
    assert framers(rival.visit().get("/roulette/")) == "https://rival.example"
    for page in (browser.get("/admin/login/"), web.get("/roulette/"), Client().get("/")):
        assert framers(page) == "'none'"
    Partner.objects.update(origins=[])
    assert framers(browser.get("/roulette/")) == "'none'"


def test_a_visits_cookies_are_partitioned_and_leave_a_staff_session_alone(lantern):
    browser = signed_in(StaffFactory(is_superuser=True))
    staff_session = browser.cookies["sessionid"].OutputString()
    cookies = browser.get(lantern.link(language="de"), headers=IN_A_FRAME).cookies
    assert {name.removeprefix("partner_") for name in cookies if name.startswith("partner_")} == {
        *("sessionid", "csrftoken", "django_language", "visit")
    }
    for cookie in cookies.values():
        assert "SameSite=None; Partitioned; Secure" in cookie.OutputString()
    assert browser.cookies["sessionid"].OutputString() == staff_session
    assert who(browser) == lantern.player().username
    assert browser.get("/admin/").status_code == 200

    browser.cookies["partner_sessionid"] = browser.cookies["sessionid"].value
    assert browser.get("/api/v1/reconciliations/download/").status_code == 401


def test_a_bet_in_a_frame_needs_its_csrf_token_which_a_second_launch_keeps(lantern):
    lantern.funded()
    browser, as_json = lantern.visit(), {"content_type": "application/json"}
    assert browser.post(SPINS, bet(), **as_json).status_code == 403
    token = {"X-CSRFToken": browser.cookies["partner_csrftoken"].value}
    browser.get(lantern.link(game="koban"), follow=True)
    assert browser.post(SPINS, bet(), headers=token, **as_json).status_code == 201
    browser.get(lantern.link("bob"), follow=True)
    assert browser.post(SPINS, bet(), headers=token, **as_json).status_code == 403


def test_a_partners_player_gets_no_refill_token_password_or_other_account(lantern):
    browser, player = lantern.visit(), lantern.player()
    for path in ("/roulette/", "/account/"):
        page = browser.get(path).text
        assert "Add coins" in page
        assert not [text for text in ("a refill", "API token", "Password") if text in page]
    assert "come from the site" in post(browser, "/account/refill/", follow=True).text
    assert post(browser, "/account/tokens/").status_code == 403
    with pytest.raises(Refusal, match="come from the site"):
        change_password(player_id=player.pk, password="a long password")
    for way_in in ("sign-up", "sign-in", "guest"):
        assert post(browser, f"/account/{way_in}/").url == "/account/"
    assert (balance(player), Token.objects.count(), Player.objects.count()) == (0, 0, 1)


def test_switching_a_partner_off_shuts_out_its_key_links_and_players(lantern):
    browser, link = lantern.visit(), lantern.link()
    unprefixed = Client()
    unprefixed.cookies["sessionid"] = browser.cookies["partner_sessionid"].value
    Partner.objects.update(is_active=False)
    assert refusal(lantern.get("events")) == (401, "not_authenticated")
    assert Client().get(link).status_code == 410
    assert who(browser) is who(unprefixed) is None


def test_an_ended_visit_shows_the_way_back_and_then_frees_a_window_but_not_a_frame(lantern):
    framed, window = lantern.visit(), lantern.visit(headers={})
    assert Session.objects.latest("expire_date").expire_date < clock.now() + timedelta(hours=12)
    for browser in (framed, window):
        page = post(browser, "/account/sign-out/", follow=True)
        assert "Your visit has ended." in page.text
        assert "Back to Lantern" in page.text
        assert framers(page) == ORIGIN
    assert framed.get("/roulette/", follow=True).status_code == 403
    assert window.get("/account/sign-in/").status_code == 200
