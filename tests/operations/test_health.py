from datetime import timedelta

from django.db import OperationalError, connection

from games.house.tasks import heartbeat
from games.storage import clock


def test_readiness_needs_a_recent_word_from_the_worker(db, client):
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
    heartbeat("main")
    assert client.get("/readyz").status_code == 200
    with clock.fixed_at(clock.now() + timedelta(minutes=3)):
        assert client.get("/readyz").json()["checks"]["worker"] is False


def test_without_the_database_the_house_is_alive_but_not_ready(db, client):
    def outage(*_):
        raise OperationalError("injected")

    with connection.execute_wrapper(outage):
        assert client.get("/healthz").status_code == 200
        assert client.get("/readyz").json()["checks"] == {"database": False}
        assert (
            client.post("/account/sign-in/", {"username": "a", "password": "b"}).status_code == 503
        )
