"""The four presentations, as a player sees them."""

import math
import re

import pytest
from playwright.sync_api import expect

from games.core.cents import display_cents
from tests.browser.phones import MASTHEAD, survey, switch_language, tap
from tests.browser.tables import buy, rotate, sit_down, tamper, wait_until_idle
from tests.browser.visitor import assert_accessible
from tests.playing import balance
from tests.publishing import SMALL_WHEEL, published

KINDS = ("rising-free-spins", "sticky-wilds", "hold-and-spin-specials", "prize-wheel")
CONTROLS = f"{MASTHEAD}, #stake, [data-step], #buy, #skip"
HURRY = "{ const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms / 20) }"
NOTE_CELEBRATIONS = """new MutationObserver(() => {
    if (document.querySelector(".finale, .is-ahead")) window.hasCelebrated = true;
}).observe(document, { subtree: true, childList: true, attributes: true })"""
NOTE_WAITS = """{ const wait = setTimeout; window.waits = [];
    setTimeout = (then, ms) => (document.querySelector(".is-spinning") && waits.push(ms),
                                wait(then, ms / 20)) }"""
COIN = [{"weight": 1, "pays": 1, "label": "W" * 200}]
LARGEST = {
    "wheel": {"segments": [{"weight": 1, "pays": win % 300} for win in range(20_000)]},
    "free_spins": {"spins": 1000, "table": [*COIN, {"weight": 9}]},
    "hold_and_spin": {
        "cells": 100,
        "start_coins": 90,
        "respins": 20,
        "cell_chance": 0.1,
        "symbols": COIN,
    },
    "sticky": {
        "spins": 100,
        "start": "0",
        "states": {str(n): [COIN[0] | {"next": str((n + 1) % 500)}] for n in range(500)},
    },
}


def always_paying(win):
    """At a price of 4, and with a rare loss that keeps it from returning over 100%."""
    return SMALL_WHEEL | {"segments": [{"weight": 10**12, "pays": win}, {"weight": 1}]}


def last_payout(player):
    return display_cents(player.rounds.latest("pk").payout_cents)


def test_each_kind_fits_a_phone_in_german_and_its_rounds_verify(phone, player):
    phone.context.add_init_script(HURRY)
    games = [published(slug) for slug in KINDS]
    page = sit_down(phone, player, games[0].table_url)
    switch_language(page, "Deutsch")
    for game in games:
        page.goto(game.table_url)
        expect(page.locator("#price")).to_have_text("1,00")
        tap(page, '[data-step="1"]')
        expect(page.locator("#buy")).to_have_text("Spielen 5,00")
        centres = survey(page, CONTROLS)
        tap(page, "#buy")
        expect(page.locator("#outcome")).to_contain_text("netto")
        wait_until_idle(page)
        paid = last_payout(player).translate(str.maketrans(",.", ".,"))
        expect(page.locator("#total")).to_have_text(paid)
        for shown in ("#stage", "#total", "#outcome"):
            expect(page.locator(shown)).to_be_in_viewport(ratio=0.99)
        assert survey(page, CONTROLS) == centres
    assert list(player.rounds.values_list("stake_cents", flat=True)) == [5_00] * 4
    page.goto("/fairness/")
    page.get_by_role("button", name="Wechseln und prüfen").tap()
    expect(page.locator("#checks .success")).to_contain_text("4 Runden")


@pytest.mark.parametrize("slug", KINDS)
def test_a_round_is_played_by_keyboard_in_motion_and_watched_again(new_visitor, player, slug):
    desk, game = new_visitor(reduced_motion="no-preference"), published(slug)
    desk.context.add_init_script(HURRY)
    page = sit_down(desk, player, game.table_url)
    page.locator("#buy").press("Enter")
    expect(page.locator("#outcome")).to_contain_text("net")
    wait_until_idle(page)
    expect(page.locator("#buy")).to_be_focused()
    expect(page.locator("#total")).to_have_text(last_payout(player))
    expect(page.locator("#balance")).to_have_text(display_cents(balance(player)))
    assert_accessible(page)

    page.get_by_role("link", name="Your last round").click()
    expect(page.locator("#total")).to_have_text("0.00")
    page.get_by_role("button", name="Watch it again").click()
    expect(page.locator("#skip")).to_have_attribute("aria-disabled", "true")
    expect(page.locator("#total")).to_have_text(last_payout(player))
    page.get_by_role("link", name="Rules and odds").click()
    assert_accessible(page)
    assert player.rounds.count() == 1


