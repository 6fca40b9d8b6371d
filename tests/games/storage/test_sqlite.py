"""The queue for SQLite's write lock, on a file of its own."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from benchmarks.servers import wait_for
from games.storage.sqlite import base


@pytest.fixture
def file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE turns (writer)")
    return tmp_path / "db"


@pytest.fixture
def connect(file, django_db_blocker):
    def connect(timeout=30):
        options = {"transaction_mode": "IMMEDIATE", "timeout": timeout}
        database = {"ENGINE": "games.storage.sqlite", "NAME": file, "OPTIONS": options}
        connection = ConnectionHandler({"default": database})["default"]
        connection.inc_thread_sharing()
        return stack.enter_context(closing(connection))

    with django_db_blocker.unblock(), ExitStack() as stack:
        yield connect


@contextmanager
def transaction(connection):
    """What `atomic` does, which takes only the project's own connections."""
    connection.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    yield
    connection.commit()
    connection.set_autocommit(True)


def write_alone(connection, writer):
    connection.cursor().execute("INSERT INTO turns VALUES (%s)", [writer])


def write(connection, writer):
    with transaction(connection):
        write_alone(connection, writer)


def writers(connection):
    return [writer for (writer,) in connection.cursor().execute("SELECT writer FROM turns")]


def test_writers_go_in_the_order_in_which_they_came(connect, file):
    first = connect()
    with ThreadPoolExecutor(6) as threads:
        with transaction(first):
            tickets = base._queues[str(file)]._tickets
            for number in range(6):
                threads.submit(write if number % 2 else write_alone, connect(), number)
                wait_for(lambda n=number: len(tickets) == n + 2, "a waiter", pause=0.001)
        write(first, "again")
    assert writers(first) == [*range(6), "again"]


def test_a_busy_process_lets_another_in(connect, monkeypatch):
    busy, other = connect(), connect()
    with ThreadPoolExecutor(1) as threads:
        with transaction(busy):
            # Another process has a queue of its own, and shares only the files.
            monkeypatch.setattr(base, "_queues", {})
            threads.submit(write, other, "other")
            time.sleep(0.3)
        monkeypatch.setattr(base, "_queues", {})
        write(busy, "busy")
    assert writers(busy) == ["other", "busy"]


def test_a_wait_ends_and_a_closed_connection_gives_up_its_turn(connect, file):
    holder, hasty = connect(), connect(timeout=0.05)
    holder.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    with pytest.raises(OperationalError, match="locked"):
        write(hasty, "behind a thread")
    holder.close()
    with closing(sqlite3.connect(file)) as stranger:
        stranger.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="locked"):
            write(hasty, "behind a stranger")
    write(hasty, "at last")
    assert writers(hasty) == ["at last"]
