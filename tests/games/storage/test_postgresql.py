"""The backend against a real PostgreSQL: directly, and through PgBouncer in both its modes."""

import math
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import psycopg
import pytest
from django.db import DataError, OperationalError
from django.db.utils import ConnectionHandler

from benchmarks.drill_players import Gambler
from benchmarks.installation import Installation
from benchmarks.servers import PgBouncer
from games.storage.postgresql import pipeline, stalls
from games.storage.statements import execute
from tests.books import SPINS, bet
from tests.servers import running

pytestmark = pytest.mark.processes

POOLS = ("session", "transaction")


@pytest.fixture
def direct_url(postgres_server):
    return postgres_server.create_database(uuid.uuid4().hex)


@pytest.fixture
def url(pool_mode, direct_url, postgres_server, tmp_path):
    if pool_mode is None:
        yield direct_url
        return
    with running(PgBouncer, tmp_path, postgres_server, pool_mode) as pool:
        yield direct_url.replace(f":{postgres_server.port}/", f":{pool.port}/")


@pytest.fixture
def connect(url, settings, django_db_blocker, monkeypatch):
    """Makes connections as a web server's are."""
    settings.FAIRHOUSE_WEB_THREADS = 8
    monkeypatch.setattr(stalls, "_verdict", stalls._Verdict())
    parts = urlsplit(url)
    database = {
        "ENGINE": "games.storage.postgresql",
        **{"HOST": parts.hostname, "PORT": parts.port, "USER": parts.username},
        **{"NAME": parts.path[1:], "OPTIONS": {"connect_timeout": 3}},
    }
    handler = ConnectionHandler({"default": database})
    with django_db_blocker.unblock(), ExitStack() as stack:
        yield lambda: stack.enter_context(closing(handler.create_connection("default")))


def ask(connection, sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]


@pytest.mark.parametrize("pool_mode", [None, "transaction"])
def test_a_long_statement_is_waited_for_and_a_stalled_server_is_not(connect, postgres_server):
    connection, betting = connect(), connect()
    assert execute(betting, ["SELECT 1 FROM pg_sleep(1.5)"], []) == [[(1,)]]
    assert ask(connection, "SELECT 1") == 1
    with postgres_server.stalled():
        with pytest.raises(OperationalError, match="does not answer"):
            execute(betting, ["SELECT 1", "SELECT 2"], [])
        for attempt in (connection, connect()):
            with pytest.raises(OperationalError, match="does not answer"):
                ask(attempt, "SELECT 1")
    connection.close_if_unusable_or_obsolete()
    assert ask(connection, "SELECT 1") == 1


@pytest.mark.parametrize("pool_mode", [None])
def test_a_statement_that_outlasts_its_patience_is_cut_and_no_other(connect):
    hasty, other = connect(), connect()
    hasty.patience_seconds, other.patience_seconds = 0.2, math.inf
    with pytest.raises(OperationalError):
        ask(hasty, "SELECT pg_sleep(30)")
    assert ask(other, "SELECT 1 FROM pg_sleep(0.4)") == 1


@pytest.mark.parametrize("pool_mode", [None, *POOLS])
def test_every_transaction_has_the_lock_timeout_whichever_server_it_gets(connect, url, pool_mode):
    connection = connect()
    connection.ensure_connection()
    # In a transaction pool, this takes the one server that has heard from us so far.
    with psycopg.connect(url) as stranger:
        stranger.execute("SELECT 1")
        connection.set_autocommit(False)
        assert ask(connection, "SHOW lock_timeout") == "5s"
    assert connection.is_pooled == (pool_mode is not None)


@pytest.mark.parametrize("pool_mode", [None, "transaction"])
def test_a_failed_statement_stops_the_commit_that_travels_with_it(connect):
    connection = connect()
    execute(connection, ["CREATE TABLE shares (share int)"], [])
    connection.set_autocommit(False)
    script = ["INSERT INTO shares VALUES (%(of)s)", "SELECT 6 / %(of)s, '5%%'", "COMMIT"]
    for _ in range(2):
        with pytest.raises(DataError):
            execute(connection, script, {"of": 0})
        connection.rollback()
        assert execute(connection, script, {"of": 3}) == [[], [(2, "5%")], []]
    assert ask(connect(), "SELECT array_agg(share) FROM shares") == [3, 3]


@pytest.mark.parametrize("pool_mode", [None])
def test_only_so_many_statements_are_prepared_and_the_rest_still_run(connect, monkeypatch):
    monkeypatch.setattr(pipeline, "MOST_PREPARED", 3)
    connection, script = connect(), [f"SELECT {number}" for number in range(5)]
    for _ in range(2):
        assert execute(connection, script, []) == [[(number,)] for number in range(5)]
    assert ask(connection, "SELECT count(*) FROM pg_prepared_statements") == 3


@pytest.mark.parametrize("pool_mode", POOLS)
def test_a_house_runs_through_a_pool(url, direct_url, pool_mode, tmp_path):
    house = Installation(tmp_path, DATABASE_URL=url, FAIRHOUSE_THROTTLE="off")
    with house.web() as web:
        players = [Gambler(number, [web.port]) for number in range(4)]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda p: [p.act("roulette/spins/", bet()) for _ in range(8)], players))
        assert [(player.retries, *player.problems()) for player in players] == [(0,)] * 4

        with psycopg.connect(direct_url) as holder:
            holder.execute("SELECT 1 FROM players_player FOR UPDATE")
            assert players[0].client.post(SPINS, bet()).status == 503
        assert "lock timeout" in web.output()

    day = next(iter(players[0].acknowledged.values()))["created_at"][:10]
    house.run("reconcile", day)
    backup = house.run("backup", "house.backup", check=False)
    assert ("transaction pool" in backup.stderr) == (pool_mode == "transaction")
    assert (tmp_path / "house.backup").exists() == (pool_mode == "session")
