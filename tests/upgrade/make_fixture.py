"""Writes a new release's fixture: `python -m tests.upgrade.make_fixture VERSION`."""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.installation import Installation
from benchmarks.servers import Postgres, postgres_program
from config import startup


def play():
    """Fills the installation that the environment names. Returns what a test must find again."""
    startup.load_django()
    startup.prepare_database()

    from games.koban.services import cash_out
    from games.lobby.accounts import create_guest, sign_up
    from games.players.models import Period
    from games.players.safer_play import set_loss_limit
    from games.players.tokens import issue_token
    from games.roulette.services import spin
    from games.rounds.records import round_records, rounds_of
    from games.rounds.rotation import rotate_for_house, rotate_for_player
    from games.seeds.models import Cause
    from games.storage import clock
    from tests.factories import PASSWORD
    from tests.playing import active_pair, balance, coming_faces, ride
    from verification.reconciliation.reports.days import reconcile_day
    from verification.reconciliation.reports.documents import report_document

    noon = datetime.now(UTC).replace(hour=12) - timedelta(days=2)
    with clock.fixed_at(noon):
        player, guest = sign_up(username="player1", password=PASSWORD), create_guest()
        set_loss_limit(player_id=player.pk, period=Period.MONTH, amount_cents=500_00)
        for someone in (player, guest):
            spin(player_id=someone.pk, bets=[("ev:red", 250), ("sp:16-17", 100)])
            ride(someone, wins=1, then_lose=True)
            cash_out(player_id=someone.pk, round_id=ride(someone, wins=2)["id"])
        rotate_for_player(player_id=player.pk, client_seed="zwölf 十二")
        faces = coming_faces(player)
        ride(player, stake_cents=825)
        rotate_for_house(pair=active_pair(player), cause=Cause.OPERATOR, reason="routine")
        spin(player_id=player.pk, bets=[("dz:2", 100)])
    return {
        "password": PASSWORD,
        "token": issue_token(player_id=player.pk),
        "balance_cents": balance(player),
        "rounds": round_records(list(rounds_of(player.pk).order_by("-pk"))),
        "second_face": faces[1],
        "report": report_document(reconcile_day(day=noon.date())),
    }


def write_fixture(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        house = Installation(Path(scratch))
        facts = {"sqlite": json.loads(house.module(__spec__.name))}
        with closing(sqlite3.connect(house.data_dir / "fairhouse.sqlite3")) as database:
            (folder / "sqlite.sql").write_text("\n".join(database.iterdump()), encoding="utf-8")

        url = house.environment["DATABASE_URL"] = postgres.create_database("fixture")
        facts["postgresql"] = json.loads(house.module(__spec__.name))
        dump = subprocess.check_output(
            [postgres_program("pg_dump"), "--no-owner", "--inserts", url]
        )
        # Without comments and psql's own commands, any client can run it.
        kept = [line for line in dump.splitlines() if line and not line.startswith((b"--", b"\\"))]
        (folder / "postgresql.sql").write_bytes(b"\n".join(kept))
        facts["throw_away_seed_key"] = (house.data_dir / "seed.key").read_text().strip()
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    if sys.argv[1:]:
        write_fixture(Path(__file__).with_name(sys.argv[1]))
    else:
        print(json.dumps(play()))
