"""What a player does at the tables, for the tests to share."""

from playwright.sync_api import expect

from games.notary.keyring import keyring
from tests.statements import claims_of

SPINS = "**/api/v1/roulette/spins/"


def sit_down(visitor, player, path="/roulette/"):
    """Opens a table, and waits for the browser's own client seed and its check of the old pair."""
    visitor.sign_in(player)
    with visitor.page.expect_response("**/receipt/"):
        page = visitor.open(path)
    expect(page.locator("#seed-source.success")).to_be_attached()
    return page


def spot(page, key):
    return page.locator(f'[data-key="{key}"]')


def expect_slip(page, keys):
    expect(page.locator("#slip [data-bet]")).to_have_count(len(keys))
    listed = page.locator("#slip [data-bet]").evaluate_all("all => all.map(row => row.dataset.bet)")
    assert listed == keys


def wait_until_idle(page):
    expect(page.locator(".is-busy")).to_have_count(0)


def spin(page, *keys):
    for key in keys:
        spot(page, key).click()
    page.locator("#spin").click()
    wait_until_idle(page)


def call(page, face):
    page.locator(f'.call[value="{face}"]').click()
    wait_until_idle(page)


def buy(page, stake="1.00"):
    page.select_option("#stake", stake)
    page.locator("#buy").click()
    wait_until_idle(page)


def rotate(page):
    page.get_by_role("button", name="Rotate and verify").click()


def tamper(page, address, change, times=None, *, signs=True):
    """Lets `change` edit the JSON of each reply from that address, and the house sign the lie."""
    keys = keyring()

    def change_and_sign(body):
        claims = claims_of(body.pop("receipt"), keys.jwks())
        kind = claims.pop("kind")
        change(claims["archive"] if kind == "archive" else body)
        told = {"round": body, **body}
        body["receipt"] = keys.sign(kind, **{name: told.get(name, claims[name]) for name in claims})

    def intercept(route):
        response = route.fetch()
        body = response.json()
        (change_and_sign if signs and "receipt" in body else change)(body)
        route.fulfill(response=response, json=body)

    page.route(address, intercept, times=times)


class Line:
    """Cuts off every action, before or after the house has seen it, until it is mended."""

    def __init__(self, visitor):
        self.context = visitor.context
        visitor.expect_console_error("ERR_CONNECTION_RESET", "status of 409")
        # The pauses between tries, and the flips, need not be sat through.
        self.context.add_init_script(
            "{ const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms / 10) }"
        )

    def cut(self, *, arrives):
        def drop(route):
            if route.request.method == "GET":
                return route.fallback()
            if not route.request.url.endswith("/withdraw/"):
                self.lost = route.request
                if arrives:
                    route.fetch()
            return route.abort("connectionreset")

        self.context.route("**/api/v1/**", drop)

    def mend(self):
        self.context.unroute_all(behavior="ignoreErrors")


def expect_doubt(page):
    expect(page.locator("#problem")).to_contain_text("did not answer")
