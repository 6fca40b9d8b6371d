import time
from pathlib import Path

import pytest
from django.core.signals import request_finished, request_started
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.browser.phones import SCREENS
from tests.browser.visitor import SIZES, Visitor

_NO_CALLING_HOME = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]

expect.set_options(timeout=20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser(chromium_path, django_db_setup):
    """Lasts one module, because Playwright keeps an event loop running in this thread.

    Django takes that loop for async code: it wants leave to query, and opens other connections.
    """
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        # Emulating a GPU costs more than drawing without one.
        arguments = [*_NO_CALLING_HOME, "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=chromium_path, args=arguments)
        connections.close_all()


@pytest.fixture(params=SIZES)
def size(request):
    return request.param


@pytest.fixture
def _requests_finish(transactional_db):
    """Keeps the database from being emptied under a request that a closed page left behind."""
    started, finished = [], []

    def note(signal, **_):
        (started if signal is request_started else finished).append(signal)

    request_started.connect(note)
    request_finished.connect(note)
    yield
    deadline = time.monotonic() + 2
    while len(finished) < len(started) and time.monotonic() < deadline:
        time.sleep(0.02)
    request_started.disconnect(note)
    request_finished.disconnect(note)


@pytest.fixture
def new_visitor(browser, live_server, _requests_finish):
    """Makes browsers, and fails the test on a console error, a CSP violation or another origin."""
    visitors = []

    def make(size="desktop", **options):
        visitors.append(Visitor(browser, live_server.url, size, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def visitor(new_visitor, size):
    """Runs the test twice: on a phone and on a desktop."""
    return new_visitor(size)


@pytest.fixture
def desk(new_visitor):
    return new_visitor("desktop")


@pytest.fixture(params=SCREENS, ids=lambda screen: f"{screen[0]}x{screen[1]}")
def phone(request, new_visitor):
    width, height = request.param
    return new_visitor("phone", viewport={"width": width, "height": height})
