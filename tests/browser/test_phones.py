"""Roulette and Koban on small screens, by touch, in each language."""

import pytest
from playwright.sync_api import expect

from games.players.models import Period
from games.players.safer_play import set_loss_limit
from games.roulette import services as roulette
from games.rounds.rotation import rotate_for_house, rotate_for_player
from games.seeds.models import Cause
from tests.browser.phones import MASTHEAD, survey, switch_language, tap
from tests.browser.tables import call, expect_slip, sit_down, spot, wait_until_idle
from tests.browser.visitor import assert_accessible
from tests.playing import active_pair, coming_faces, coming_pocket, ride, set_balance

ROULETTE = f"{MASTHEAD}, .spot, .chip, .slip-tools button, #spin"
KOBAN = f"{MASTHEAD}, #stake, [data-scale], .call, #cash-out"
BOXES = "body, .masthead > div, .card, .table-scroll, .figures > div"
TOO_WIDE = """(boxes) => boxes
    .filter((box) => box.offsetWidth > 320 || box.scrollWidth > box.clientWidth + 1)
    .map((box) => `${box.className}: ${box.innerText.slice(0, 40)}`)"""


def places_on_a_european_felt(centres):
    """Where a croupier would expect each inside bet, worked out from the numbers alone."""
    first = complex(*centres["n:1"])
    along, across = complex(*centres["n:4"]) - first, complex(*centres["n:2"]) - first

    def place(prefix, numbers, street, column):
        key = f"{prefix}:{'-'.join(map(str, sorted({max(n, 0) for n in numbers})))}"
        return key, first + street * along + column * across

    yield place("n", [0], -1, 1)
    for n in range(1, 37):
        street, column = divmod(n - 1, 3)
        yield place("n", [n], street, column)
        yield place("sp", [n - 3, n], street - 0.5, column)
        if column < 2:
            yield place("sp", [n, n + 1], street, column + 0.5)
            corner = [n - 3, n - 2, n, n + 1]
            yield place("co" if street else "st", corner, street - 0.5, column + 0.5)
        if column == 0:
            yield place("st", range(n, n + 3), street, -0.5)
            yield place("sl" if street else "f4", range(n - 3, n + 3), street - 0.5, -0.5)


def test_roulette_fits_and_a_finger_reaches_every_bet(phone, player):
    page = sit_down(phone, player)
    centres = survey(page, ROULETTE)
    places = dict(places_on_a_european_felt(centres))
    outside = [key for key in centres if key.startswith(("dz:", "col:", "ev:"))]
    places |= {key: complex(*centres[key]) for key in outside}
    assert len(places) == 157
    # No finger is exact: each lands 5 px off, to each corner in turn.
    for turn, point in enumerate(places.values()):
        miss = (5 + 5j) * 1j**turn
        page.touchscreen.tap((point + miss).real, (point + miss).imag)
    expect_slip(page, list(places))
    tap(page, "#spin")
    expect(page.locator("#outcome")).to_contain_text("net")
    assert {bet.key for bet in player.rounds.get().spin.bets.all()} == set(places)
    assert survey(page, ROULETTE) == centres

    switch_language(page, "Deutsch")
    centres, pocket = survey(page, ROULETTE), coming_pocket(player)
    tap(page, f'[data-key="n:{pocket}"]')
    expect(page.locator("#spin")).to_contain_text("1,00")
    tap(page, "#spin")
    expect(page.locator("#outcome")).to_contain_text("Du gewinnst 36,00, netto +35,00")
    expect(page.locator("#outcome")).to_be_in_viewport(ratio=1)
    expect(page.locator(".is-landed > *")).to_have_text([str(pocket), "36"])
    assert survey(page, ROULETTE) == centres


def test_koban_fits_and_nothing_moves_under_a_finger(phone, player):
    set_balance(player, 123_456_78)
    page = sit_down(phone, player, "/koban/")
    for language, paid in [("English", "3,840.00"), ("Deutsch", "3.840,00")]:
        switch_language(page, language)
        page.locator("#stake").fill("1000")
        centres, coin = survey(page, KOBAN), page.locator("#coin").bounding_box()
        for face in coming_faces(player)[:2]:
            call(page, face)
            assert survey(page, KOBAN) == centres
        for shown in ("#coin", "#pot", "#next-pot", ".rungs .is-next", "#outcome"):
            expect(page.locator(shown)).to_be_in_viewport(ratio=0.99)
        for _ in range(2):
            tap(page, "#cash-out")
            expect(page.locator("#cash-out")).to_have_attribute("disabled", "")
            wait_until_idle(page)
        expect(page.locator("#outcome")).to_contain_text(paid)
        assert page.locator("#stake").input_value() in ("1000.00", "1000,00")
        assert survey(page, KOBAN) == centres
        assert page.locator("#coin").bounding_box() == pytest.approx(coin, abs=0.1)
    assert player.rounds.count() == 2


