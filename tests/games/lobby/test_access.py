"""Old access ends when it should, and a form that comes twice acts once."""

import copy
import io
import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.test import Client

from games.core.refusals import Refusal
from games.lobby.accounts import create_guest, sign_up
from games.players import passwords
from games.players.models import Period, Player
from games.players.safer_play import set_loss_limit
from games.players.tokens import holder_of, issue_token
from games.storage import clock
from tests.factories import PASSWORD, PlayerFactory, StaffFactory
from tests.forms import hidden_fields, signed_in, text_of

pytestmark = pytest.mark.django_db

NEW_PASSWORD = "another long password"


def double_click(client, path, fields, *, first_reply_arrives):
    """The second reply, to a form whose CSRF token is checked."""
    client.handler.enforce_csrf_checks = True
    client.get("/account/sign-in/")
    fields = {**fields, "csrfmiddlewaretoken": client.cookies["csrftoken"].value}
    cookies = copy.deepcopy(client.cookies)
    assert client.post(path, fields).status_code == 302
    if not first_reply_arrives:
        client.cookies = cookies
    return client.post(path, fields, follow=True)


@pytest.mark.parametrize("first_reply_arrives", [True, False])
@pytest.mark.parametrize("is_guest", [True, False])
def test_signing_up_twice_makes_one_account_and_signs_in(is_guest, first_reply_arrives):
    client = signed_in(create_guest()) if is_guest else Client()
    fields = {"username": "newcomer", "password": PASSWORD}
    page = double_click(
        client, "/account/sign-up/", fields, first_reply_arrives=first_reply_arrives
    )
    assert (page.status_code, page.context["user"]) == (200, Player.objects.get())


@pytest.mark.parametrize("path", ["/account/sign-in/", "/account/guest/"])
def test_signing_in_twice_is_no_error(client, player, path):
    fields = {"username": player.username, "password": PASSWORD}
    page = double_click(client, path, fields, first_reply_arrives=True)
    assert page.status_code == 200
    assert page.context["user"].is_authenticated


@pytest.mark.parametrize("path", ["/account/sign-in/", "/account/sign-up/", "/account/guest/"])
def test_the_ways_in_still_need_their_csrf_token(player, path):
    fields = {"username": player.username, "password": PASSWORD}
    assert Client(enforce_csrf_checks=True).post(path, fields).status_code == 403


def test_a_taken_name_opens_only_to_its_password_and_only_just_after_sign_up(client):
    sign_up(username="newcomer", password=PASSWORD)
    wrong = client.post("/account/sign-up/", {"username": "newcomer", "password": NEW_PASSWORD})
    with clock.fixed_at(clock.now() + timedelta(minutes=3)):
        late = client.post("/account/sign-up/", {"username": "newcomer", "password": PASSWORD})
    assert ["is taken" in text_of(page) for page in (wrong, late)] == [True, True]


@pytest.mark.parametrize("first_reply_arrives", [True, False])
def test_changing_the_password_twice_ends_only_other_access(web, player, first_reply_arrives):
    token, elsewhere = issue_token(player_id=player.pk), signed_in(player)
    fields = {
        "username": player.username,
        "current_password": PASSWORD,
        "new_password": NEW_PASSWORD,
    }
    page = double_click(web, "/account/password/", fields, first_reply_arrives=first_reply_arrives)
    assert "Your password is changed" in text_of(page)
    assert web.get("/account/").status_code == 200
    assert (holder_of(token), elsewhere.get("/account/").status_code) == (None, 302)


def test_of_two_changes_checked_against_one_password_the_first_stands(player):
    def change(password):
        return passwords.change_password(
            player_id=player.pk, password=password, replacing=player.password
        )

    assert (change(NEW_PASSWORD), change("a third long password")) == (player, None)


def test_wrong_current_passwords_are_locked_out(web, player):
    def change(current):
        fields = {"current_password": current, "new_password": NEW_PASSWORD}
        return web.post("/account/password/", fields).status_code

    assert [change("a guess") for _ in range(5)] == [400] * 4 + [429]
    assert change(PASSWORD) == 429
    assert Player.objects.get().check_password(PASSWORD)
    recorded = AccessAttempt.objects.get().post_data
    assert ("a guess" in recorded, NEW_PASSWORD in recorded) == (False, False)


def test_a_password_set_by_djangos_own_means_revokes_tokens(player):
    token = issue_token(player_id=player.pk)
    player.save()
    assert holder_of(token) == player
    player.set_password(NEW_PASSWORD)
    player.save()
    assert holder_of(token) is None


def test_a_password_may_not_be_the_name():
    with pytest.raises(Refusal, match="must not be the username"):
        sign_up(username="Marmalade-77", password="marmalade-77")


def test_reloading_the_new_token_page_makes_no_other_and_revives_none(web, player):
    form = hidden_fields(web.get("/account/"), "tokens")
    pages = [web.post("/account/tokens/", form).text for _ in range(2)]
    (text,) = {re.search(r'id="new-token">(\w+)', page)[1] for page in pages}
    assert (holder_of(text), player.tokens.count()) == (player, 1)
    web.post("/account/tokens/revoke/", {"token": "all"})
    assert "since been revoked" in text_of(web.post("/account/tokens/", form, follow=True))
    assert player.tokens.count() == 0


def test_a_restore_ends_every_session_and_token(web, player):
    token, output = issue_token(player_id=player.pk), io.StringIO()
    StaffFactory(username="clerk")
    call_command("after_restore", stdout=output)
    assert (holder_of(token), web.get("/account/").status_code) == (None, 302)
    assert "Staff who can sign in: clerk" in output.getvalue()


@pytest.mark.parametrize(("name", "typed"), [("Émile", "émile"), ("Ánn", "ánn"), ("Иван", "иВАН")])
def test_a_name_is_one_name_in_any_case_and_script(client, name, typed):
    player = sign_up(username=name, password=PASSWORD)
    with pytest.raises(Refusal, match="taken"):
        sign_up(username=typed, password=PASSWORD)
    assert Player.objects.get_by_natural_key(typed) == player


def test_twins_that_were_stored_before_names_were_folded_both_sign_in():
    first, second = PlayerFactory(username="Straße"), PlayerFactory()
    Player.objects.filter(pk=second.pk).update(username="strasse", folded_name=None)
    second.refresh_from_db()
    second.save()
    assert [Player.objects.get_by_natural_key(n) for n in ("Straße", "Strasse")] == [first, second]


def limits_of(player):
    return {limit.period: limit.cents_at(clock.now()) for limit in player.loss_limits.all()}


def test_one_save_keeps_all_three_limits_or_none(web, player):
    typed = {"day-amount": "10", "week-amount": "50", "month-amount": "1,000"}
    refused = web.post("/account/limits/", typed)
    assert (refused.status_code, limits_of(player)) == (400, {})
    assert 'value="50"' in refused.text
    web.post("/account/limits/", {**typed, "month-amount": "100"})
    assert limits_of(player) == {"day": 10_00, "week": 50_00, "month": 100_00}


def test_a_stale_page_does_not_loosen_a_limit_that_it_left_alone(web, player):
    page = web.get("/account/")
    form = {f"{period}-amount": "" for period in Period} | {
        f"initial-{p}-amount": "" for p in Period
    }
    assert all(f'name="{name}"' in page.text for name in form)
    set_loss_limit(player_id=player.pk, period=Period.DAY, amount_cents=5_00)
    web.post("/account/limits/", {**form, "week-amount": "50"})
    with clock.fixed_at(clock.now() + timedelta(days=2)):
        assert limits_of(player) == {"day": 5_00, "week": 50_00}
