from playwright.sync_api import expect

from tests.browser.visitor import assert_accessible


def test_a_wrong_address_gets_a_page_with_a_way_back(visitor, player):
    visitor.expect_console_error("status of 404")
    page = visitor.sign_in(player).open("/nowhere/")
    expect(page.get_by_role("link", name="Back to the lobby")).to_be_visible()
    assert_accessible(page)


def test_the_watch_on_every_page_notices_an_inline_script(new_visitor):
    visitor = new_visitor()
    visitor.expect_console_error("status of 404")
    page = visitor.open("/nowhere/")
    with page.expect_console_message(lambda message: "CSP violation" in message.text):
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: '1'}))"
        )
    assert any("CSP violation" in fault for fault in visitor.faults)
    visitor.faults.clear()
