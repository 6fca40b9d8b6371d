import pytest

from games.web.throttles import limiter
from tests.pages.forms import signed_in


@pytest.fixture
def web(player):
    """A browser without scripts, signed in as `player`."""
    return signed_in(player)


@pytest.fixture
def one_a_minute(settings):
    """Allows one request of a scope."""

    def restrict(scope):
        settings.FAIRHOUSE_THROTTLE = True
        settings.FAIRHOUSE_RATES = {**settings.FAIRHOUSE_RATES, scope: "1/minute"}

    limiter.cache_clear()
    yield restrict
    limiter.cache_clear()
