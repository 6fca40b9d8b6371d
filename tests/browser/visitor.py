"""One person's browser, watched for anything that no page of ours may do."""

from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client

SIZES = {
    "phone": {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
_REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) =>
    console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`))"""


class Visitor:
    def __init__(self, browser, origin, size, **options):
        self.origin = origin
        self.faults = []
        self._expected = []
        self.context = browser.new_context(
            **{"base_url": origin, "reduced_motion": "reduce", **SIZES[size], **options}
        )
        self.context.set_default_timeout(20_000)
        self.context.add_init_script(_REPORT_VIOLATIONS)
        self.context.on("console", self._note_console)
        self.context.on("weberror", lambda error: self.faults.append(f"Uncaught: {error.error}"))
        self.context.on("request", self._note_request)
        self.page = self.context.new_page()

    def sign_in(self, player):
        client = Client()
        client.force_login(player, "django.contrib.auth.backends.ModelBackend")
        name = settings.SESSION_COOKIE_NAME
        cookie = {"name": name, "value": client.cookies[name].value, "url": self.origin}
        self.context.add_cookies([cookie])
        return self

    def open(self, path):
        self.page.goto(path)
        return self.page

    def new_tab(self, path):
        tab = self.context.new_page()
        tab.goto(path)
        return tab

    def expect_console_error(self, *texts):
        """Chromium itself logs each refused or dropped request, as in "status of 409"."""
        self._expected += texts

    def _note_console(self, message):
        if message.type == "error" and not any(text in message.text for text in self._expected):
            self.faults.append(f"Console: {message.text} ({message.location['url']})")

    def _note_request(self, request):
        if not request.url.startswith((f"{self.origin}/", "data:", "blob:", "file:")):
            self.faults.append(f"Request to another origin: {request.url}")


def assert_accessible(page):
    """No serious axe-core finding, and nothing that makes the page scroll sideways."""
    findings = [
        (violation["id"], [node["html"][:160] for node in violation["nodes"][:3]])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert not findings, f"{page.url}: {findings}"
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], f"{page.url} is {width} px wide"
