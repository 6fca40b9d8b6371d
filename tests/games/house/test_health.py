from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import OperationalError, connection

from games.house.tasks import heartbeat
from games.players.tasks import forget_expired_sessions
from games.storage import clock


def outage(*_):
    raise OperationalError("injected")


def test_readiness_needs_a_recent_word_from_the_worker(db, client):
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
    heartbeat("main")
    assert client.get("/readyz").status_code == 200
    with clock.fixed_at(clock.now() + timedelta(minutes=3)):
        assert client.get("/readyz").json()["checks"]["worker"] is False


def test_an_outage_is_a_503_on_every_page_for_someone_signed_in(player, client):
    client.force_login(player)
    client.raise_request_exception = False
    with connection.execute_wrapper(outage):
        replies = [client.get(path) for path in ("/", "/roulette/", "/admin/", "/api/v1/me/")]
    assert {reply.status_code for reply in replies} == {503}


def test_expired_sessions_are_forgotten(player, client, time_machine):
    client.force_login(player)
    forget_expired_sessions()
    assert Session.objects.count() == 1
    time_machine.move_to(clock.now() + timedelta(days=91))
    forget_expired_sessions()
    assert Session.objects.count() == 0


def test_without_the_database_the_house_is_alive_but_not_ready(db, client):
    with connection.execute_wrapper(outage):
        assert client.get("/healthz").status_code == 200
        assert client.get("/readyz").json()["checks"] == {"database": False}
        assert (
            client.post("/account/sign-in/", {"username": "a", "password": "b"}).status_code == 503
        )


def test_only_the_probes_answer_to_a_host_that_is_not_ours(db, client):
    paths = ("/healthz", "/readyz", "/")
    statuses = [client.get(path, headers={"Host": "127.0.0.9:8000"}).status_code for path in paths]
    assert statuses == [200, 503, 400]
