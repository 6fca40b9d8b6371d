"""The steps of docs/deployment.md, as written there."""

import shutil
import subprocess
from urllib.parse import urlsplit

import psycopg
import pytest

from benchmarks.drill_players import Gambler
from benchmarks.servers import postgres_program
from tests.books import bet

pytestmark = pytest.mark.processes

TWO_SESSIONS = """
from django.contrib.sessions.backends.db import SessionStore
for session in SessionStore(), SessionStore():
    session.create()
    print(session.session_key)
session.delete()
"""


def restore(house, backup):
    if url := house.environment.get("DATABASE_URL"):
        server, _, name = url.rpartition("/")
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f'DROP DATABASE "{name}" WITH (FORCE)')
            connection.execute(f'CREATE DATABASE "{name}"')
        command = [postgres_program("pg_restore"), "--no-owner", "--exit-on-error", "--dbname", url]
        subprocess.run([*command, backup], check=True)
    else:
        for file in house.data_dir.glob("fairhouse.sqlite3*"):
            file.unlink()
        shutil.copy2(backup, house.data_dir / "fairhouse.sqlite3")
    return house.run("after_restore")


def test_after_a_restore_no_round_is_played_on_a_seed_revealed_since_the_backup(empty_house):
    backup = empty_house.folder / "house.backup"
    with empty_house.web() as web:
        player = Gambler(0, [web.port])
        player.open_a_ride()
        ride, at_backup = player.ride, player.read("seeds/")
        empty_house.run("backup", backup)
        player.cash_out()
        for _ in range(2):
            player.act("seeds/rotate/", {"client_seed": "after the backup"})
        pairs = player.read("seeds/pairs/")["results"]
    known = {pair["server_seed_hash"] for pair in pairs if "server_seed" in pair}
    assert known == {at_backup["active"]["server_seed_hash"], at_backup["next_server_seed_hash"]}
    assert "exists already" in empty_house.run("backup", backup, check=False).stderr

    assert "Rides cashed out: 1." in restore(empty_house, backup).stdout

    with web:
        assert player.read("me/")["code"] == "not_authenticated"
        player.client.sign_in("drilled0")
        assert player.read(f"rounds/{ride['id']}/")["payout"] == ride["pot"]
        player.acknowledged.clear()
        for _ in range(2):
            player.act("roulette/spins/", bet())
            player.act("seeds/rotate/", {"client_seed": "after the restore"})
    played_on = {record["server_seed_hash"] for record in player.acknowledged.values()}
    assert len(played_on) == 2
    assert not played_on & known
    assert empty_house.run("reconcile", ride["created_at"][:10]).returncode == 0


def test_a_backup_holds_no_session_past_or_present(empty_house):
    if url := empty_house.environment.get("DATABASE_URL"):
        parts = urlsplit(url)
        where = f"host={parts.hostname}&port={parts.port}&user={parts.username}"
        empty_house.environment["DATABASE_URL"] = f"postgresql://{parts.path}?{where}"
    empty_house.run("migrate")
    keys = empty_house.run("shell", "--verbosity=0", "--command", TWO_SESSIONS).stdout.split()
    empty_house.run("backup", "house.backup")
    backup = empty_house.folder / "house.backup"
    held = backup.read_bytes()
    if url:
        held = subprocess.check_output([postgres_program("pg_restore"), "--file=-", backup])
    assert b"django_session" in held
    assert [key.encode() in held for key in keys] == [False, False]