def test_pressing_shows_the_pockets_sliding_corrects_and_lifting_places(new_visitor, player):
    phone = new_visitor("phone")
    page = sit_down(phone, player)
    centres, screen = survey(page, ROULETTE), phone.context.new_cdp_session(page)

    def touch(phase, *points):
        fingers = [{"x": x, "y": y} for x, y in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": fingers})

    touch("Start", centres["n:17"])
    touch("Move", centres["co:5-6-8-9"])
    expect(page.locator("#loupe")).to_have_text("Corner 5-6-8-9 returns ×9")
    expect(page.locator(".is-covered .numeral")).to_have_text(["5", "6", "8", "9"])
    expect_slip(page, [])
    touch("End")
    touch("Start", centres["n:17"])
    touch("Move", (200, 60))
    touch("End")
    expect(page.locator("#loupe")).to_be_hidden()
    expect_slip(page, ["co:5-6-8-9"])
    assert survey(page, ROULETTE) == centres


def test_a_verdict_a_limit_and_the_refill_are_seen_and_move_nothing(new_visitor, player):
    phone = new_visitor("phone", viewport={"width": 360, "height": 640})
    phone.expect_console_error("status of 409")
    set_balance(player, 1_00)
    page = sit_down(phone, player)
    centres = survey(page, ROULETTE)
    spot(page, f"n:{(coming_pocket(player) + 1) % 37}").tap()
    tap(page, "#spin")
    expect(page.locator("#refill")).to_be_in_viewport(ratio=1)
    assert survey(page, ROULETTE) == centres

    rotate_for_house(pair=active_pair(player), cause=Cause.OPERATOR)
    set_balance(player, 10_00)
    set_loss_limit(player_id=player.pk, period=Period.DAY, amount_cents=1_00)
    page.reload()
    expect(page.locator("#checks h2")).to_be_in_viewport(ratio=0.9)
    spot(page, "n:1").tap()
    tap(page, "#spin")
    expect(page.locator("#problem")).to_contain_text("loss limit")
    expect(page.locator("#problem")).to_be_in_viewport(ratio=1)
    assert survey(page, ROULETTE) == centres
    assert_accessible(page)
    tap(page, "#tray-toggle")
    expect(page.get_by_role("link", name="Download the archive")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("locale", ["en-GB", "de-DE"])
def test_six_figure_amounts_break_no_page_at_320_px(new_visitor, player, locale):
    phone = new_visitor("phone", viewport={"width": 320, "height": 568}, locale=locale)
    page = phone.sign_in(player).open("/")
    set_loss_limit(player_id=player.pk, period=Period.MONTH, amount_cents=500_000_00)
    spun = roulette.spin(player_id=player.pk, bets=[(f"n:{coming_pocket(player)}", 999_99)])
    ridden = ride(player, wins=10, stake_cents=1000_00)
    rotate_for_player(player_id=player.pk, client_seed="W" * 64)
    ride(player, wins=9, stake_cents=1000_00)
    too_wide = {}
    for path in (
        *("/", "/roulette/", "/koban/", "/roulette/rules/", "/koban/rules/", "/account/"),
        *("/history/", "/history/statement/", "/fairness/", "/verify/"),
        *(f"/history/{record['id']}/" for record in (spun, ridden)),
    ):
        page.goto(path)
        if found := page.locator(BOXES).evaluate_all(TOO_WIDE):
            too_wide[path] = found
    assert too_wide == {}


def test_a_control_that_has_just_appeared_ignores_a_tap_for_a_moment(new_visitor, db):
    page = new_visitor("phone").open("/verify/")
    taken = page.evaluate("""async () => {
        const { ignoreStrayTaps } = await import("/static/js/taps.js");
        window.box = Object.assign(document.createElement("input"), { type: "checkbox" });
        ignoreStrayTaps(document.body.appendChild(box));
        box.click();
        return box.checked;
    }""")
    assert not taken
    page.wait_for_function("() => (box.click(), box.checked)")
