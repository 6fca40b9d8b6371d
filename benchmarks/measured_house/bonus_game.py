"""The bonus game that the benchmark's and the drill's players buy."""

from io import StringIO

from django.core.management import call_command

from benchmarks.installation import ROOT

FILE = ROOT / "games/bonus/examples/hold-and-spin.json"
PURCHASES = "bonus/games/measured/rounds/"
PURCHASE = {"stake": "0.50"}


def publish() -> None:
    options = "--slug=measured", f"--stake={PURCHASE['stake']}"
    call_command("publish_bonus", str(FILE), *options, stdout=StringIO())
