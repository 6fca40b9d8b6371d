"""Installs Dice for one test, by the two edits that its Python side needs of existing files."""

from importlib import import_module, reload

import pytest
from django.db import connection
from django.test import modify_settings
from django.urls import clear_url_caches

from games.rounds.contract import GAMES, register
from games.rules.versions import RULES
from games.seeds.vault import stream_of
from tests.playing import active_pair
from tests.third_game.rules import V1, roll


@pytest.fixture
def dice(transactional_db, monkeypatch):
    """Gives the game's services."""
    monkeypatch.setitem(RULES, ("dice", 1), V1)
    with modify_settings(INSTALLED_APPS={"append": "tests.third_game"}):
        from tests.third_game import game, models, services

        # Its `game` module registers it only for the first test that imports it.
        register(game.DICE)
        _reload_urls()
        with connection.schema_editor() as editor:
            editor.create_model(models.Roll)
        yield services
        with connection.schema_editor() as editor:
            editor.delete_model(models.Roll)
        del GAMES["dice"]
        _reload_urls()


def open_dice_round(services, player, *, safe_rolls=1, stake_cents=100):
    """Plays rounds until one stays open, and will survive that many rolls in all."""
    while True:
        pair = active_pair(player)
        coming = [roll(stream_of(pair), pair.rounds_played + 1, n) for n in range(safe_rolls)]
        record = services.buy(player_id=player.pk, stake_cents=stake_cents)
        if min(coming) >= 3:
            return record
        if record["status"] == "open":
            services.go_on(player_id=player.pk, round_id=record["id"], stop=True)


def _reload_urls():
    reload(import_module("config.urls"))
    clear_url_caches()