def test_a_long_round_keeps_its_payout_back_until_it_is_skipped(desk, player):
    table = [{"weight": 1, "pays": 1}, {"weight": 1, "pays": 2}]
    game = published("long", {"kind": "free_spins", "spins": 200, "table": table, "buy_price": 400})
    page = sit_down(desk, player, game.table_url)
    page.locator("#buy").dblclick()
    expect(page.locator("#outcome")).to_contain_text("The round is playing")
    expect(page.locator("#balance")).to_have_text("999.00")
    page.locator("#skip").dblclick()
    wait_until_idle(page)
    expect(page.locator("#first-meter")).to_have_text("0")
    expect(page.locator("#total")).to_have_text(last_payout(player))
    expect(page.locator("#balance")).to_have_text(display_cents(balance(player)))
    assert player.rounds.count() == 1


@pytest.mark.parametrize("kind", LARGEST)
def test_a_definition_at_the_limits_fits_a_phone_and_shows_its_payout(new_visitor, player, kind):
    bonus = {"kind": kind, "name": "W" * 60, "buy_price": 200, **LARGEST[kind]}
    game = published("largest", bonus)
    page = sit_down(new_visitor("phone"), player, game.table_url)
    tap(page, "#buy")
    expect(page.locator("#outcome")).to_contain_text(re.compile("playing|net"))
    survey(page, CONTROLS)
    tap(page, "#skip")
    wait_until_idle(page)
    expect(page.locator("#total")).to_have_text(last_payout(player))
    expect(page.locator("#stage")).to_be_in_viewport(ratio=0.99)
    survey(page, CONTROLS)


def test_a_reel_runs_as_long_for_a_loss_as_for_its_top_prize(new_visitor, player):
    desk = new_visitor(reduced_motion="no-preference")
    desk.context.add_init_script(NOTE_WAITS)
    bonus = {"kind": "free_spins", "spins": 1, "table": SMALL_WHEEL["segments"], "buy_price": 4}
    page, waits = sit_down(desk, player, published("reel", bonus).table_url), []
    for result in ({"picks": [0], "payout": "0.00"}, {"picks": [1], "payout": "3.00"}):
        page.reload()
        tamper(page, "**/bonus/games/*/rounds/", lambda reply, shown=result: reply.update(shown))
        buy(page)
        expect(page.locator("#total")).to_have_text(result["payout"])
        waits.append(page.evaluate("waits"))
    assert waits[0] == waits[1] != []


def test_only_a_payout_above_the_stake_is_celebrated(desk, player):
    desk.context.add_init_script(HURRY)
    desk.context.add_init_script(NOTE_CELEBRATIONS)
    page = sit_down(desk, player, published("even", always_paying(4)).table_url)
    buy(page)
    expect(page.locator("#outcome")).to_have_text("Staked 1.00, returned 1.00, net 0.00.")
    assert not page.evaluate("window.hasCelebrated")

    def win(reply):
        reply.update(picks=[1], payout="3.00")

    page.goto(published("small", SMALL_WHEEL).table_url)
    tamper(page, "**/bonus/games/*/rounds/", win)
    buy(page)
    expect(page.locator("#outcome")).to_contain_text("You win 3.00")
    assert page.evaluate("window.hasCelebrated")


def test_a_wheels_segments_are_as_wide_as_their_chances(desk, player):
    desk.context.add_init_script(HURRY)
    page = sit_down(desk, player, published("small", SMALL_WHEEL).table_url)
    outline = page.locator('.wedges [data-paint="nothing"]').get_attribute("d")
    x, y = map(float, re.findall(r"(-?[\d.]+) (-?[\d.]+)z", outline)[0])
    assert math.degrees(math.atan2(x, -y)) % 360 == pytest.approx(360 * 3 / 4)
    buy(page)
    middle = 315 if player.rounds.get().payout_cents else 135
    assert page.locator(".disc").evaluate("disc => disc.style.rotate") == f"{360 - middle}deg"
    rotate(page)
    expect(page.locator("#checks .success")).to_contain_text("1 round verified")


def test_a_round_whose_payout_is_not_its_picks_is_not_acted_out(desk, player):
    page = sit_down(desk, player, published("even", always_paying(4)).table_url)
    tamper(page, "**/bonus/games/*/rounds/", lambda reply: reply.update(payout="0.50"))
    buy(page)
    expect(page.locator("#problem")).to_contain_text("paid 0.50, but this round comes to 1.00")
